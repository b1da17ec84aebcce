// Package trial runs the real program, as a process of its own, against the
// simulators. The benchmark, the soak test and the acceptance tests share it.
package trial

import (
	"cmp"
	"encoding/json"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/pstsim"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
)

// The source's manager.
const (
	Manager  = "manager"
	Password = "manager"
)

// Plan describes both servers, and the settings that differ from the defaults.
type Plan struct {
	Source swapsim.Options
	Zimbra zimbrasim.Options
	// Rows has the stores that are not listed in the usual way.
	Rows map[*swapsim.Store]Row

	MaxConnections int
	SettleTime     time.Duration
}

// Site is both simulators, served by this process on loopback, and the folder
// of an administrator who is about to migrate from one to the other.
type Site struct {
	Source             *swapsim.Server
	Zimbra             *zimbrasim.Server
	Stores             []*swapsim.Store
	Rows               map[*swapsim.Store]Row
	WSDLURL, ZimbraURL string
	Dir                string

	servers []*httptest.Server
	written map[*swapsim.Store]*pstsim.Result
}

// Open gives each store an account in Zimbra, and works in a new folder within parent.
func Open(parent string, plan Plan) (*Site, error) {
	dir, err := os.MkdirTemp(parent, "site-")
	if err != nil {
		return nil, err
	}
	plan.Source.Username, plan.Source.Password = Manager, Password
	s := &Site{Stores: plan.Source.Stores, Rows: plan.Rows, Dir: dir, written: map[*swapsim.Store]*pstsim.Result{}}
	list := []string{"source,target,into"}
	for _, store := range s.Stores {
		list = append(list, s.SourceOf(store)+","+address(s.ownerOf(store))+","+s.Rows[store].Into)
		plan.Zimbra.Accounts = append(plan.Zimbra.Accounts, address(store))
	}
	plan.Source.Stores = slices.DeleteFunc(slices.Clone(s.Stores), func(store *swapsim.Store) bool { return s.Rows[store].InFile })
	s.Source, s.Zimbra = swapsim.New(plan.Source), zimbrasim.New(plan.Zimbra)
	source, zimbra := httptest.NewServer(s.Source), httptest.NewServer(s.Zimbra)
	s.WSDLURL = source.URL + swapsim.WSDLPath
	s.ZimbraURL = zimbra.URL
	s.servers = []*httptest.Server{source, zimbra}

	if err := cmp.Or(s.writeConfig(plan), s.WriteFiles(s.Stores...), os.WriteFile(filepath.Join(dir, "users.csv"), []byte(strings.Join(list, "\n")), 0o600)); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func address(store *swapsim.Store) string { return store.Name + "@example.org" }

func (s *Site) writeConfig(plan Plan) error {
	type section = map[string]any
	source := section{"wsdl": s.WSDLURL, "username": Manager, "password": Password, "timezone": company.Zone}
	target := section{"url": s.ZimbraURL, "username": zimbrasim.AdminName, "password": zimbrasim.AdminPassword}
	if plan.MaxConnections > 0 {
		source["max_connections"] = plan.MaxConnections
	}
	if plan.SettleTime > 0 {
		target["settle_time"] = plan.SettleTime.String()
	}
	// JSON is YAML too.
	text, err := json.MarshalIndent(section{"source": source, "target": target, "mailboxes": "users.csv", "state": s.State()}, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(s.Config(), text, 0o600)
}

// Config gives the configuration's path.
func (s *Site) Config() string { return filepath.Join(s.Dir, "config.yaml") }

// State gives the state folder.
func (s *Site) State() string { return filepath.Join(s.Dir, "state") }

// Mailbox gives the account that a store goes to.
func (s *Site) Mailbox(store *swapsim.Store) *zimbrasim.Mailbox {
	return s.Zimbra.Mailbox(address(s.ownerOf(store)))
}

// Stored counts the items that Zimbra holds in these stores' accounts.
func (s *Site) Stored(stores ...*swapsim.Store) (count int) {
	counted := map[*swapsim.Store]bool{}
	for _, store := range stores {
		if !counted[s.ownerOf(store)] {
			now := s.Mailbox(store).Snapshot()
			count += len(now.Messages) + len(now.Contacts) + len(now.CalendarItems)
		}
		counted[s.ownerOf(store)] = true
	}
	return count
}

// Close stops the servers and removes the folder.
func (s *Site) Close() {
	for _, server := range s.servers {
		server.CloseClientConnections()
		server.Close()
	}
	s.Zimbra.Close()
	_ = os.RemoveAll(s.Dir)
}
