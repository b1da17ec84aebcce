package share

import (
	"context"
	"slices"
	"strings"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/stamp"
	"e4l2zimbra/zimbraclient"
)

// A folder's metadata lists our grants on it. Without that, they would pass for
// the owner's after a lost checkpoint, and outlive their revocation.
const grantsSection = stamp.Section + "-grants"

func (a *acls) signGrants(ctx context.Context, id zimbraclient.ID, grants, owners []zimbraclient.Grant) error {
	signature := zimbraclient.SetMetadata{Item: id, Section: grantsSection}
	for _, grant := range grants {
		if !slices.ContainsFunc(owners, func(own zimbraclient.Grant) bool { return own.ID == grant.ID }) {
			signature.Values = append(signature.Values, zimbraclient.Attr{Name: grant.ID, Value: grant.Rights + " " + grant.Name})
		}
	}
	// All of a folder's metadata shares 10,000 characters, which the grant must not fail for.
	_, err := a.Zimbra.Run(ctx, signature)
	return err
}

// recognise gives records to the signed grants that have none.
func (a *acls) recognise(ctx context.Context) error {
	var changes []checkpoint.Change
	for id, folder := range a.tree {
		if len(folder.Grants) == 0 || folder.Link || len(a.recorded[id]) > 0 {
			continue
		}
		signature, err := a.Zimbra.RunOne(ctx, zimbraclient.GetMetadata{Item: id, Section: grantsSection})
		if err != nil {
			return err
		}
		for granteeID, value := range signature.Metadata {
			record := &checkpoint.Share{Folder: id, GranteeID: granteeID}
			record.Rights, record.Grantee, _ = strings.Cut(value, " ")
			a.remember(record)
			changes = append(changes, a.Records.Shares.Put(recordKey(id, granteeID), record))
		}
	}
	return a.Records.Commit(changes...)
}
