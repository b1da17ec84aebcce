package config

import (
	"cmp"
	"errors"
	"fmt"

	"golang.org/x/text/unicode/norm"

	"e4l2zimbra/mapping/folders"
)

// parseInto takes a folder's path with slashes or backslashes, and blanks around each name.
func parseInto(cell string) (into []string, _ error) {
	for _, name := range split(norm.NFC.String(cell), `/\`) {
		into = append(into, trim(name))
	}
	if into == nil && cell != "" {
		return nil, errors.New("into names no folder: name one, or leave the cell empty if this is the person's own mailbox")
	}
	if err := folders.CheckInto(into); err != nil {
		return nil, fmt.Errorf("into %w", err)
	}
	return into, nil
}

// joinAccounts makes sure that the rows of one account have a place each, and gives
// them all the target_password that one of them has.
func (c *Config) joinAccounts(mailboxes []Mailbox) error {
	earlier, passwords := map[string][]Mailbox{}, map[string]string{}
	for _, m := range mailboxes {
		for _, other := range earlier[m.Target] {
			if err := m.fitsBeside(other); err != nil {
				return errorAt(rowOf(c.List, m.Row), "%v", err)
			}
		}
		earlier[m.Target] = append(earlier[m.Target], m)
		passwords[m.Target] = cmp.Or(passwords[m.Target], m.TargetPassword)
	}
	for i, m := range mailboxes {
		mailboxes[i].TargetPassword = passwords[m.Target]
	}
	return nil
}

func (m Mailbox) fitsBeside(other Mailbox) error {
	into, taken := folders.Path(m.Into), folders.Path(other.Into)
	switch {
	case !m.IsArchive() && !other.IsArchive():
		return fmt.Errorf("%s is already the target of row %d: give one of the two an account of its own, or a folder in the column into", m.Target, other.Row)
	case m.IsArchive() && other.IsArchive() && (into.Within(taken) || taken.Within(into)):
		return fmt.Errorf("into overlaps with %q of row %d in %s: each source needs a folder of its own, outside the other's, and Zimbra ignores case and accents",
			taken, other.Row, m.Target)
	case m.TargetPassword != "" && other.TargetPassword != "" && m.TargetPassword != other.TargetPassword:
		return fmt.Errorf("%s differs from that of row %d, which has the same target", targetPasswordColumn, other.Row)
	}
	return nil
}

// ArchivesIn gives the folders that rows go into in an account.
func (c *Config) ArchivesIn(target string) (paths []folders.Path) {
	for _, m := range c.Mailboxes {
		if m.Target == target && m.IsArchive() {
			paths = append(paths, m.Into)
		}
	}
	return paths
}
