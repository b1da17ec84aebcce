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

func (s *folderSet) inTrash(id zimbraclient.ID) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tree.InTrash(id)
}

// isTrashedNow is inTrash for a folder that may be newer than the tree.
func (s *folderSet) isTrashedNow(ctx context.Context, id zimbraclient.ID) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.tree[id]; !known {
		s.stale = true
	}
	err := s.readTree(ctx)
	return s.tree.InTrash(id), err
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
	return record.ID, exists && (!s.tree.InTrash(record.ID) || isMeantForTrash(folder))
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

// mirror creates the new folders, a level at a time, and follows renames. A
// folder that the user has deleted comes back only when a new item needs it.
func (s *folderSet) mirror(ctx context.Context, plan *folders.Plan) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.readTree(ctx); err != nil {
		return err
	}
	var levels [][]*folders.Target
	for _, folder := range plan.Targets() {
		if delete(s.orphans, folder.ID()); !s.mailbox.job.Includes(folder) {
			continue
		}
		for depth := len(folder.Path()); len(levels) <= depth; {
			levels = append(levels, nil)
		}
		levels[len(folder.Path())] = append(levels[len(folder.Path())], folder)
	}
	for _, level := range levels {
		var fresh []*folders.Target
		for _, folder := range level {
			if record := s.records[folder.ID()]; record == nil || record.ID == 0 {
				fresh = append(fresh, folder)
			} else if err := s.follow(ctx, folder, record); err != nil {
				return err
			}
		}
		if err := s.create(ctx, fresh); err != nil {
			return err
		}
	}
	s.report(plan)
	for _, folder := range plan.Targets() {
		if id, exists := s.live(folder); exists {
			HeedGrants(folder, s.tree, id)
		}
	}
	return nil
}

// HeedGrants keeps private items out of a folder that is shared in Zimbra, also
// where the user has shared it and the source has not.
func HeedGrants(folder *folders.Target, tree target.Tree, id zimbraclient.ID) {
	folder.Shared = folder.Shared || len(tree.Grants(id)) > 0
}

func (s *folderSet) report(plan *folders.Plan) {
	for _, folder := range plan.Targets() {
		record, note := s.records[folder.ID()], s.mailbox.job.Report.Note
		if err := s.failed[folder.ID()]; err != nil {
			note(folder.Source.ID, triage.Sort(err).Finding)
		} else if record != nil && record.Name != record.Planned && folder.System == 0 {
			note(folder.Source.ID, nameTaken.With("%s", record.Name))
		}
	}
}

// follow renames or moves a folder as the source has, unless the user has too.
func (s *folderSet) follow(ctx context.Context, folder *folders.Target, record *checkpoint.Folder) error {
	id, exists := s.live(folder)
	parent, _ := s.live(folder.Parent)
	if !exists || folder.System != 0 || record.Planned == folder.Name && record.ParentKey == folder.Parent.ID() {
		return nil
	}
	now := s.tree[id]
	if now.Name != folder.Name || now.Parent != parent {
		if now.Name != record.Name || now.Parent != record.Parent {
			s.mailbox.job.Report.Note(folder.Source.ID, folderChangedOnBothSides.With("it is %q in Zimbra", now.Name))
			return nil
		}
		var err error
		if now, err = s.rename(ctx, folder, now); err != nil {
			return s.blame(folder, err)
		}
	}
	record.Planned, record.ParentKey, record.Name, record.Parent = folder.Name, folder.Parent.ID(), now.Name, now.Parent
	return s.mailbox.records.Commit(s.mailbox.records.Folders.Put(folder.ID(), record))
}

func (s *folderSet) rename(ctx context.Context, folder *folders.Target, now zimbraclient.Folder) (_ zimbraclient.Folder, err error) {
	old := siblingOf(now.Parent, now.Name)
	if now.Parent, err = s.idOf(ctx, folder.Parent); err != nil {
		return now, err
	}
	now.Name, _ = s.freeName(folder, now.Parent, func(id zimbraclient.ID) bool { return id == now.ID })
	if _, err := s.mailbox.zimbra.RunOne(ctx, zimbraclient.RenameFolder{ID: now.ID, Parent: now.Parent, Name: now.Name}); err != nil {
		return now, err
	}
	delete(s.siblings, old)
	s.tree[now.ID], s.siblings[siblingOf(now.Parent, now.Name)] = now, now.ID
	return now, nil
}

// blame holds an error against one folder, unless it is graver than that.
func (s *folderSet) blame(folder *folders.Target, err error) error {
	if triage.Sort(err).Class > triage.ItemFails {
		return err
	}
	s.failed[folder.ID()] = triage.Sort(err).Finding
	return nil
}
