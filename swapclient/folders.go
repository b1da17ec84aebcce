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

// arrange puts the listed folders in order under the top folder. It leaves out
// only what lies outside the user's tree; any other folder finds a place.
func arrange(listed []mapi.Folder) []mapi.Folder {
	t := tree{byID: map[string]mapi.Folder{}, children: map[string][]mapi.Folder{}, placed: map[string]bool{}}
	for _, folder := range listed {
		t.byID[folder.ID] = folder
		t.children[folder.ParentID] = append(t.children[folder.ParentID], folder)
	}
	id := t.findTop(listed)
	top := t.byID[id]
	top.ID, top.ParentID, top.Role = id, "", mapi.RoleTop
	t.ordered = []mapi.Folder{top}
	isAbove := func(id string) bool { return id == rootID || id == storeID }
	isTop := func(id string) bool { return id == top.ID || id == "" || isTopID(id) }
	for _, folder := range listed {
		t.placed[folder.ID] = isTop(folder.ID) || isAbove(folder.ID)
	}
	t.leaveOut(tempID)
	t.leaveOut(netInboxID)
	for _, folder := range listed {
		if isTop(folder.ParentID) || folder.ID == inboxID && isAbove(folder.ParentID) {
			t.place(folder)
		}
	}
	for _, folder := range listed {
		if isAbove(folder.ParentID) && !t.placed[folder.ID] {
			t.ordered[0].Findings = append(t.ordered[0].Findings, OutsideTree.With("%s", printable(folder.Name)))
			t.leaveOut(folder.ID)
		}
	}
	for _, folder := range listed {
		if !t.placed[folder.ID] {
			detached := t.highestAbove(folder)
			detached.Findings.Add(mapi.DetachedFolder, "its parent is given as %s", printable(detached.ParentID))
			t.place(detached)
		}
	}
	return t.ordered
}

type tree struct {
	byID     map[string]mapi.Folder
	children map[string][]mapi.Folder
	placed   map[string]bool // or left out
	ordered  []mapi.Folder
}

// findTop gives the id that the list uses for the top folder. Where that is not
// a fixed one, it is the Inbox's parent, or the unlisted parent with the most children.
func (t *tree) findTop(listed []mapi.Folder) string {
	if i := slices.IndexFunc(listed, func(f mapi.Folder) bool { return isTopID(f.ParentID) }); i >= 0 {
		return listed[i].ParentID
	}
	best := ""
	for _, folder := range listed {
		parent := folder.ParentID
		if _, isListed := t.byID[parent]; isListed && parent != rootID || parent == tempID || parent == netInboxID ||
			folder.ID == tempID || folder.ID == netInboxID || isTopID(folder.ID) {
			continue
		}
		if folder.ID == inboxID {
			return cmp.Or(parent, topID)
		}
		if best == "" || len(t.children[parent]) > len(t.children[best]) {
			best = parent
		}
	}
	return cmp.Or(best, topID)
}

// place puts a folder at the top, followed by all that is below it.
func (t *tree) place(folder mapi.Folder) {
	folder.ParentID = ""
	t.descend(folder, func(f mapi.Folder) { t.ordered = append(t.ordered, f) })
}

func (t *tree) leaveOut(id string) { t.descend(mapi.Folder{ID: id}, func(mapi.Folder) {}) }

func (t *tree) descend(folder mapi.Folder, visit func(mapi.Folder)) {
	for stack := []mapi.Folder{folder}; len(stack) > 0; {
		folder, stack = stack[len(stack)-1], stack[:len(stack)-1]
		if t.placed[folder.ID] {
			continue
		}
		t.placed[folder.ID] = true
		visit(folder)
		for _, child := range slices.Backward(t.children[folder.ID]) {
			stack = append(stack, child)
		}
	}
}

// highestAbove climbs to the folder whose parent is missing. Of a cycle it gives
// the folder with the least id, so that every run breaks it at the same place.
func (t *tree) highestAbove(folder mapi.Folder) mapi.Folder {
	for seen := map[string]bool{}; !seen[folder.ID]; folder = t.byID[folder.ParentID] {
		if _, isListed := t.byID[folder.ParentID]; !isListed {
			return folder
		}
		seen[folder.ID] = true
	}
	least := folder
	for next := t.byID[folder.ParentID]; next.ID != folder.ID; next = t.byID[next.ParentID] {
		if next.ID < least.ID {
			least = next
		}
	}
	return least
}
