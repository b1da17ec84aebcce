// Package testrig sets up both simulators and a configuration for tests that
// run whole commands over HTTP.
package testrig

import (
	"context"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/itemstate"
	"e4l2zimbra/internal/engine/pipeline"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
)

// The source's manager.
const (
	Manager  = "manager"
	Password = "manager-secret"
)

// Rig is a source, a Zimbra, and the files that an administrator has written.
type Rig struct {
	Source *swapsim.Server
	Zimbra *zimbrasim.Server
	// Dir holds config.yaml, users.csv and the folder "state".
	Dir                  string
	SourceURL, TargetURL string
	// Config is changed by a test; each run loads the files anew and applies it.
	Config func(*config.Config)
	Only   []string

	t    testing.TB
	rows []row
}

// Address gives the account that a store goes to.
func Address(store string) string {
	if store == swapsim.PublicStore {
		return "public@example.org"
	}
	return store + "@example.org"
}

// Of is New for stores on servers that behave as usual.
func Of(t testing.TB, stores ...*swapsim.Store) *Rig {
	return New(t, swapsim.Options{Stores: stores}, zimbrasim.Options{})
}

// New lists every store, and gives Zimbra an account for each unless the options name some.
func New(t testing.TB, source swapsim.Options, zimbra zimbrasim.Options) *Rig {
	t.Helper()
	slog.SetDefault(slog.New(slog.DiscardHandler))
	debug.SetGCPercent(400) // the many short runs would otherwise spend a tenth of their time collecting a tiny heap
	source.Username, source.Password = Manager, Password
	var rows []row
	addAccounts := len(zimbra.Accounts)+len(zimbra.Users) == 0
	for _, store := range source.Stores {
		rows = append(rows, row{store.Name, Address(store.Name), ""})
		if addAccounts {
			zimbra.Accounts = append(zimbra.Accounts, Address(store.Name))
		}
	}
	r := &Rig{Source: swapsim.New(source), Zimbra: zimbrasim.New(zimbra), Dir: TempDir(t), t: t, rows: rows}
	t.Cleanup(r.Zimbra.Close)
	sourceServer, targetServer := httptest.NewServer(r.Source), httptest.NewServer(r.Zimbra)
	for _, server := range []*httptest.Server{sourceServer, targetServer} {
		t.Cleanup(server.Close)
		t.Cleanup(server.CloseClientConnections)
	}
	r.SourceURL, r.TargetURL = sourceServer.URL, targetServer.URL
	r.writeList()
	r.writeConfig(fmt.Sprintf("wsdl: %q, username: %s, password: %s, ", r.SourceURL+swapsim.WSDLPath, Manager, Password))
	return r
}

// WithoutServer gives Zimbra an account for each user, and names no server. The list is empty until AddFile.
func WithoutServer(t testing.TB, users ...string) *Rig {
	var zimbra zimbrasim.Options
	for _, user := range users {
		zimbra.Accounts = append(zimbra.Accounts, Address(user))
	}
	r := New(t, swapsim.Options{}, zimbra)
	r.writeConfig("")
	return r
}

func (r *Rig) writeConfig(serverKeys string) {
	r.WriteFile("config.yaml", fmt.Sprintf(configText, serverKeys, company.Zone, r.TargetURL, zimbrasim.AdminName, zimbrasim.AdminPassword))
}

const configText = `source: {%stimezone: %s}
target: {url: %q, username: %s, password: %s}
mailboxes: users.csv
state: state
`

// WriteFile writes a file in Dir.
func (r *Rig) WriteFile(name, text string) {
	r.t.Helper()
	if err := os.WriteFile(filepath.Join(r.Dir, name), []byte(text), 0o600); err != nil {
		r.t.Fatal(err)
	}
}

// ConfigPath gives the configuration's path.
func (r *Rig) ConfigPath() string { return filepath.Join(r.Dir, "config.yaml") }

// State gives the state folder.
func (r *Rig) State() string { return filepath.Join(r.Dir, "state") }

// Setup loads the configuration, with waits that are short enough for tests.
func (r *Rig) Setup() pipeline.Setup {
	r.t.Helper()
	cfg, err := config.Load(r.ConfigPath())
	if err != nil {
		r.t.Fatal(err)
	}
	cfg.Target.SettleTime = 100 * time.Millisecond
	if r.Config != nil {
		r.Config(cfg)
	}
	patience := triage.DefaultPatience()
	patience.FirstPause, patience.Outage = time.Millisecond, 20*time.Second
	return pipeline.Setup{Config: cfg, Only: r.Only, Version: "test", Patience: patience}
}

// LearnDialect takes the sample of a first run now, so that a test's faults and counts meet only the run itself.
func (r *Rig) LearnDialect() {
	r.t.Helper()
	if _, err := pipeline.Connect(r.t.Context(), r.Setup()); err != nil {
		r.t.Fatal(err)
	}
}

// Try runs a migration that may be stopped.
func (r *Rig) Try(ctx context.Context, options migrate.Options) (*report.Report, error) {
	result, err := migrate.Deliver(ctx, r.Setup(), options)
	if result != nil {
		for _, mailbox := range result.Mailboxes {
			if mailbox.Stop != nil && mailbox.Stop.Rule == itemstate.IllegalStep {
				r.t.Error(mailbox.Stop)
			}
		}
	}
	return result, err
}

// Run runs a migration that has to reach its end, though items may fail.
func (r *Rig) Run(options migrate.Options) *report.Report {
	r.t.Helper()
	result, err := r.Try(r.t.Context(), options)
	if err != nil {
		r.t.Fatalf("migrate: %v", err)
	}
	return result
}

// Migrate runs a migration that has to be clean.
func (r *Rig) Migrate() *report.Report {
	r.t.Helper()
	result := r.Run(migrate.Options{})
	if !result.Clean() {
		var summary strings.Builder
		result.WriteSummary(&summary)
		r.t.Fatalf("migrate is not clean:\n%s%+v", &summary, result.Failures.Entries)
	}
	return result
}

// Findings counts a report's cases of a rule.
func Findings(result *report.Report, code string) (count int) {
	for _, group := range result.Findings {
		if group.Code == code {
			count += group.Count
		}
	}
	return count
}
