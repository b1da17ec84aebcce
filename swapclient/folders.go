package swapclient

import (
	"cmp"
	"context"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient/internal/soap"
	"e4l2zimbra/swapclient/internal/wsdl"
)

// Lister gives a folder's listing, as Store.List does.
type Lister = func(ctx context.Context, folderID string) (*mapi.Listing, error)

// Folders gives the user's tree, parents first, with roles and ACLs. The first
// is the top folder itself, whose children have no ParentID.
//
// Some special folders are known only to the Inbox. Listing it can take an
// hour, so that is left to list, which should remember its answer.
func (s *Store) Folders(ctx context.Context, list Lister) ([]mapi.Folder, error) {
	listed, err := s.folderList(ctx)
	if err != nil {
		return nil, err
	}
	tree := arrange(listed)
	known := map[string]bool{}
	for _, folder := range listed {
		known[folder.ID] = false
	}
	known[tree[0].ID] = true
	s.mu.Lock()
	s.folders = known
	s.mu.Unlock()
	if s.name != PublicStore && len(tree) > 1 {
		if err := s.assignRoles(ctx, tree[1:], list); err != nil {
			return nil, err
		}
	}
	return tree, nil
}

func (s *Store) folderList(ctx context.Context) (folders []mapi.Folder, err error) {
	const usualMost = 8000
	c, count := s.client, rowCounter{limit: maxFolders}
	rows := &grouper{
		startsRow: func(row *entryList, next mapi.Entry) bool { return next.Key == row.entries[0].Key },
		take: func(row *entryList) error {
			folder := c.folderOf(row)
			if folder.ID == "" {
				return UnreadableAnswer.With("a folder in the list has no UID")
			}
			if len(folder.ID) > maxFolderID {
				return OverLimit.With("a folder's id has more than %d bytes", maxFolderID)
			}
			isNew, err := count.isNew(folder.ID)
			if isNew {
				folders = append(folders, folder)
			}
			return err
		},
	}
	summary, err := c.decode(ctx, s.call(wsdl.GetFolderList, "", c.listingPatience(usualMost), maxObjectAnswer), rows)
	if err == nil {
		err = rows.finish()
	}
	if err == nil && folders == nil && (summary.Strays > 0 || !summary.HasResult && !summary.HasList) {
		err = c.noEntries(summary)
	}
	return folders, err
}

func (c *Client) folderOf(row *entryList) mapi.Folder {
	folder := mapi.Folder{
		ID:       cmp.Or(c.word(valueOf(row.entries, "UID")), mapi.DecodeText(row.id, c.options.CodePage)),
		ParentID: cmp.Or(c.word(valueOf(row.entries, "PARENTUID")), c.word(valueOf(row.entries, "ParentId"))),
		Class:    c.word(valueOf(row.entries, "CLASS")),
	}
	text := func(key string) string {
		text, doubtful := valueOf(row.entries, key).Decode(c.options.CodePage)
		if doubtful {
			folder.Findings.Add(mapi.MaybeEncoded, "%s", key)
		}
		return text
	}
	folder.Name, folder.Comment = cmp.Or(text("DISPLAY_NAME"), text("PR_DISPLAY_NAME")), text("COMMENT")
	for _, entry := range row.entries {
		if !strings.EqualFold(entry.Key, "ACL") {
			continue
		}
		acl, ok := c.parseACL(entry.Value)
		switch {
		case !ok || !soap.IsZero(entry.Status):
			folder.Findings.Add(UnreadableACL, "it came as %s", entry.Value.Kind)
			c.tally.contradict(a9, "an ACL was not understood")
		case acl != nil:
			folder.ACL = acl
			c.tally.confirm(a9, "ACLs name users and rights masks")
		}
	}
	return folder
}
