package deliver

import (
	"context"
	"errors"
	"fmt"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/triage"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/mapping/names"
	"e4l2zimbra/zimbraclient"
)

// reserved stands in siblings for a folder that is about to be created.
const reserved zimbraclient.ID = -1

// create makes or adopts folders, none of which is another's ancestor. Each
// ends up live or failed. Zimbra's "fetch if exists" is of no use here: it hands
// back a folder of any view, and one that is shared.
func (s *folderSet) create(ctx context.Context, wanted []*folders.Target) error {
	for try := 1; len(wanted) > 0; try++ {
		missing, err := s.choosePlaces(ctx, wanted)
		if err != nil {
			return err
		}
		requests := make([]zimbraclient.Request, len(missing))
		for i, folder := range missing {
			record := s.records[folder.ID()]
			requests[i] = zimbraclient.CreateFolder{Parent: record.Parent, Name: record.Name, View: folder.View, Flags: folder.Flags}
		}
		results, err := s.mailbox.zimbra.Run(ctx, requests...)
		if err != nil {
			s.stale = true
			return err
		}
		if wanted, err = s.takeResults(ctx, missing, results, try == triage.Tries); err != nil {
			return err
		}
	}
	return nil
}

// choosePlaces records each folder's name before it is created, so that undo
// knows it after a crash. It gives the folders that Zimbra does not have.
func (s *folderSet) choosePlaces(ctx context.Context, wanted []*folders.Target) (missing []*folders.Target, _ error) {
	var changes []checkpoint.Change
	table := s.mailbox.records.Folders
	for _, folder := range wanted {
		if _, exists := s.live(folder); exists || s.failed[folder.ID()] != nil {
			continue
		}
		parent, err := s.idOf(ctx, folder.Parent)
		if err != nil {
			if err := s.blame(folder, err); err != nil {
				return nil, err
			}
			continue
		}
		record := &checkpoint.Folder{
			Planned: folder.Name, ParentKey: placeOf(folder.Parent), Parent: parent, Flags: folder.Flags,
			Mirror: folder.ID() == folder.Source.ID, InTrash: isMeantForTrash(folder),
		}
		record.Name, record.ID = s.freeName(folder, parent, func(id zimbraclient.ID) bool { return s.canAdopt(folder, id) })
		earlier := s.records[folder.ID()]
		record.Created = record.ID == 0 || earlier != nil && earlier.ID == 0 && earlier.Name == record.Name && earlier.Parent == parent
		if record.ID == 0 {
			s.siblings[siblingOf(parent, record.Name)], missing = reserved, append(missing, folder)
		} else {
			if orphan, owned := s.owners[record.ID]; owned && orphan != folder.ID() {
				record.Created, changes = s.records[orphan].Created, append(changes, table.Delete(orphan))
			}
			s.owners[record.ID] = folder.ID()
		}
		s.records[folder.ID()], changes = record, append(changes, table.Put(folder.ID(), record))
	}
	return missing, s.mailbox.records.Commit(changes...)
}

// freeName numbers the planned name until it is free, or belongs to a folder
// that will do. It gives that folder's id.
func (s *folderSet) freeName(folder *folders.Target, parent zimbraclient.ID, willDo func(zimbraclient.ID) bool) (string, zimbraclient.ID) {
	for name, number := folder.Name, 2; ; number++ {
		place := siblingOf(parent, name)
		if id, taken := s.siblings[place]; !taken && !s.refused[place] || taken && id != reserved && willDo(id) {
			return name, id
		}
		name = names.WithSuffix(folder.Name, fmt.Sprintf(" (%d)", number))
	}
}

// canAdopt keeps two source folders from merging, and migrated items out of a
// folder that the user has shared. After a lost checkpoint the share may be ours.
func (s *folderSet) canAdopt(folder *folders.Target, id zimbraclient.ID) bool {
	there := s.tree[id]
	owner, owned := s.owners[id]
	sameView := there.View == folder.View || there.View == "" && folder.View == zimbraclient.MessageView
	return id > zimbraclient.LastSystemID && !there.Link && !there.Search && sameView &&
		(!owned || owner == folder.ID() || s.orphans[owner]) &&
		(len(s.tree.Grants(id)) == 0 || s.mailbox.account.Rebuilt && folder.Shared)
}

// takeResults records the new folders, and gives those that need another try.
func (s *folderSet) takeResults(ctx context.Context, asked []*folders.Target, results []zimbraclient.Result, last bool) (again []*folders.Target, _ error) {
	var changes []checkpoint.Change
	var collided []sibling
	for i, folder := range asked {
		record, result := s.records[folder.ID()], results[i]
		place := siblingOf(record.Parent, record.Name)
		delete(s.siblings, place)
		switch {
		case result.Err == nil:
			record.ID, s.siblings[place], s.owners[result.ID] = result.ID, result.ID, folder.ID()
			s.tree[record.ID] = zimbraclient.Folder{ID: record.ID, Parent: record.Parent, Name: record.Name, View: folder.View, Flags: folder.Flags}
			changes = append(changes, s.mailbox.records.Folders.Put(folder.ID(), record))
		case !last && zimbraclient.IsFault(result.Err, zimbraclient.CodeAlreadyExists, zimbraclient.CodeNoSuchFolder):
			again, collided, s.stale = append(again, folder), append(collided, place), true
		default:
			s.failed[folder.ID()] = triage.Sort(result.Err).Finding
		}
	}
	if err := errors.Join(s.mailbox.records.Commit(changes...), s.readTree(ctx)); err != nil {
		return nil, err
	}
	for _, place := range collided {
		_, explained := s.siblings[place]
		s.refused[place] = !explained
	}
	return again, nil
}
