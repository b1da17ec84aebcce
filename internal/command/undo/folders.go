package undo

import (
	"context"
	"slices"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/mapping/names"
	"e4l2zimbra/zimbraclient"
)

// usage is what a mailbox's folders and tags are in use for at one change number.
type usage struct {
	since    int64
	tree     account.Tree
	occupied idSet
	tags     map[string]bool // folded
}

// readUsage needs both the counts, which take in documents and other types, and
// the listings, which show the messages that IMAP has marked as deleted.
func (m *mailbox) readUsage(ctx context.Context) (u usage, err error) {
	u.occupied, u.tags = idSet{}, map[string]bool{}
	if u.since, err = m.zimbra.ChangeNumber(ctx); err != nil {
		return u, err
	}
	for _, view := range account.ListedViews {
		err := m.zimbra.List(ctx, view, zimbraclient.Query{}, func(page []zimbraclient.Stored) error {
			for _, stored := range page {
				u.occupied[stored.Folder] = true
				for _, tag := range stored.Tags {
					u.tags[names.Fold(tag)] = true
				}
			}
			return nil
		})
		if err != nil {
			return u, err
		}
	}
	u.tree, err = m.zimbra.Tree(ctx)
	for id, folder := range u.tree {
		u.occupied[folder.Parent] = true
		u.occupied[id] = u.occupied[id] || folder.Count > 0
	}
	return u, err
}

// removeFolders deletes our folders that are empty, the deepest first, since
// deleting one takes all that is in it.
func (m *mailbox) removeFolders(ctx context.Context) error {
	return retryUntilStable(func() (progress, stable bool, _ error) {
		use, err := m.readUsage(ctx)
		if err != nil {
			return false, false, err
		}
		empty, staying, err := m.findOurFolders(use)
		if err != nil {
			return false, false, err
		}
		if len(empty) == 0 {
			slices.Sort(staying)
			for _, id := range staying {
				m.result.keep(folderInUse, Kept{Folder: use.tree.Path(id), ID: id})
			}
			return false, true, nil
		}
		before := m.result.Folders
		err = m.deleteFolders(ctx, use.since, empty)
		return m.result.Folders > before, false, err
	})
}

type folderEntry = checkpoint.Entry[string, checkpoint.Folder]

// findOurFolders finds the folders that we created, and forgets those that are gone,
// which a later migration would take for deleted by their user.
func (m *mailbox) findOurFolders(use usage) (empty []folderEntry, staying []zimbraclient.ID, _ error) {
	type place struct {
		parent zimbraclient.ID
		name   string
	}
	byPlace := make(map[place]zimbraclient.ID, len(use.tree))
	for id, folder := range use.tree {
		byPlace[place{folder.Parent, folder.Name}] = id
	}
	var gone []checkpoint.Change
	for entry, err := range m.records.Folders.All() {
		if err != nil {
			return nil, nil, err
		}
		record := entry.Record
		if record.ID == 0 {
			record.ID = byPlace[place{record.Parent, record.Name}]
		}
		now, exists := use.tree[record.ID]
		switch {
		case !exists:
			gone = append(gone, m.records.Folders.Delete(entry.Key))
		case !record.Created || now.ID <= zimbraclient.LastSystemID || now.Link || now.Search:
		case use.occupied[now.ID] || now.Name != record.Name || now.Parent != record.Parent || len(now.Grants) > 0:
			staying = append(staying, now.ID)
		default:
			empty = append(empty, entry)
		}
	}
	return empty, staying, m.records.Commit(gone...)
}

// deleteFolders first turns each record into that of a folder about to be
// created, which holds whether or not the folder is there.
func (m *mailbox) deleteFolders(ctx context.Context, since int64, empty []folderEntry) error {
	changes := make([]checkpoint.Change, len(empty))
	deletions := make([][]zimbraclient.Request, len(empty))
	for i, entry := range empty {
		intent := *entry.Record
		intent.ID = 0
		changes[i] = m.records.Folders.Put(entry.Key, &intent)
		deletions[i] = []zimbraclient.Request{zimbraclient.DeleteFolder{ID: entry.Record.ID}}
	}
	if err := m.records.Commit(changes...); err != nil {
		return err
	}
	done, err := m.deleteUnchanged(ctx, since, deletions)
	if err != nil {
		return err
	}
	for i, entry := range empty {
		changes[i] = m.records.Folders.Put(entry.Key, entry.Record)
		if done[i] {
			changes[i] = m.records.Folders.Delete(entry.Key)
			m.result.Folders++
		}
	}
	return m.records.Commit(changes...)
}

// removeTags deletes our tags that nothing carries.
func (m *mailbox) removeTags(ctx context.Context) error {
	ours, err := m.records.Tags.Load()
	if err != nil || len(ours) == 0 {
		return err
	}
	use, err := m.readUsage(ctx)
	if err != nil {
		return err
	}
	tags, err := m.zimbra.ReadTags(ctx)
	if err != nil {
		return err
	}
	var deletions [][]zimbraclient.Request
	for _, tag := range tags {
		folded := names.Fold(tag.Name)
		switch {
		case ours[folded] == nil:
		case tag.Count > 0 || use.tags[folded]:
			m.result.keep(tagInUse, Kept{Tag: tag.Name, ID: tag.ID})
			delete(ours, folded)
		default:
			deletions = append(deletions, []zimbraclient.Request{zimbraclient.DeleteTag{ID: tag.ID}})
		}
	}
	done, err := m.deleteUnchanged(ctx, use.since, deletions)
	if err != nil {
		return err
	}
	if slices.Contains(done, false) {
		return keptChanging.With("")
	}
	m.result.Tags = len(done)
	var ends []checkpoint.Change
	for folded := range ours {
		ends = append(ends, m.records.Tags.Delete(folded))
	}
	return m.records.Commit(ends...)
}
