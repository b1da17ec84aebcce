package zimbrasim

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
)

// Account describes a user.
type Account struct {
	Address      string
	ID           string // random if empty
	Password     string
	DisplayName  string
	Aliases      []string
	Quota        int64 // bytes; 0 is none
	ContactLimit int   // 0 is Zimbra's 10,000
}

type account struct {
	Account
	id            string
	admin         bool
	maintenance   bool
	box           *mailbox
	host          string
	leftAt        map[string]int // the change number with which the mailbox left each former host
	settings      map[string]string
	purgePolicies map[int]string // lifetimes, by the id of a folder or tag
}

// directory finds each entry by its id and by each of its names in lower case.
type directory struct {
	accounts map[string]*account
	groups   map[string]*group
	domains  map[string]*domain
}

type domain struct{ id, name string }

func newDirectory() directory {
	return directory{accounts: map[string]*account{}, groups: map[string]*group{}, domains: map[string]*domain{}}
}

func (d *directory) account(key string) *account { return d.accounts[strings.ToLower(key)] }
func (d *directory) group(key string) *group     { return d.groups[strings.ToLower(key)] }
func (d *directory) domain(key string) *domain   { return d.domains[strings.ToLower(key)] }

func (d *directory) addDomainOf(address string) {
	if name := domainOf(address); d.domains[name] == nil {
		added := &domain{newUUID(), name}
		d.domains[name], d.domains[added.id] = added, added
	}
}

// addAccount leaves an account that exists as it is.
func (s *Server) addAccount(described Account) *account {
	if existing := s.account(described.Address); existing != nil {
		return existing
	}
	described.Address = strings.ToLower(described.Address)
	described.Password = cmp.Or(described.Password, DefaultPassword)
	described.ContactLimit = cmp.Or(described.ContactLimit, 10_000)
	added := &account{Account: described, id: cmp.Or(described.ID, newUUID()), leftAt: map[string]int{}, settings: defaultSettings(), purgePolicies: map[int]string{}}
	added.box = newMailbox(added, s.options.Now)
	for _, key := range append([]string{added.id, added.Address}, added.Aliases...) {
		s.accounts[strings.ToLower(key)] = added
	}
	s.addDomainOf(added.Address)
	return added
}

// mustAccount is for the Go API, where an unknown address is a bug in the test.
func (s *Server) mustAccount(address string) *account {
	found := s.account(address)
	if found == nil {
		panic("zimbrasim: no account " + address)
	}
	return found
}

// SetQuota changes an account's quota; 0 is none.
func (s *Server) SetQuota(address string, bytes int64) {
	s.locked(func() { s.mustAccount(address).Quota = bytes })
}

// SetMaintenance sets zimbraAccountStatus to maintenance, or to active.
func (s *Server) SetMaintenance(address string, on bool) {
	s.locked(func() { s.mustAccount(address).maintenance = on })
}

func (a *account) hasAddress(address string) bool {
	same := func(own string) bool { return strings.EqualFold(own, address) }
	return same(a.Address) || slices.ContainsFunc(a.Aliases, same)
}

func domainOf(address string) string {
	return strings.ToLower(address[strings.LastIndexByte(address, '@')+1:])
}

func newUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // documented never to fail
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
