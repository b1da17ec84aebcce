// Package address turns the people on Outlook items into Internet addresses,
// and old users into their new accounts. A Directory knows the mailbox list and
// the overrides; its Resolver for an item also looks at what that item says.
package address

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"
)

// Person is a row of the mailbox list.
type Person struct {
	Source, Target, Name string
	Aliases              []string
	// Archived is set for someone whose mail is filed in another's account. They have no Target.
	Archived bool
}

// Mailbox gives an archived person as their old mail names them.
func (p Person) Mailbox() Mailbox {
	person := Mailbox{Name: cmp.Or(p.Name, p.Source)}
	for _, name := range append([]string{p.Source}, p.Aliases...) {
		address, _ := SMTP(name)
		person.Address = cmp.Or(person.Address, address)
	}
	return person
}

func (p Person) isListed() bool { return p.Target != "" || p.Archived }

// Directory knows who is migrated, and where to. It is safe for concurrent
// use. A nil Directory knows nobody.
type Directory struct {
	accounts map[string]*Person // by old user name, new address and alias
	names    map[string]*Person // by display name, which never gives access
	rules    *Overrides
}

// nobody stands for a nil Directory.
var nobody = new(Directory)

// NewDirectory indexes the mailbox list and the overrides. Letter case never
// matters. An alias or a name that two people share finds neither.
func NewDirectory(people []Person, overrides []Override) *Directory {
	d := &Directory{accounts: map[string]*Person{}, names: map[string]*Person{}, rules: NewOverrides(overrides, fold)}
	people = slices.DeleteFunc(slices.Clone(people), func(p Person) bool { return !p.isListed() })
	for _, person := range people {
		addUnique(d.names, person.Name, &person)
		for _, alias := range person.Aliases {
			addUnique(d.accounts, alias, &person)
		}
	}
	// Someone's own names outrank another's aliases, and old names new ones.
	for _, person := range people {
		d.accounts[fold(person.Target)] = &person
	}
	for _, person := range people {
		d.accounts[fold(person.Source)] = &person
	}
	delete(d.accounts, "")
	return d
}

// addUnique leaves nil under a name that two people share.
func addUnique(index map[string]*Person, name string, person *Person) {
	key := fold(name)
	if other, taken := index[key]; key == "" || taken && other != person {
		person = nil
	}
	index[key] = person
}

func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// Account gives the new account or group of an old user name, alias or address.
func (d *Directory) Account(nameOrAddress string) (account string, ok bool) {
	d = cmp.Or(d, nobody)
	if account, ok := d.override(nameOrAddress); ok {
		return account, true
	}
	// A rule for the domain counts as used even where the list decides.
	moved, isMoved := d.overrideDomain(nameOrAddress)
	for _, name := range []string{nameOrAddress, moved} {
		if person := d.accounts[fold(name)]; person != nil {
			return person.Target, !person.Archived
		}
	}
	return moved, isMoved
}

// IsArchived reports whether an old user name, alias or address is that of someone
// whose mail is filed in another's account.
func (d *Directory) IsArchived(nameOrAddress string) bool {
	person := cmp.Or(d, nobody).accounts[fold(nameOrAddress)]
	return person != nil && person.Archived
}

func (d *Directory) Unused() []Override { return cmp.Or(d, nobody).rules.Unused() }

func (d *Directory) override(name string) (string, bool) {
	if strings.TrimSpace(name) == "" {
		return "", false
	}
	return d.rules.Lookup(name)
}

func (d *Directory) overrideDomain(address string) (string, bool) {
	if at := strings.LastIndexByte(address, '@'); at > 0 {
		to, ok := d.override(address[at:])
		if strings.HasPrefix(to, "@") {
			to = address[:at] + to
		}
		return to, ok
	}
	return "", false
}

// rewrite applies the overrides, and nothing else, to an Internet address.
func (d *Directory) rewrite(address string) string {
	account, ok := d.override(address)
	if !ok {
		account, _ = d.overrideDomain(address)
	}
	if account, ok := SMTP(account); ok {
		return account
	}
	return address
}

// search finds a person of the mailbox list by an old address, by the user
// name that ends an X.500 name, or by display name.
func (d *Directory) search(oldAddress, name string) (string, bool) {
	for _, key := range []string{oldAddress, lastCommonName(oldAddress), name} {
		if account, ok := d.Account(key); ok {
			return SMTP(account)
		}
		if d.IsArchived(key) {
			return d.addressOf(d.accounts[fold(key)])
		}
	}
	if person := d.names[fold(name)]; person != nil {
		return d.addressOf(person)
	}
	return "", false
}

// Override is one of the administrator's own rules. For a Directory, it sends an address,
// a user, a group or an X.500 name to a new address, or "@old.domain" to "@new.domain".
type Override struct{ From, To string }

// Overrides are the rules of one kind. They remember which were used, so that a
// misspelt one can be reported. They are safe for concurrent use, and a nil
// *Overrides has no rules.
type Overrides struct {
	rules  []Override
	used   []atomic.Bool
	key    func(string) string
	byFrom map[string]int
}

// NewOverrides indexes the rules by the key of their From. Of two with one key the first counts.
func NewOverrides(rules []Override, key func(string) string) *Overrides {
	o := &Overrides{rules: rules, used: make([]atomic.Bool, len(rules)), key: key, byFrom: map[string]int{}}
	for i, rule := range slices.Backward(rules) {
		o.byFrom[key(rule.From)] = i
	}
	return o
}

func (o *Overrides) Lookup(from string) (to string, ok bool) {
	if o.Len() == 0 {
		return "", false
	}
	i, ok := o.byFrom[o.key(from)]
	if !ok {
		return "", false
	}
	o.used[i].Store(true)
	return o.rules[i].To, true
}

func (o *Overrides) Len() int {
	if o == nil {
		return 0
	}
	return len(o.rules)
}

// Unused lists the rules that no Lookup has matched, in their given order.
func (o *Overrides) Unused() (unused []Override) {
	for i := range o.Len() {
		if !o.used[i].Load() {
			unused = append(unused, o.rules[i])
		}
	}
	return unused
}

func (d *Directory) addressOf(person *Person) (string, bool) {
	if person.Archived {
		return SMTP(d.rewrite(person.Mailbox().Address))
	}
	return SMTP(person.Target)
}
