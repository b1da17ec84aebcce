package deliver

import (
	"context"
	"sync"

	"e4l2zimbra/internal/engine/placement"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// folderSet makes Zimbra's folders what the placement says, and records them.
type folderSet struct {
	mailbox *Mailbox

	mu sync.Mutex
	*placement.Folders
	failed map[string]error
	stale  bool
}

func loadFolders(m *Mailbox) (*folderSet, error) {
	records, err := m.records.Folders.Load()
	return &folderSet{mailbox: m, Folders: placement.NewFolders(records), failed: map[string]error{}, stale: true}, err
}

func (s *folderSet) readTree(ctx context.Context) error {
	if !s.stale {
		return nil
	}
	tree, err := s.mailbox.zimbra.Tree(ctx)
	if err != nil {
		return err
	}
	s.SetTree(tree)
	s.stale = false
	return nil
}

// distrust has the tree read again, because a folder has been deleted.
func (s *folderSet) distrust() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stale = true
}

func (s *folderSet) isTrashed(now, placed zimbraclient.ID) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.IsTrashed(now, placed)
}

// learn reads the tree again if it lacks a folder.
func (s *folderSet) learn(ctx context.Context, id zimbraclient.ID) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.Tree[id]; !known {
		s.stale = true
	}
	return s.readTree(ctx)
}

// known gives a folder's id if it exists in Zimbra.
func (s *folderSet) known(folder *folders.Folder) (zimbraclient.ID, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.Live(folder)
}

// locate is known, but goes by name for a folder that has no record because the
// filter has left it out since the checkpoint was lost.
func (s *folderSet) locate(folder *folders.Folder) (zimbraclient.ID, bool) {
	id, exists := s.known(folder)
	if exists || id != 0 || !folder.Excluded {
		return id, exists
	}
	parent, exists := s.locate(folder.Parent)
	if exists {
		s.mu.Lock()
		defer s.mu.Unlock()
		id = s.Find(folder, parent)
	}
	return id, id != 0
}

// count gives the number of items that a folder had when the tree was read.
func (s *folderSet) count(id zimbraclient.ID) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.Tree[id].Count
}

// ensure gives a folder's id, and creates the folder if need be.
func (s *folderSet) ensure(ctx context.Context, folder *folders.Folder) (zimbraclient.ID, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.readTree(ctx); err != nil {
		return 0, err
	}
	return s.idOf(ctx, folder)
}

func (s *folderSet) idOf(ctx context.Context, folder *folders.Folder) (zimbraclient.ID, error) {
	if id, ok := s.Live(folder); ok {
		return id, nil
	}
	if err := s.create(ctx, []*folders.Folder{folder}); err != nil {
		return 0, err
	}
	id, _ := s.Live(folder)
	return id, s.failed[folder.ID()]
}

// blame holds an error against one folder, unless it is graver than that.
func (s *folderSet) blame(folder *folders.Folder, err error) error {
	if triage.Sort(err).Class > triage.ItemFails {
		return err
	}
	s.failed[folder.ID()] = triage.Sort(err).Finding
	return nil
}
