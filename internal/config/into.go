package config

import (
	"slices"

	"e4l2zimbra/mapping/folders"
)

// ArchivesBeside gives the folders that other rows go into in a row's account.
func (c *Config) ArchivesBeside(m Mailbox) (paths []folders.Path) {
	for _, other := range c.Mailboxes {
		if other.Target == m.Target && other.IsArchive() && !slices.Equal(other.Into, m.Into) {
			paths = append(paths, other.Into)
		}
	}
	return paths
}
