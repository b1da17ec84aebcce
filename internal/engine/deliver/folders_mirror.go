package deliver

import (
	"context"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/placement"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// mirror creates the new folders, a level at a time, and follows renames. A
// folder that the user has deleted comes back only when a new item needs it, or
// with --resend-removed.
func (s *folderSet) mirror(ctx context.Context, plan *folders.Plan, wanted []*folders.Folder) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.readTree(ctx); err != nil {
		return err
	}
	s.plan = plan
	s.SetPlan(plan)
	for _, level := range byDepth(wanted) {
		var fresh []*folders.Folder
		for _, folder := range level {
			if record := s.Records[folder.ID()]; record == nil || record.ID == 0 || s.isToBeResent(record) {
				fresh = append(fresh, folder)
			} else if err := s.renameOrMove(ctx, folder, record); err != nil {
				return err
			}
		}
		if err := s.create(ctx, fresh); err != nil {
			return err
		}
	}
	if err := s.create(ctx, s.unrecordedFileFolders()); err != nil {
		return err
	}
	for _, folder := range wanted {
		if err := s.dropNumber(ctx, folder); err != nil {
			return err
		}
		if err := s.updateFolderFlags(ctx, folder); err != nil {
			return err
		}
		if files := folder.Files; files != nil {
			if err := s.renameOrMove(ctx, files, s.Records[files.ID()]); err != nil {
				return err
			}
		}
		if id, exists := s.LiveID(folder); exists {
			s.HeedGrants(folder, id)
		}
	}
	for _, files := range s.plan.FileFolders() {
		if err := s.dropNumber(ctx, files); err != nil {
			return err
		}
	}
	return nil
}

// unrecordedFileFolders gives those that a lost checkpoint had made. Their shares
// need them although no new item does.
func (s *folderSet) unrecordedFileFolders() (found []*folders.Folder) {
	for _, folder := range s.plan.FileFolders() {
		if !s.account.Rebuilt || s.Records[folder.ID()] != nil {
			continue
		}
		parent, _ := s.LiveID(folder.Parent)
		if _, id := s.Choose(folder, parent, folder.Shared); id != 0 {
			found = append(found, folder)
		}
	}
	return found
}

func (s *folderSet) isToBeResent(record *checkpoint.Folder) bool {
	_, exists := s.Tree[record.ID]
	return !exists && s.recreates
}

func byDepth(all []*folders.Folder) (levels [][]*folders.Folder) {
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
func (s *folderSet) dropNumber(ctx context.Context, folder *folders.Folder) error {
	id, exists := s.LiveID(folder)
	record, now := s.Records[folder.ID()], s.Tree[id]
	if !exists || folder.System != 0 || record.Name == record.Planned || now.Name != record.Name || now.Parent != record.Parent {
		return nil
	}
	if !s.IsFree(now.Parent, record.Planned) {
		return nil
	}
	return s.rename(ctx, folder, record)
}

// updateFolderFlags unticks a calendar that the source has discarded, and takes it out
// of free/busy; or the reverse.
func (s *folderSet) updateFolderFlags(ctx context.Context, folder *folders.Folder) error {
	id, exists := s.LiveID(folder)
	record, now := s.Records[folder.ID()], s.Tree[id]
	if !exists || folder.System != 0 || record.Flags == folder.Flags {
		return nil
	}
	now.Flags = mergeFlags(zimbraclient.FolderChecked+zimbraclient.FolderNoFreeBusy, record.Flags, folder.Flags, now.Flags)
	if _, err := s.zimbra.RunOne(ctx, zimbraclient.SetFolderFlags{ID: id, Flags: now.Flags}); err != nil {
		return s.failFolder(folder, err)
	}
	s.Put(now)
	record.Flags = folder.Flags
	return s.records.Commit(s.records.Folders.Put(folder.ID(), record))
}

func (s *folderSet) report() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, folder := range s.plan.Folders() {
		record := s.Records[folder.ID()]
		if err := s.failed[folder.ID()]; err != nil {
			s.job.Report.Note(folder.Source.ID, triage.Sort(err).Finding)
		} else if record != nil && record.Name != record.Planned && folder.System == 0 {
			s.job.Report.Note(folder.Source.ID, nameTaken.With("%s", record.Name))
		}
	}
}

// renameOrMove does to a folder what the source has done, unless the user has too.
func (s *folderSet) renameOrMove(ctx context.Context, folder *folders.Folder, record *checkpoint.Folder) error {
	if _, exists := s.LiveID(folder); !exists {
		return nil
	}
	switch s.DriftOf(folder) {
	case placement.ChangedAlike:
		return s.recordPlace(folder, record)
	case placement.ChangedAtSource:
		return s.rename(ctx, folder, record)
	case placement.HeldByArchive:
		s.job.Report.Note(folder.Source.ID, folderHoldsArchive.With("it is %s in Zimbra", s.Tree.Path(record.ID)))
	case placement.ChangedOnBothSides:
		s.job.Report.Note(folder.Source.ID, folderChangedOnBothSides.With("it is %q in Zimbra", s.Tree[record.ID].Name))
	}
	return nil
}

func (s *folderSet) rename(ctx context.Context, folder *folders.Folder, record *checkpoint.Folder) error {
	parent, err := s.ensureIDLocked(ctx, folder.Parent)
	if err != nil {
		return s.failFolder(folder, err)
	}
	now := s.Tree[record.ID]
	if parent != now.Parent && s.Tree.Inherits(now.ID) {
		if now, err = s.owner.Detach(ctx, now.ID); err != nil {
			return s.failFolder(folder, err)
		}
	}
	now.Parent, now.Name = parent, s.NewName(folder, parent)
	if _, err := s.zimbra.RunOne(ctx, zimbraclient.RenameFolder{ID: now.ID, Parent: now.Parent, Name: now.Name}); err != nil {
		return s.failFolder(folder, err)
	}
	s.Put(now)
	return s.recordPlace(folder, record)
}

// recordPlace records that a folder is where the plan wants it.
func (s *folderSet) recordPlace(folder *folders.Folder, record *checkpoint.Folder) error {
	now := s.Tree[record.ID]
	record.Planned, record.ParentKey = folder.Name, folder.Parent.Place()
	record.InTrash = placement.IsMeantForTrash(folder)
	record.Name, record.Parent = now.Name, now.Parent
	return s.records.Commit(s.records.Folders.Put(folder.ID(), record))
}
