package zimbrasim

// HiddenFolders names the folders that have been made beside the root folder, where no client shows them.
func (m *Mailbox) HiddenFolders() (names []string) {
	m.server.locked(func() {
		for _, f := range m.box.folder(hiddenRootID).subfolders() {
			if f.id >= firstUserID {
				names = append(names, f.name)
			}
		}
	})
	return names
}
