package deliver

import (
	"context"
	"errors"
	"sync"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/placement"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// create makes or adopts folders, none of which is another's ancestor. Each
// ends up live or failed. Zimbra's "fetch if exists" is of no use here: it hands
// back a folder of any view, and one that is shared.
func (s *folderSet) create(ctx context.Context, wanted []*folders.Folder) error {
	for try := 1; len(wanted) > 0; try++ {
		missing, err := s.choosePlaces(ctx, wanted)
		if err != nil {
			return err
		}
		requests := make([]zimbraclient.Request, len(missing))
		for i, folder := range missing {
			record := s.Records[folder.ID()]
			requests[i] = zimbraclient.CreateFolder{Parent: record.Parent, Name: record.Name, View: folder.View, Flags: folder.Flags}
		}
		results, err := s.zimbra.Run(ctx, requests...)
		if err != nil {
			s.stale = true
			return err
		}
		if wanted, err = s.recordCreated(ctx, missing, results, try == triage.Tries); err != nil {
			return err
		}
	}
	return nil
}

// choosePlaces records each folder's name before it is created, so that undo
// knows it after a crash. It gives the folders that Zimbra does not have.
func (s *folderSet) choosePlaces(ctx context.Context, wanted []*folders.Folder) (missing []*folders.Folder, _ error) {
	var changes []checkpoint.Change
	table := s.records.Folders
	filledFolders := sync.OnceValues(s.readFilled)
	for _, folder := range wanted {
		if _, exists := s.LiveID(folder); exists || s.failed[folder.ID()] != nil {
			continue
		}
		parent, err := s.ensureIDLocked(ctx, folder.Parent)
		if err != nil {
			if err := s.failFolder(folder, err); err != nil {
				return nil, err
			}
			continue
		}
		record := &checkpoint.Folder{
			Planned: folder.Name, ParentKey: folder.Parent.Place(), Parent: parent, Flags: folder.Flags,
			Mirror: !folder.IsAdded(), InTrash: placement.IsMeantForTrash(folder),
		}
		if record.Name, record.ID, err = s.choose(folder, parent, filledFolders); err != nil {
			return nil, err
		}
		earlier := s.Records[folder.ID()]
		record.Created = record.ID == 0 || earlier != nil && earlier.ID == 0 && earlier.Name == record.Name && earlier.Parent == parent
		if record.ID == 0 {
			s.Reserve(parent, record.Name)
			missing = append(missing, folder)
		} else {
			orphan, inherited := s.Claim(folder, record.ID)
			if inherited {
				record.Created = s.Records[orphan].Created
				changes = append(changes, table.Delete(orphan))
			}
		}
		s.Records[folder.ID()] = record
		changes = append(changes, table.Put(folder.ID(), record))
	}
	return missing, s.records.Commit(changes...)
}

func (s *folderSet) choose(folder *folders.Folder, parent zimbraclient.ID, filledFolders func() (map[zimbraclient.ID]bool, error)) (name string, id zimbraclient.ID, err error) {
	name, id = s.Recover(folder, parent, func(id zimbraclient.ID) bool {
		var filled map[zimbraclient.ID]bool
		filled, err = filledFolders()
		return filled[id]
	})
	return name, id, err
}

// readFilled gives the folders with items that a rebuilt checkpoint has found, and
// that no listing has placed yet.
func (s *folderSet) readFilled() (map[zimbraclient.ID]bool, error) {
	filled := map[zimbraclient.ID]bool{}
	for entry, err := range s.records.Items.All() {
		if err != nil {
			return nil, err
		}
		if !entry.Record.KnowsHome() {
			filled[entry.Record.Folder] = true
		}
	}
	return filled, nil
}

// recordCreated records the new folders, and gives those that need another try.
func (s *folderSet) recordCreated(ctx context.Context, asked []*folders.Folder, results []zimbraclient.Result, last bool) (again []*folders.Folder, _ error) {
	var changes []checkpoint.Change
	var collided []*checkpoint.Folder
	for i, folder := range asked {
		record, result := s.Records[folder.ID()], results[i]
		s.Release(record.Parent, record.Name)
		switch {
		case result.Err == nil:
			record.ID = result.ID
			s.Claim(folder, record.ID)
			s.Put(zimbraclient.Folder{ID: record.ID, Parent: record.Parent, Name: record.Name, View: folder.View, Flags: folder.Flags})
			changes = append(changes, s.records.Folders.Put(folder.ID(), record))
		case !last && zimbraclient.IsFault(result.Err, zimbraclient.CodeAlreadyExists, zimbraclient.CodeNoSuchFolder):
			again = append(again, folder)
			collided = append(collided, record)
			s.stale = true
		default:
			s.failed[folder.ID()] = triage.Sort(result.Err).Finding
		}
	}
	if err := errors.Join(s.records.Commit(changes...), s.readTree(ctx)); err != nil {
		return nil, err
	}
	for _, record := range collided {
		s.Refuse(record.Parent, record.Name)
	}
	return again, nil
}
