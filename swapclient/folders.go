package swapclient

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient/dialect"
	"e4l2zimbra/swapclient/internal/wsdl"
	"e4l2zimbra/swapclient/wire"
)

// Folders gives the user's tree, parents first, with roles and ACLs. The first
// is the top folder itself, whose children have no ParentID.
//
// Some special folders are known only to the Inbox. Listing it can take an
// hour, so that is left to list, which should remember its answer.
func (s *Store) Folders(ctx context.Context, list mapi.Lister) ([]mapi.Folder, error) {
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

// Outline gives the user's tree in one call, with the roles that the folders' names suggest.
func (s *Store) Outline(ctx context.Context) ([]mapi.Folder, error) {
	listed, err := s.folderList(ctx)
	if err != nil {
		return nil, err
	}
	tree := arrange(listed)
	s.newRoleFinder(tree[1:]).AssignByName()
	return tree, nil
}

func (s *Store) folderList(ctx context.Context) ([]mapi.Folder, error) {
	return retryAsHTTP10(func() ([]mapi.Folder, error) { return s.folderListOnce(ctx) })
}

func (s *Store) folderListOnce(ctx context.Context) (folders []mapi.Folder, err error) {
	const usualMost = 8000
	c := s.client
	count := rowCounter{limit: maxFolders}
	var texts []folderTexts
	rows := &grouper{
		startsRow: func(row *entryList, next wire.Entry) bool { return next.Key == row.entries[0].Key },
		take: func(row *entryList) error {
			folder := c.folderOf(row)
			if folder.ID == "" {
				return mapi.UnreadableAnswer.With("a folder in the list has no UID")
			}
			if len(folder.ID) > maxFolderID {
				return mapi.OverLimit.With("a folder's id has more than %d bytes", maxFolderID)
			}
			isNew, err := count.isNew(folder.ID)
			if isNew {
				folders, texts = append(folders, folder), append(texts, textsOf(row))
			}
			return err
		},
	}
	summary, err := c.decode(ctx, s.call(wsdl.GetFolderList, "", listingTimeout(usualMost), maxObjectAnswer), rows)
	if err == nil {
		err = rows.finish()
	}
	if err == nil && folders == nil && (summary.Strays > 0 || !summary.HasResult && !summary.HasList) {
		err = c.noEntries(summary)
	}
	c.decodeTexts(folders, texts)
	return folders, err
}

type folderTexts struct{ name, comment, class wire.Value }

func textsOf(row *entryList) folderTexts {
	texts := folderTexts{wire.ValueOf(row.entries, "DISPLAY_NAME"), wire.ValueOf(row.entries, "COMMENT"), wire.ValueOf(row.entries, "CLASS")}
	if texts.name.Text == "" {
		texts.name = wire.ValueOf(row.entries, "PR_DISPLAY_NAME")
	}
	return texts
}

// decodeTexts gives the folders their texts. The list need not be encoded as the
// properties are, but it is where all its names are, since "Inbox" alone is not base64.
func (c *Client) decodeTexts(folders []mapi.Folder, texts []folderTexts) {
	form := dialect.Plain
	for _, other := range []string{dialect.Base64, dialect.Repr} {
		isOther := c.dialect.Value(dialect.Text) == other || slices.ContainsFunc(texts, func(t folderTexts) bool {
			return classForm(t.class.Text) == other || strings.HasSuffix(t.name.Word(), "=") && len(texts) > 1
		})
		if isOther && !slices.ContainsFunc(texts, func(t folderTexts) bool { _, ok := textIn(t.name, other); return !ok }) {
			form = other
		}
	}
	for i, t := range texts {
		name, _ := textIn(t.name, form)
		comment, _ := textIn(t.comment, form)
		class, _ := textIn(t.class, cmp.Or(classForm(t.class.Text), dialect.Plain))
		folders[i].Name = name.Decode(c.options.CodePage)
		folders[i].Comment = comment.Decode(c.options.CodePage)
		folders[i].Class = c.word(class)
	}
}

// textIn gives a value as it came unless it is text in that form.
func textIn(raw wire.Value, form string) (wire.Value, bool) {
	if isFramed(raw) {
		form = dialect.Base64
	}
	if !isUnmarked(raw.Kind) {
		return raw, true
	}
	if data, ok := decodeAs(form, raw.Text); ok && (form == dialect.Plain || wire.MayBeText(data.Text)) {
		return data, true
	}
	return raw, false
}

func (c *Client) folderOf(row *entryList) mapi.Folder {
	folder := mapi.Folder{
		ID:       cmp.Or(c.word(wire.ValueOf(row.entries, "UID")), wire.DecodeText(row.id, c.options.CodePage)),
		ParentID: cmp.Or(c.word(wire.ValueOf(row.entries, "PARENTUID")), c.word(wire.ValueOf(row.entries, "ParentId"))),
	}
	for _, entry := range row.entries {
		if !strings.EqualFold(entry.Key, "ACL") {
			continue
		}
		acl, ok := c.parseACL(entry.Value)
		switch {
		case !ok || !c.isSuccess(entry.Status) && entry.Status != row.entries[0].Status:
			folder.Findings.Add(mapi.UnreadableACL, "it came as %s", entry.Value.Kind)
			c.assumptions.contradict(aclsAreMasks, "an ACL was not understood")
		case acl != nil:
			folder.ACL = acl
			c.assumptions.confirm(aclsAreMasks, "ACLs name users and rights masks")
		}
	}
	return folder
}
