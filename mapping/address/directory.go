// Package address turns the people on Outlook items into Internet addresses,
// and old users into their new accounts.
package address

import (
	"strings"
	"sync/atomic"
)

// Person is a row of the mailbox list.
type Person struct {
	Source, Target, Name string
	Aliases              []string
}

// Override sends an address, a user, a group or an X.500 name to a new
// address, or "@old.domain" to "@new.domain".
type Override struct{ From, To string }

// Directory knows who is migrated, and where to. It is safe for concurrent
// use. A nil Directory knows nobody.
type Directory struct {
	accounts map[string]*Person // by old user name, new address and alias
	names    map[string]*Person // by display name, which never gives access
	rules    []*rule
	rulesFor map[string]*rule
}

type rule struct {
	Override
	used atomic.Bool
}

// NewDirectory indexes the mailbox list and the overrides. Letter case never
// matters. An alias or a name that two people share finds neither.
func NewDirectory(people []Person, overrides []Override) *Directory {
	d := &Directory{accounts: map[string]*Person{}, names: map[string]*Person{}, rulesFor: map[string]*rule{}}
	for _, person := range people {
		if person.Target != "" {
			claim(d.names, person.Name, &person)
			for _, alias := range person.Aliases {
				claim(d.accounts, alias, &person)
			}
		}
	}
	// Someone's own names outrank another's aliases, and old names new ones.
	for _, name := range []func(Person) string{
		func(p Person) string { return p.Target },
		func(p Person) string { return p.Source },
	} {
		for _, person := range people {
			if key := fold(name(person)); key != "" && person.Target != "" {
				d.accounts[key] = &person
			}
		}
	}
	for _, override := range overrides {
		added := &rule{Override: override}
		d.rules = append(d.rules, added)
		if key := fold(override.From); key != "" && d.rulesFor[key] == nil {
			d.rulesFor[key] = added
		}
	}
	return d
}

func claim(index map[string]*Person, name string, person *Person) {
	key := fold(name)
	if other, taken := index[key]; key == "" || taken && other != person {
		person = nil
	}
	index[key] = person
}

func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// Account gives the new account or group of an old user name, alias or address.
func (d *Directory) Account(nameOrAddress string) (target string, ok bool) {
	if d == nil {
		return "", false
	}
	if target, ok := d.override(nameOrAddress); ok {
		return target, true
	}
	// A rule for the domain counts as used even where the list decides.
	moved, isMoved := d.overrideDomain(nameOrAddress)
	for _, name := range []string{nameOrAddress, moved} {
		if person := d.accounts[fold(name)]; person != nil {
			return person.Target, true
		}
	}
	return moved, isMoved
}

// Unused gives the overrides that nothing has matched so far.
func (d *Directory) Unused() []Override {
	if d == nil {
		return nil
	}
	var unused []Override
	for _, rule := range d.rules {
		if !rule.used.Load() {
			unused = append(unused, rule.Override)
		}
	}
	return unused
}

func (d *Directory) override(name string) (string, bool) {
	if d == nil || len(d.rules) == 0 {
		return "", false
	}
	rule := d.rulesFor[fold(name)]
	if rule == nil {
		return "", false
	}
	rule.used.Store(true)
	return rule.To, true
}

func (d *Directory) overrideDomain(address string) (string, bool) {
	if at := strings.LastIndexByte(address, '@'); at > 0 {
		if domain, ok := d.override(address[at:]); ok {
			if strings.HasPrefix(domain, "@") {
				return address[:at] + domain, true
			}
			return domain, true
		}
	}
	return "", false
}

// rewrite applies the overrides, and nothing else, to an Internet address.
func (d *Directory) rewrite(address string) string {
	target, ok := d.override(address)
	if !ok {
		target, _ = d.overrideDomain(address)
	}
	if target, ok := SMTP(target); ok {
		return target
	}
	return address
}

// search finds a person of the mailbox list by an old address, by the user
// name that ends an X.500 name, or by display name.
func (d *Directory) search(oldAddress, name string) (string, bool) {
	if d == nil {
		return "", false
	}
	for _, key := range []string{oldAddress, lastCommonName(oldAddress), name} {
		if target, ok := d.Account(key); ok {
			return SMTP(target)
		}
	}
	if person := d.names[fold(name)]; person != nil {
		return SMTP(person.Target)
	}
	return "", false
}
