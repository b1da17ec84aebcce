package acceptance_test

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/testrig"
	"e4l2zimbra/internal/testutil/trial"
)

const environment = "E4L2ZIMBRA_TEST_ZIMBRA_"

var programDir string

func TestMain(m *testing.M) {
	// Whoever has set up a real Zimbra wants all that can be tried on it.
	if os.Getenv(environment+"URL") != "" {
		_ = os.Setenv(scale.Variable, "1")
	}
	var err error
	programDir, err = os.MkdirTemp("", "e4l2zimbra-acceptance-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(programDir)
	m.Run()
}

var buildProgram = sync.OnceValues(func() (trial.Program, error) { return trial.Build(context.Background(), programDir) })

// site is a Zimbra, and the folder of an administrator who runs the real program.
type site struct {
	t                              *testing.T
	adminURL, userURL              string
	admin, adminPassword, password string
	sim                            *zimbrasim.Server // nil for a real Zimbra
	source                         *swapsim.Server
	dir                            string
	env                            []string          // settings of the next runs
	accounts                       map[string]string // by store
}

// onEachZimbra runs a test on the simulator, and on the Zimbra that the environment names.
func onEachZimbra(t *testing.T, test func(*testing.T, *site)) {
	t.Run("simulator", func(t *testing.T) {
		t.Parallel()
		sim := zimbrasim.New(zimbrasim.Options{Accounts: []string{"nobody@example.org"}})
		server := httptest.NewServer(sim)
		t.Cleanup(sim.Close)
		t.Cleanup(server.Close)
		test(t, &site{t: t, adminURL: server.URL, userURL: server.URL, admin: zimbrasim.AdminName, adminPassword: zimbrasim.AdminPassword, sim: sim})
	})
	t.Run("real", func(t *testing.T) {
		url := os.Getenv(environment + "URL")
		if url == "" {
			t.Skip(environment + "URL is not set")
		}
		test(t, &site{
			t: t, adminURL: url, userURL: cmp.Or(os.Getenv(environment+"USER_URL"), url),
			admin: os.Getenv(environment + "ADMIN"), adminPassword: os.Getenv(environment + "PASSWORD"),
		})
	})
}

// prepare serves the stores, gives each a new account, and writes the configuration.
func (s *site) prepare(zone string, stores []*swapsim.Store, rows []company.Mailbox) {
	s.source = swapsim.New(swapsim.Options{Stores: stores, Username: testrig.Manager, Password: testrig.Password})
	source := httptest.NewServer(s.source)
	s.t.Cleanup(source.Close)
	s.dir = testrig.TempDir(s.t)
	s.password = rand.Text() + "-aZ7"
	s.accounts = map[string]string{}
	table := [][]string{{"source", "target", "name", "aliases"}}
	for _, row := range rows {
		s.accounts[row.Source] = s.createAccount(row.Target)
		table = append(table, []string{row.Source, s.accounts[row.Source], row.Name, strings.Join(append(row.Aliases, row.Target), ";")})
	}
	var list bytes.Buffer
	assert.NoError(s.t, csv.NewWriter(&list).WriteAll(table))
	type section = map[string]any
	settings, err := json.Marshal(section{
		"source":    section{"wsdl": source.URL + swapsim.WSDLPath, "username": testrig.Manager, "password": testrig.Password, "timezone": zone},
		"target":    section{"url": s.adminURL, "username": s.admin, "password": s.adminPassword},
		"mailboxes": "users.csv", "state": "state",
	})
	assert.NoError(s.t, cmp.Or(err, os.WriteFile(filepath.Join(s.dir, "config.yaml"), settings, 0o600), os.WriteFile(filepath.Join(s.dir, "users.csv"), list.Bytes(), 0o600)))
}

// migrate has the program check, migrate and verify the stores.
func (s *site) migrate(zone string, stores []*swapsim.Store, rows []company.Mailbox) {
	s.prepare(zone, stores, rows)
	s.run("check")
	s.run("migrate")
	for store := range s.accounts {
		s.user(store).turnOverCache()
	}
	s.run("verify", "--deep")
	for _, address := range s.accounts {
		if s.sim != nil && s.sim.Mailbox(address).Snapshot().MailsSent != 0 {
			s.t.Errorf("%s has sent mail", address)
		}
	}
}

// migrateOne is migrate for the owner's store alone, and gives what arrived.
func (s *site) migrateOne(zone string, store *swapsim.Store) *account {
	s.migrate(zone, []*swapsim.Store{store}, []company.Mailbox{{Source: owner, Target: testrig.Address(owner)}})
	return s.user(owner).readAccount()
}

// createAccount makes one in the administrator's domain, for as long as the test runs.
func (s *site) createAccount(like string) string {
	name, _, _ := strings.Cut(like, "@")
	_, domain, _ := strings.Cut(s.admin, "@")
	address := fmt.Sprintf("%s-%s@%s", name, strings.ToLower(rand.Text()[:8]), domain)
	admin := logInAsAdmin(s.t, s.adminURL, s.admin, s.adminPassword)
	id := admin.ask(`<CreateAccountRequest xmlns="urn:zimbraAdmin" name="%s" password="%s"/>`, address, s.password).first("account").get("id")
	s.t.Cleanup(func() {
		if s.sim == nil && !s.t.Failed() {
			admin.ask(`<DeleteAccountRequest xmlns="urn:zimbraAdmin" id="%s"/>`, id)
		}
	})
	return address
}

func (s *site) user(store string) *webClient {
	return logIn(s.t, s.userURL, s.accounts[store], s.password)
}

func (s *site) command(args ...string) *exec.Cmd {
	s.t.Helper()
	program, err := buildProgram()
	assert.NoError(s.t, err)
	command := program.With(s.t.Context(), args...)
	command.Dir = s.dir
	command.Env = append(command.Env, s.env...)
	return command
}

// run wants exit status 0, and gives the standard output.
func (s *site) run(args ...string) []byte {
	s.t.Helper()
	return s.exits(0, args...)
}

func (s *site) exits(status int, args ...string) []byte {
	s.t.Helper()
	var errors bytes.Buffer
	command := s.command(args...)
	command.Stderr = &errors
	output, err := command.Output()
	if command.ProcessState.ExitCode() != status {
		s.t.Errorf("%s: %v, want exit status %d\n%s%s", args, err, status, output, &errors)
	}
	return output
}
