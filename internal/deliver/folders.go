package deliver

import (
	"context"
	"sync"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/target"
	"e4l2zimbra/internal/triage"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/mapping/names"
	"e4l2zimbra/zimbraclient"
)

// folderSet ties the plan's folders to Zimbra's, one to one.
type folderSet struct {
	mailbox *Mailbox

	mu       sync.Mutex
	records  map[string]*checkpoint.Folder
	failed   map[string]error
	tree     target.Tree
	stale    bool
	siblings map[sibling]zimbraclient.ID
	// refused holds names that Zimbra takes for one that it has, although we do not.
	refused map[sibling]bool
	// owners gives the record of each Zimbra folder that has one.
	owners map[zimbraclient.ID]string
	// orphans are the records of folders that the source no longer has.
	orphans map[string]bool
}

// sibling is a name as Zimbra compares it.
type sibling struct {
	parent zimbraclient.ID
	folded string
}

func siblingOf(parent zimbraclient.ID, name string) sibling { return sibling{parent, names.Fold(name)} }

func loadFolders(m *Mailbox) (*folderSet, error) {
	records, err := m.records.Folders.Load()
	s := &folderSet{
		mailbox: m, records: records, failed: map[string]error{}, refused: map[sibling]bool{},
		owners: map[zimbraclient.ID]string{}, orphans: map[string]bool{},
	}
	for id, record := range records {
		s.owners[record.ID], s.orphans[id] = id, record.Mirror
	}
	return s, err
}

func (s *folderSet) plannedNames() map[string]string {
	planned := make(map[string]string, len(s.records))
	for id, record := range s.records {
		planned[id] = record.Planned
	}
	return planned
}

func (s *folderSet) readTree(ctx context.Context) error {
	if s.tree != nil && !s.stale {
		return nil
	}
	tree, err := s.mailbox.zimbra.Tree(ctx)
	if err != nil {
		return err
	}
	s.tree, s.stale, s.siblings = tree, false, make(map[sibling]zimbraclient.ID, len(tree))
	for id, folder := range tree {
		s.siblings[siblingOf(folder.Parent, folder.Name)] = id
	}
	return nil
}

// distrust has the tree read again, because a folder has been deleted.
func (s *folderSet) distrust() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stale = true
}

// isTrashed reports whether the user has put an item, or its folder, into the
// Trash. An override may have had us place it there.
func (s *folderSet) isTrashed(now, placed zimbraclient.ID) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	record := s.records[s.owners[now]]
	return s.tree.InTrash(now) && (now != placed || now != zimbraclient.TrashFolder && (record == nil || !record.InTrash))
}

// learn reads the tree again if it lacks a folder.
func (s *folderSet) learn(ctx context.Context, id zimbraclient.ID) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.tree[id]; !known {
		s.stale = true
	}
	return s.readTree(ctx)
}

// known gives a folder's id if it exists in Zimbra.
func (s *folderSet) known(folder *folders.Target) (zimbraclient.ID, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.live(folder)
}

// live counts a folder that its user has put into the Trash as deleted.
func (s *folderSet) live(folder *folders.Target) (zimbraclient.ID, bool) {
	if folder == nil {
		return zimbraclient.RootFolder, true
	}
	if folder.System != 0 {
		return folder.System, true
	}
	record := s.records[folder.ID()]
	if record == nil {
		return 0, false
	}
	_, exists := s.tree[record.ID]
	return record.ID, exists && (!s.tree.InTrash(record.ID) || record.InTrash)
}

func isMeantForTrash(folder *folders.Target) bool {
	return folder != nil && (folder.System == zimbraclient.TrashFolder || isMeantForTrash(folder.Parent))
}

// ensure gives a folder's id, and creates the folder if need be.
func (s *folderSet) ensure(ctx context.Context, folder *folders.Target) (zimbraclient.ID, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.readTree(ctx); err != nil {
		return 0, err
	}
	return s.idOf(ctx, folder)
}

func (s *folderSet) idOf(ctx context.Context, folder *folders.Target) (zimbraclient.ID, error) {
	if id, ok := s.live(folder); ok {
		return id, nil
	}
	if err := s.create(ctx, []*folders.Target{folder}); err != nil {
		return 0, err
	}
	id, _ := s.live(folder)
	return id, s.failed[folder.ID()]
}

// blame holds an error against one folder, unless it is graver than that.
func (s *folderSet) blame(folder *folders.Target, err error) error {
	if triage.Sort(err).Class > triage.ItemFails {
		return err
	}
	s.failed[folder.ID()] = triage.Sort(err).Finding
	return nil
}
