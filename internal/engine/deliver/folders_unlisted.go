package deliver

import (
	"context"
	"maps"
	"slices"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

func (s *folderSet) sourceFolders() map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.SourceFolders(s.account.Roles)
}

// noteUnlisted notes the known folders that the plan lacks.
func (s *folderSet) noteUnlisted(ctx context.Context) error {
	s.unlisted = s.sourceFolders()
	maps.DeleteFunc(s.unlisted, func(id, _ string) bool { return s.plan.Of(id) != nil })
	return s.recordPlanAndNarrow(ctx, false)
}

// endSharesOfUnlisted is called once the source is known to have deleted the unlisted folders.
func (s *folderSet) endSharesOfUnlisted(ctx context.Context) error {
	if len(s.unlisted) == 0 {
		return nil
	}
	s.unlisted = nil
	return s.recordPlanAndNarrow(ctx, true)
}

// recordPlanAndNarrow records the special folders and the deleted ones, and then narrows the shares.
func (s *folderSet) recordPlanAndNarrow(ctx context.Context, unlistedAreDeleted bool) error {
	if err := s.records.Commit(append(s.updateRoles(), s.updateDeleted(unlistedAreDeleted)...)...); err != nil {
		return err
	}
	s.owner.PlanLacksFolders = len(s.unlisted) > 0
	return s.owner.Narrow(ctx, s.job, s.plan, s.locateForShares)
}

func (s *folderSet) updateRoles() []checkpoint.Change {
	roles := map[string]mapi.Role{}
	for id := range s.unlisted {
		if role := s.account.Roles[id]; role != "" {
			roles[id] = role
		}
	}
	for _, folder := range s.plan.Folders() {
		if folder.Source.Role != "" {
			roles[folder.Source.ID] = folder.Source.Role
		}
	}
	if maps.Equal(roles, s.account.Roles) {
		return nil
	}
	s.account.Roles = roles
	return []checkpoint.Change{s.records.SetAccount(*s.account)}
}

// updateDeleted also takes back the deletion of a folder that is listed again.
func (s *folderSet) updateDeleted(unlistedAreDeleted bool) (changes []checkpoint.Change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, record := range s.Records {
		deleted := record.Mirror && s.plan.Of(id) == nil && (record.Deleted || unlistedAreDeleted)
		if deleted != record.Deleted {
			record.Deleted = deleted
			changes = append(changes, s.records.Folders.Put(id, record))
		}
	}
	return changes
}

// homesIn gives the places of all the items that the matching source folders can
// hold. It leaves out folders that have only just been discarded.
func (s *folderSet) homesIn(match func(*folders.Folder) bool) map[string]bool {
	homes := map[string]bool{}
	for folder := range s.plan.Sources() {
		if match(folder) && !s.isNewlyDiscarded(folder) {
			for _, home := range s.plan.Homes(folder) {
				homes[home.Place()] = true
			}
		}
	}
	return homes
}

// isNewlyDiscarded reports whether a folder has been moved to Deleted Items or
// Junk since a pass last followed it.
func (s *folderSet) isNewlyDiscarded(folder *folders.Folder) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; folder != nil && folder.Discarded; folder = folder.Parent {
		if record := s.Records[folder.ID()]; record != nil && record.ParentKey != folder.Parent.Place() {
			return true
		}
	}
	return false
}

// unexplainedAmong gives the paths of those suspects that placement cannot explain.
func (s *folderSet) unexplainedAmong(suspects map[zimbraclient.ID]bool, listedIn map[zimbraclient.ID]finding.Key) (paths []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	listed := map[finding.Key]zimbraclient.ID{}
	for id, key := range listedIn {
		listed[key] = id
	}
	unexplained := s.Unexplained(s.plan, maps.All(listed), s.job.Inventory.Listed)
	for _, id := range slices.Sorted(maps.Keys(suspects)) {
		if unexplained[id] {
			paths = append(paths, s.Tree.Path(id))
		}
	}
	return paths
}
