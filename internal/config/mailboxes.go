package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"e4l2zimbra/finding"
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
	Source, Target                 string
	SourcePassword, TargetPassword string
	Name                           string
	Aliases                        []string
	Kinds                          []finding.Kind // empty: all
	Row                            int            // its line in the mailbox list; 0 with no list
}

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
// the list's order, or all if none is named. A name is a source or a target, in any letter case.
func (c *Config) Choose(users, stores []string) ([]Mailbox, error) {
	if err := c.fromUsers(users); err != nil {
		return nil, err
	}
	wanted := map[int]bool{}
	for _, store := range stores {
		i := c.indexOfSource(store)
		if i < 0 {
			i = slices.IndexFunc(c.Mailboxes, func(m Mailbox) bool { return strings.EqualFold(m.Target, store) })
		}
		if i < 0 {
			return nil, c.unknownStore(store)
		}
		wanted[i] = true
	}
	var selected []Mailbox
	for i, m := range c.Mailboxes {
		if len(stores) > 0 && !wanted[i] {
			continue
		}
		user, password := c.SourceLogin(m)
		if m.Row > 0 && (user == "" || password == "") {
			return nil, errorAt(rowOf(c.List, m.Row), "there is no login to read %q with: set source.username and source.password, or give a user's row a source_password", m.Source)
		}
		selected = append(selected, m)
	}
	return selected, nil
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

// readList reads the mailbox list and refuses whatever is ambiguous in it.
func (c *Config) readList() ([]Mailbox, error) {
	rows, err := readRows(c.List, c.Source.CodePage)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, errorAt(c.List, "there is no mailbox below the header")
	}
	mailboxes := make([]Mailbox, len(rows))
	for i, r := range rows {
		mailboxes[i], err = c.parseRow(r)
		if err != nil {
			return nil, errorAt(rowOf(c.List, r.number), "%v", err)
		}
	}
	return mailboxes, c.checkUnique(mailboxes)
}

// parseRow's errors quote no cell that is not understood,
// since a shifted column could have put a password there.
func (c *Config) parseRow(r row) (m Mailbox, err error) {
	m = Mailbox{Source: r.text(sourceColumn), Name: r.text(nameColumn), Aliases: splitAliases(r.text(aliasesColumn)), Row: r.number}
	switch {
	case m.Source == "":
		return m, errors.New("the source is empty")
	case strings.ContainsFunc(m.Source+m.Name, unicode.IsControl):
		return m, errors.New("the source or the name holds a line break or control character: look for a stray quotation mark")
	case c.Excluded(m.Source):
		return m, fmt.Errorf("%q is also listed under exclude: remove one of the two", m.Source)
	case strings.EqualFold(m.Source, PublicStore):
		m.Source = PublicStore
	}
	m.Target, err = c.targetOf(r, m.Source)
	if err != nil {
		return m, err
	}
	m.Kinds, err = parseKinds([]string{r.text(kindsColumn)})
	if err != nil {
		return m, fmt.Errorf("%s %w", kindsColumn, err)
	}
	m.SourcePassword, err = r.password(sourcePasswordColumn)
	if err != nil {
		return m, err
	}
	m.TargetPassword, err = r.password(targetPasswordColumn)
	return m, err
}

var accountAddress = regexp.MustCompile(`^[^\pC\pZ@<>()\[\],;:"\\]+@` + strings.TrimPrefix(domainName.String(), "^"))

func (c *Config) targetOf(r row, source string) (string, error) {
	target := strings.ToLower(r.text(targetColumn))
	_, hasColumn := r.cells[targetColumn]
	switch domain := c.Target.Domain; {
	case !hasColumn && domain == "":
		return "", errors.New("the list has no target column: add one, or set target.domain")
	case !hasColumn:
		target = accountAt(source, domain)
	case target == "":
		return "", errors.New("the target is empty: name the Zimbra account, or remove the row")
	case !strings.Contains(target, "@") && domain != "":
		target = accountAt(target, domain)
	}
	if !accountAddress.MatchString(target) {
		return "", errors.New("the target must be one address, such as name@example.org")
	}
	return target, nil
}

// splitAliases cuts at blanks only between addresses: an X.500 name can hold them.
func splitAliases(cell string) []string {
	var names []string
	for _, part := range split(strings.ToLower(cell), ",;|\n") {
		if strings.Contains(part, "@") && !strings.HasPrefix(part, "/") {
			names = append(names, strings.Fields(part)...)
		} else {
			names = append(names, part)
		}
	}
	return names
}

// checkUnique makes sure that each name stands for one mailbox.
func (c *Config) checkUnique(mailboxes []Mailbox) error {
	sources, targets, aliases := map[string]int{}, map[string]int{}, map[string]int{}
	for _, m := range mailboxes {
		source := strings.ToLower(m.Source)
		if first, taken := sources[source]; taken {
			return errorAt(rowOf(c.List, m.Row), "the source %q is listed twice, first in row %d", m.Source, first)
		}
		if first, taken := targets[m.Target]; taken {
			return errorAt(rowOf(c.List, m.Row), "%s is already the target of row %d: each source needs an account of its own", m.Target, first)
		}
		sources[source], targets[m.Target] = m.Row, m.Row
	}
	for _, m := range mailboxes {
		for _, alias := range m.Aliases {
			for _, other := range []int{sources[alias], targets[alias], aliases[alias]} {
				if other != 0 && other != m.Row {
					return errorAt(rowOf(c.List, m.Row), "the alias %q also belongs to row %d", alias, other)
				}
			}
			aliases[alias] = m.Row
		}
	}
	return nil
}
