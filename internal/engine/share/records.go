package share

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/zimbraclient"
)

// acls knows a mailbox's grants, and which of them are ours.
type acls struct {
	Owner
	tree     account.Tree
	children map[zimbraclient.ID][]zimbraclient.ID
	// recorded has what is known of our grants, from the checkpoint and the signatures.
	recorded map[zimbraclient.ID][]*checkpoint.Share
	// stored and signed are what those two hold now.
	stored map[zimbraclient.ID]map[string]checkpoint.Share
	signed map[zimbraclient.ID]map[string]string
	mounts map[string]*checkpoint.Mount
	// unsavedMounts follow from signatures that the checkpoint is behind.
	unsavedMounts []*checkpoint.Mount
	grantees      map[string]*granteeMailbox
}

func (o Owner) loadACLs(ctx context.Context) (_ *acls, err error) {
	a := &acls{
		Owner: o, children: map[zimbraclient.ID][]zimbraclient.ID{}, recorded: map[zimbraclient.ID][]*checkpoint.Share{},
		stored: map[zimbraclient.ID]map[string]checkpoint.Share{}, signed: map[zimbraclient.ID]map[string]string{},
		mounts: map[string]*checkpoint.Mount{}, grantees: map[string]*granteeMailbox{},
	}
	if err := a.readCheckpoint(); err != nil {
		return nil, err
	}
	if a.tree, err = o.Zimbra.Tree(ctx); err != nil {
		return nil, err
	}
	for _, id := range slices.Sorted(maps.Keys(a.tree)) {
		if folder := a.tree[id]; !folder.Link {
			a.children[folder.Parent] = append(a.children[folder.Parent], id)
			recovered := a.readSignature(folder)
			a.unsavedMounts = append(a.unsavedMounts, a.recoverMounts(recovered)...)
		}
	}
	// A record without Since counts from the day on which the migration began.
	for _, records := range a.recorded {
		for _, record := range records {
			if record.Since == 0 && reads(record.Rights) && !o.Cut.IsZero() {
				record.Since = o.Cut.Add(-widestZone).Unix()
			}
		}
	}
	return a, nil
}

// widestZone is how long before midnight UTC a day can begin.
const widestZone = 14 * time.Hour

func (a *acls) readCheckpoint() error {
	if a.Records == nil {
		return nil
	}
	for entry, err := range a.Records.Shares.All() {
		if err != nil {
			return err
		}
		id := entry.Record.Folder
		if a.stored[id] == nil {
			a.stored[id] = map[string]checkpoint.Share{}
		}
		a.stored[id][entry.Key] = *entry.Record
		a.recorded[id] = append(a.recorded[id], entry.Record)
	}
	var err error
	a.mounts, err = a.Records.Mounts.Load()
	return err
}

func (a *acls) recordedFolders() []zimbraclient.ID { return slices.Sorted(maps.Keys(a.recorded)) }

func recordKey(folder zimbraclient.ID, who string) string { return fmt.Sprint(folder, " ", who) }

func granteeOf(record *checkpoint.Share) zimbraclient.Grantee {
	grantee := zimbraclient.Grantee{ID: record.GranteeID, Name: record.Grantee}
	if !strings.Contains(record.Grantee, "@") {
		grantee.Type = zimbraclient.DomainGrantee
	}
	return grantee
}

func indexOf(grants []zimbraclient.Grant, grantee zimbraclient.Grantee) int {
	return slices.IndexFunc(grants, func(grant zimbraclient.Grant) bool { return sameGrantee(grant.Grantee, grantee) })
}

// current gives the grant in force for a grantee; one without rights if there is none.
func (a *acls) current(id zimbraclient.ID, grantee zimbraclient.Grantee) zimbraclient.Grant {
	grants := a.tree.Grants(id)
	if at := indexOf(grants, grantee); at >= 0 {
		return grants[at]
	}
	return zimbraclient.Grant{Grantee: grantee}
}

func (a *acls) recordOf(id zimbraclient.ID, grantee zimbraclient.Grantee) *checkpoint.Share {
	grantee = a.current(id, grantee).Grantee // with its id, and its name of today
	for _, record := range a.recorded[id] {
		if sameGrantee(granteeOf(record), grantee) {
			return record
		}
	}
	return nil
}

// rightsOf gives a grantee's rights now, and whether they are ours to change.
func (a *acls) rightsOf(id zimbraclient.ID, grantee zimbraclient.Grantee) (rights string, ours bool) {
	rights = a.current(id, grantee).Rights
	return rights, isAsRecorded(cmp.Or(a.recordOf(id, grantee), &checkpoint.Share{}), rights)
}

// isAsRecorded reports whether the rights are as we left them.
func isAsRecorded(record *checkpoint.Share, rights string) bool {
	return !record.OwnerDecides && (sameRights(rights, record.Rights) || record.Intended != "" && sameRights(rights, record.Intended))
}

// ourGrants gives the grants of ours that are set on a folder itself.
func (a *acls) ourGrants(id zimbraclient.ID) []zimbraclient.Grant {
	return slices.DeleteFunc(slices.Clone(a.tree[id].Grants), func(grant zimbraclient.Grant) bool {
		_, ours := a.rightsOf(id, grant.Grantee)
		return !ours || grant.Rights == ""
	})
}

// readableSince gives the time from which we let a grantee read a folder, or zero.
func (a *acls) readableSince(id zimbraclient.ID, grantee zimbraclient.Grantee) time.Time {
	if record := a.recordOf(id, grantee); record != nil && record.Since != 0 {
		return time.Unix(record.Since, 0)
	}
	return time.Time{}
}

// save brings a folder's signature and the checkpoint up to its records. The
// signature goes first, since it is believed where the two differ.
func (a *acls) save(ctx context.Context, id zimbraclient.ID) error {
	if err := a.sign(ctx, id); err != nil {
		return err
	}
	var changes []checkpoint.Change
	now := map[string]checkpoint.Share{}
	for _, record := range a.recorded[id] {
		key := recordKey(id, cmp.Or(record.GranteeID, record.Grantee))
		now[key] = *record
		if a.stored[id][key] != *record {
			changes = append(changes, a.Records.Shares.Put(key, record))
		}
	}
	for key := range a.stored[id] {
		if _, kept := now[key]; !kept {
			changes = append(changes, a.Records.Shares.Delete(key))
		}
	}
	a.stored[id] = now
	return a.Records.Commit(changes...)
}

// Zimbra writes rights as letters.
const (
	readRight = "r"
	// subfolderRight is one that Zimbra adds by itself, so comparisons ignore it.
	subfolderRight = "c"
)

func reads(rights string) bool { return strings.Contains(rights, readRight) }

func exceeds(rights, limit string) bool { return strings.Trim(rights, limit+subfolderRight) != "" }

func sameRights(a, b string) bool { return !exceeds(a, b) && !exceeds(b, a) }

func commonRights(a, b string) string {
	return strings.Map(func(right rune) rune {
		if strings.ContainsRune(b, right) {
			return right
		}
		return -1
	}, a)
}
