package deliver

import (
	"context"
	"maps"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/folders"
)

func (m *Mailbox) knownFolders() map[string]string {
	m.folders.mu.Lock()
	defer m.folders.mu.Unlock()
	return m.folders.SourceFolders(m.account.Roles)
}

// rememberFolders records the special folders, and takes back the deletion of
// those that are listed again. It notes the known folders that are not.
func (m *Mailbox) rememberFolders() error {
	m.unlisted = m.knownFolders()
	maps.DeleteFunc(m.unlisted, func(id, _ string) bool { return m.plan.Of(id) != nil })
	return m.recordFolders(false)
}

// followDeletedFolders ends the shares of the unlisted folders, once they are known to be deleted.
func (m *Mailbox) followDeletedFolders(ctx context.Context) error {
	if len(m.unlisted) == 0 {
		return nil
	}
	m.unlisted = nil
	if err := m.recordFolders(true); err != nil {
		return err
	}
	return m.owner().Narrow(ctx, m.job, m.plan, m.folders.locate)
}

func (m *Mailbox) recordFolders(unlistedAreDeleted bool) error {
	var changes []checkpoint.Change
	roles := map[string]mapi.Role{}
	for id := range m.unlisted {
		if role := m.account.Roles[id]; role != "" {
			roles[id] = role
		}
	}
	for _, folder := range m.plan.Folders() {
		if folder.Source.Role != "" {
			roles[folder.Source.ID] = folder.Source.Role
		}
	}
	if !maps.Equal(roles, m.account.Roles) {
		m.account.Roles = roles
		changes = append(changes, m.records.SetAccount(m.account))
	}
	m.folders.mu.Lock()
	defer m.folders.mu.Unlock()
	for id, record := range m.folders.Records {
		if deleted := record.Mirror && m.plan.Of(id) == nil && (record.Deleted || unlistedAreDeleted); deleted != record.Deleted {
			record.Deleted = deleted
			changes = append(changes, m.records.Folders.Put(id, record))
		}
	}
	return m.records.Commit(changes...)
}

// homesIn gives the places of all the items that the matching source folders can hold.
func (m *Mailbox) homesIn(match func(*folders.Folder) bool) map[string]bool {
	homes := map[string]bool{}
	for folder := range m.plan.Sources() {
		if !match(folder) {
			continue
		}
		for _, home := range m.plan.Homes(folder) {
			homes[home.Place()] = true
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
