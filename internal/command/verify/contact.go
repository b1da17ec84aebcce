package verify

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/diff"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapping/contact"
	"e4l2zimbra/zimbraclient"
)

// contactDifference names the fields, members and files that differ.
func (m *mailbox) contactDifference(ctx context.Context, card *contact.Card, id zimbraclient.ID) (string, error) {
	result, err := m.zimbra.RunOne(ctx, zimbraclient.GetContact{ID: id})
	if err != nil {
		return "", err
	}
	stored := result.Contact
	members := idSet{}
	for _, member := range stored.Members {
		members[member.Contact] = true
	}
	sent := card.Zimbra(func(object string) (zimbraclient.ID, bool) { return m.link(object, members) })
	want, got := fieldsOf(sent.Attrs, sent.Members), fieldsOf(stored.Attrs, stored.Members)
	for _, file := range sent.Files {
		if want[file.Attr], err = diff.Digest(file.Content.Write); err != nil {
			return "", err
		}
	}
	for _, file := range stored.Files {
		if file.Attr == contact.RefusedPhotoAttr {
			file.Attr = contact.PhotoAttr
		}
		if got[file.Attr], err = m.digestOfStored(ctx, file); err != nil {
			return "", err
		}
	}
	either := maps.Clone(want)
	maps.Copy(either, got)
	maps.DeleteFunc(either, func(name, _ string) bool { return want[name] == got[name] })
	return strings.Join(slices.Sorted(maps.Keys(either)), ", "), nil
}

func fieldsOf(attrs []zimbraclient.Attr, members []zimbraclient.Member) map[string]string {
	fields := map[string]string{}
	for _, attr := range attrs {
		if attr.Name != stamp.ContactAttr {
			fields[attr.Name] += diff.Words(attr.Value)
		}
	}
	fields["members"] = fmt.Sprint(slices.SortedFunc(slices.Values(members), func(a, b zimbraclient.Member) int {
		return cmp.Or(cmp.Compare(a.Contact, b.Contact), cmp.Compare(a.Address, b.Address))
	}))
	return fields
}

// link finds the contact that a group's member points at, even one that was moved
// or removed since. A contact that the source has deleted may be linked or not:
// the group follows one pass later.
func (m *mailbox) link(object string, members idSet) (zimbraclient.ID, bool) {
	key := m.job.Inventory.Key(object)
	if copies := m.byKey[key]; copies != nil {
		stored := copies[0]
		retired := stored.folder == m.folders.idOf(m.plan.Holding(zimbraclient.ContactView))
		return stored.id, stored.view == zimbraclient.ContactView && (!retired || members[stored.id])
	}
	if record := m.recordOf(key); record != nil {
		id := record.Copies[0].ID
		return id, account.ViewOf(record.Kind) == zimbraclient.ContactView && (!record.Retired || members[id])
	}
	return 0, false
}

func (m *mailbox) digestOfStored(ctx context.Context, file zimbraclient.Part) (string, error) {
	return triage.Persist(ctx, m.zimbra.Patience, func() (string, error) {
		return diff.Digest(func(w io.Writer) error { return m.zimbra.DownloadPart(ctx, file, w) })
	})
}
