package deliver

import (
	"context"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/target"
	"e4l2zimbra/internal/triage"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// mirror creates the new folders, a level at a time, and follows renames. A
// folder that the user has deleted comes back only when a new item needs it.
func (s *folderSet) mirror(ctx context.Context, plan *folders.Plan, wanted []*folders.Target) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.readTree(ctx); err != nil {
		return err
	}
	for _, folder := range plan.Targets() {
		delete(s.orphans, folder.ID())
	}
	for _, level := range byDepth(wanted) {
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
	for _, folder := range wanted {
		if err := s.dropNumber(ctx, folder); err != nil {
			return err
		}
		if err := s.followFlags(ctx, folder); err != nil {
			return err
		}
		if id, exists := s.live(folder); exists {
			HeedGrants(folder, s.tree, id)
		}
	}
	return nil
}

func byDepth(all []*folders.Target) (levels [][]*folders.Target) {
	for _, folder := range all {
		depth := len(folder.Path())
		for len(levels) <= depth {
			levels = append(levels, nil)
		}
		levels[depth] = append(levels[depth], folder)
	}
	return levels
}

// dropNumber gives a folder its planned name once that has become free, as it
// does when two folders swap names.
func (s *folderSet) dropNumber(ctx context.Context, folder *folders.Target) error {
	id, exists := s.live(folder)
	record, now := s.records[folder.ID()], s.tree[id]
	if !exists || folder.System != 0 || record.Name == record.Planned || now.Name != record.Name || now.Parent != record.Parent {
		return nil
	}
	if planned := siblingOf(now.Parent, record.Planned); s.siblings[planned] != 0 || s.refused[planned] {
		return nil
	}
	return s.rename(ctx, folder, record)
}

// followFlags unticks a calendar that the source has discarded, and takes it out
// of free/busy; or the reverse.
func (s *folderSet) followFlags(ctx context.Context, folder *folders.Target) error {
	id, exists := s.live(folder)
	record, now := s.records[folder.ID()], s.tree[id]
	if !exists || folder.System != 0 || record.Flags == folder.Flags {
		return nil
	}
	now.Flags = mergeFlags("#b", record.Flags, folder.Flags, now.Flags)
	if _, err := s.mailbox.zimbra.RunOne(ctx, zimbraclient.SetFolderFlags{ID: id, Flags: now.Flags}); err != nil {
		return s.blame(folder, err)
	}
	s.tree[id], record.Flags = now, folder.Flags
	return s.mailbox.records.Commit(s.mailbox.records.Folders.Put(folder.ID(), record))
}

// HeedGrants keeps private items out of a folder that is shared in Zimbra, also
// where the user has shared it and the source has not.
func HeedGrants(folder *folders.Target, tree target.Tree, id zimbraclient.ID) {
	folder.Shared = folder.Shared || len(tree.Grants(id)) > 0
}

func (s *folderSet) report(plan *folders.Plan) {
	s.mu.Lock()
	defer s.mu.Unlock()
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
	if !exists || folder.System != 0 || record.Planned == folder.Name && record.ParentKey == placeOf(folder.Parent) {
		return nil
	}
	parent, _ := s.live(folder.Parent)
	switch now := s.tree[id]; {
	case now.Name == folder.Name && now.Parent == parent:
		return s.keep(folder, record)
	case now.Name != record.Name || now.Parent != record.Parent:
		s.mailbox.job.Report.Note(folder.Source.ID, folderChangedOnBothSides.With("it is %q in Zimbra", now.Name))
		return nil
	default:
		return s.rename(ctx, folder, record)
	}
}

func placeOf(folder *folders.Target) string {
	if folder == nil {
		return ""
	}
	return folder.Place()
}

func (s *folderSet) rename(ctx context.Context, folder *folders.Target, record *checkpoint.Folder) error {
	parent, err := s.idOf(ctx, folder.Parent)
	if err != nil {
		return s.blame(folder, err)
	}
	old, now := s.tree[record.ID], s.tree[record.ID]
	if parent != old.Parent && s.tree.Inherits(old.ID) {
		// A folder that we did not create would take on its new parent's grants.
		now.Grants, now.Flags = s.tree.Grants(old.ID), old.Flags+"i"
		if _, err := s.mailbox.zimbra.RunOne(ctx, zimbraclient.SetACL{Folder: old.ID, Grants: now.Grants}); err != nil {
			return s.blame(folder, err)
		}
	}
	now.Parent = parent
	now.Name, _ = s.freeName(folder, parent, func(id zimbraclient.ID) bool { return id == now.ID })
	if _, err := s.mailbox.zimbra.RunOne(ctx, zimbraclient.RenameFolder{ID: now.ID, Parent: now.Parent, Name: now.Name}); err != nil {
		return s.blame(folder, err)
	}
	delete(s.siblings, siblingOf(old.Parent, old.Name))
	s.tree[now.ID], s.siblings[siblingOf(now.Parent, now.Name)] = now, now.ID
	return s.keep(folder, record)
}

// keep records that a folder is where the plan wants it.
func (s *folderSet) keep(folder *folders.Target, record *checkpoint.Folder) error {
	now := s.tree[record.ID]
	record.Planned, record.ParentKey, record.InTrash = folder.Name, placeOf(folder.Parent), isMeantForTrash(folder)
	record.Name, record.Parent = now.Name, now.Parent
	return s.mailbox.records.Commit(s.mailbox.records.Folders.Put(folder.ID(), record))
}
