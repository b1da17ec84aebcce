package config

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"
)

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
	return mailboxes, cmp.Or(c.checkUnique(mailboxes), c.joinAccounts(mailboxes))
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
	m.File = c.fileOf(m.Source)
	if m.File != "" && r.text(sourcePasswordColumn) != "" {
		return m, fmt.Errorf("a file needs no %s, even if Outlook asks for one: leave the cell empty", sourcePasswordColumn)
	}
	m.Into, err = parseInto(r.text(intoColumn))
	if err != nil {
		return m, err
	}
	m.Target, err = c.targetOf(r, m)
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

// fileOf gives the path of a source that is a file. A list that was written on
// Windows may be used elsewhere, so a backslash separates folders everywhere.
func (c *Config) fileOf(source string) string {
	if !IsFile(source) {
		return ""
	}
	path := filepath.Clean(strings.ReplaceAll(source, `\`, "/"))
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(c.List), path)
}

var accountAddress = regexp.MustCompile(`^[^\pC\pZ@<>()\[\],;:"\\]+@` + strings.TrimPrefix(domainName.String(), "^"))

func (c *Config) targetOf(r row, m Mailbox) (string, error) {
	target := strings.ToLower(r.text(targetColumn))
	_, hasColumn := r.cells[targetColumn]
	switch domain := c.Target.Domain; {
	case !hasColumn && m.File != "":
		return "", errors.New("a file does not say whose it is: add a target column")
	case !hasColumn && domain == "":
		return "", errors.New("the list has no target column: add one, or set target.domain")
	case !hasColumn:
		target = accountAt(m.Source, domain)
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
		source := strings.ToLower(cmp.Or(m.File, m.Source))
		if first, taken := sources[source]; taken {
			return errorAt(rowOf(c.List, m.Row), "the source %q is listed twice, first in row %d", m.Source, first)
		}
		sources[source] = m.Row
		if !m.IsArchive() {
			targets[m.Target] = m.Row
		}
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
