package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapping/names"
)

const (
	// PublicStore is the source name of the public folders.
	PublicStore = "PUB::"
	// PlaceholderDomain stands in where nothing names the new accounts, which
	// only commands that never call Zimbra allow. RFC 2606 reserves .invalid.
	PlaceholderDomain = "unknown.invalid"
)

// Mailbox is one store and the account that it goes to.
type Mailbox struct {
	Source, Target string
	// File is the path of a source that is a .pst or .ost file.
	File string
	// Into is the folder in the account that the source's whole tree goes below.
	Into                           []string
	SourcePassword, TargetPassword string
	Name                           string
	Aliases                        []string
	Kinds                          []finding.Kind // empty: all
	Row                            int            // its line in the mailbox list; 0 with no list
}

// Store gives the name that the items' keys, the checkpoint and the claim in Zimbra
// know the source by. A file has that of its row, so that its path does not matter,
// nor any spelling of its folder that Zimbra takes for the same.
func (m Mailbox) Store() string {
	if m.File == "" {
		return m.Source
	}
	return "file:" + m.Target + "/" + names.Fold(strings.Join(m.Into, "/"))
}

// IsArchive reports whether the source is filed in somebody's account, and is not that person's own mailbox.
func (m Mailbox) IsArchive() bool { return len(m.Into) > 0 }

// Unlisted gives the stores that are neither migrated nor left behind on purpose.
func (c *Config) Unlisted(stores []string) []string {
	return slices.DeleteFunc(slices.Clone(stores), func(store string) bool { return c.Excluded(store) || c.indexOfSource(store) >= 0 })
}

func (c *Config) indexOfSource(store string) int {
	return slices.IndexFunc(c.Mailboxes, func(m Mailbox) bool { return strings.EqualFold(m.Source, store) })
}

// Excluded reports whether a store is left behind on purpose.
func (c *Config) Excluded(store string) bool {
	return slices.ContainsFunc(c.Exclude, func(name string) bool { return strings.EqualFold(name, store) })
}

// fromUsers takes the source's user names. With no list, each that is not
// excluded becomes a mailbox at target.domain. With one, its sources get the
// server's letter case.
func (c *Config) fromUsers(users []string) error {
	if c.List != "" {
		c.adoptSpellings(users)
		return nil
	}
	c.Mailboxes = nil
	owners := map[string]string{}
	for _, user := range users {
		if c.Excluded(user) {
			continue
		}
		target := accountAt(user, cmp.Or(c.Target.Domain, PlaceholderDomain))
		switch other, taken := owners[target]; {
		case !taken:
			owners[target] = user
			c.Mailboxes = append(c.Mailboxes, Mailbox{Source: user, Target: target})
		case !strings.EqualFold(other, user):
			return errorAt("", "the users %q and %q would both go to %q: exclude one, or give a mailbox list", other, user, target)
		}
	}
	if len(c.Mailboxes) == 0 {
		return errorAt("", "the source names no user that is not excluded: give a mailbox list under mailboxes")
	}
	return nil
}

// adoptSpellings prefers an exact match, since two users may differ only in case.
func (c *Config) adoptSpellings(users []string) {
	spellings := map[string]string{}
	for _, user := range users {
		spellings[strings.ToLower(user)] = user
	}
	for _, user := range users {
		spellings[user] = user
	}
	for i, m := range c.Mailboxes {
		c.Mailboxes[i].Source = cmp.Or(spellings[m.Source], spellings[strings.ToLower(m.Source)], m.Source)
	}
}

func accountAt(user, domain string) string {
	local, _, _ := strings.Cut(user, "@")
	return strings.ToLower(local) + "@" + domain
}

// Choose takes the source's users, if they are known, and gives the named mailboxes in
// the list's order, or all if none is named. A name is a source, or a target with all its sources, in any letter case.
func (c *Config) Choose(users, stores []string) ([]Mailbox, error) {
	if err := c.fromUsers(users); err != nil {
		return nil, err
	}
	wanted := map[int]bool{}
	for _, store := range stores {
		named := c.named(store)
		if len(named) == 0 {
			return nil, c.unknownStore(store)
		}
		for _, i := range named {
			wanted[i] = true
		}
	}
	var selected []Mailbox
	for i, m := range c.Mailboxes {
		if len(stores) > 0 && !wanted[i] {
			continue
		}
		user, password := c.SourceLogin(m)
		if m.Row > 0 && m.File == "" && (user == "" || password == "") {
			return nil, errorAt(rowOf(c.List, m.Row), "there is no login to read %q with: set source.username and source.password, or give a user's row a source_password", m.Source)
		}
		selected = append(selected, m)
	}
	return selected, nil
}

// named gives the indexes of the mailboxes that a name stands for.
func (c *Config) named(name string) (indexes []int) {
	for i, m := range c.Mailboxes {
		if strings.EqualFold(m.Source, name) {
			return []int{i}
		}
		if strings.EqualFold(m.Target, name) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// NeedsServer reports whether any of the named mailboxes may be other than a file. No name means all.
func (c *Config) NeedsServer(stores []string) bool {
	switch {
	case len(stores) > 0 && !slices.ContainsFunc(stores, func(name string) bool { return !IsFile(name) }):
		return false
	case c.List == "":
		return true
	}
	selected, err := c.Choose(nil, stores)
	if err != nil {
		selected = c.Mailboxes
	}
	return len(OnServer(selected)) > 0
}

// IsFile reports whether a source's name is a file's.
func IsFile(source string) bool {
	extension := strings.ToLower(filepath.Ext(source))
	return extension == ".pst" || extension == ".ost"
}

// OnServer gives the mailboxes that are no files.
func OnServer(mailboxes []Mailbox) []Mailbox {
	return slices.DeleteFunc(slices.Clone(mailboxes), func(m Mailbox) bool { return m.File != "" })
}

// InAccount gives the mailboxes that go to an account.
func (c *Config) InAccount(target string) []Mailbox {
	return slices.DeleteFunc(slices.Clone(c.Mailboxes), func(m Mailbox) bool { return m.Target != target })
}

func (c *Config) unknownStore(store string) error {
	switch {
	case c.Excluded(store):
		return errorAt("", "the mailbox %q is listed under exclude", store)
	case c.List == "" && strings.EqualFold(store, PublicStore):
		return errorAt("", "the public folders need an account of their own: give a mailbox list with a row for %s", PublicStore)
	}
	var sources []string
	for _, m := range c.Mailboxes {
		sources = append(sources, m.Source)
	}
	hint := ""
	if meant, ok := Nearest(store, sources); ok {
		hint = didYouMean(fmt.Sprintf("%q", meant))
	}
	return errorAt("", "there is no mailbox %q in %s%s", store, cmp.Or(c.List, "the source's list of users"), hint)
}

// SourceLogin gives the login that reads a mailbox: its user's own where the
// list has a password, else the manager's. The public store is no user.
func (c *Config) SourceLogin(m Mailbox) (username, password string) {
	if m.SourcePassword == "" || m.Source == PublicStore {
		return c.Source.Username, cmp.Or(m.SourcePassword, c.Source.Password)
	}
	return m.Source, m.SourcePassword
}
