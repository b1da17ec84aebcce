package main

import (
	"encoding/pem"
	"errors"
	"flag"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/pstsim"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
)

type worldKey struct{}

// world is one script's two servers.
type world struct {
	*testscript.TestScript
	source        *swapsim.Server
	zimbra        atomic.Pointer[zimbrasim.Server]
	zimbraOptions zimbrasim.Options
	builder       *company.Builder
	gate          *gate
	background    *exec.Cmd
	typed         string
	written       map[string]*pstsim.Result // the latest file of each store
}

// defaultFiles are written where a script has none of its own. The URLs come from the environment.
var defaultFiles = map[string]string{
	"config.yaml": `source: {username: manager, password: manager-secret, timezone: Europe/Berlin}
target: {username: admin@example.org, password: admin, settle_time: 1s}
mailboxes: users.csv
state: state
`,
	"users.csv": "source,target\nanna,anna@example.org\nbernd,bernd@example.org\n",
}

// servers [FLAGS] serves the stores anna, with 20 items of all kinds, and bernd, with 10,
// and an empty Zimbra. A user's passwords are NAME-old-secret and NAME-new-secret.
func startServers(w *world, args []string) {
	flags := flag.NewFlagSet("servers", flag.ContinueOnError)
	secure := flags.Bool("tls", false, "serve HTTPS, and write the certificate to ca.pem")
	accounts := flags.String("accounts", "anna,bernd", "the users that Zimbra has")
	source := swapsim.Options{Username: "manager", Password: "manager-secret"}
	flags.BoolVar(&source.ManagerRestricted, "restricted", false, "the manager may not read others' stores")
	flags.StringVar(&w.zimbraOptions.PreauthKey, "preauth", "", "Zimbra's preauth key")
	flags.Int64Var(&w.zimbraOptions.UploadLimit, "upload-limit", 0, "zimbraFileUploadMaxSize")
	w.Check(flags.Parse(args))

	source.Stores = []*swapsim.Store{company.MixedFor(company.Anna, 1, 20), company.MixedFor(company.Bernd, 2, 10)}
	for _, store := range source.Stores {
		store.Password = store.Name + "-old-secret"
	}
	for name := range strings.SplitSeq(*accounts, ",") {
		w.zimbraOptions.Users = append(w.zimbraOptions.Users, zimbrasim.Account{Address: addressOf(name), Password: name + "-new-secret"})
	}
	w.written = map[string]*pstsim.Result{}
	w.source = swapsim.New(source)
	w.builder = company.NewBuilder(3, company.Anna)
	w.installZimbra()
	w.Setenv("E4L2ZIMBRA_SOURCE_WSDL", w.listen("SOURCE_PORT", w.source, *secure)+swapsim.WSDLPath)
	w.Setenv("E4L2ZIMBRA_TARGET_URL", w.listen("TARGET_PORT", http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		w.zimbra.Load().ServeHTTP(out, in)
	}), *secure))
	for name, text := range defaultFiles {
		if _, err := os.Stat(w.MkAbs(name)); errors.Is(err, fs.ErrNotExist) {
			w.Check(os.WriteFile(w.MkAbs(name), []byte(text), 0o600))
		}
	}
}

func addressOf(user string) string { return user + "@example.org" }

// installZimbra puts a new, empty server behind the target's URL.
func (w *world) installZimbra() {
	server := zimbrasim.New(w.zimbraOptions)
	w.zimbra.Store(server)
	w.Defer(server.Close)
}

func (w *world) listen(portVariable string, handler http.Handler, secure bool) (url string) {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	if secure {
		server.StartTLS()
		certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
		w.Check(os.WriteFile(w.MkAbs("ca.pem"), certificate, 0o600))
	} else {
		server.Start()
	}
	w.Defer(server.Close)
	w.Setenv(portVariable, strconv.Itoa(server.Listener.Addr().(*net.TCPAddr).Port))
	return server.URL
}

// zmprov -f FILE does what the file says, by setting Zimbra up anew.
func zmprov(w *world, args []string) {
	for line := range strings.Lines(w.ReadFile(args[1])) {
		switch words := strings.Fields(line); {
		case len(words) == 0 || strings.HasPrefix(line, "#"):
		case words[0] == "createAccount":
			w.zimbraOptions.Users = append(w.zimbraOptions.Users, zimbrasim.Account{Address: strings.Trim(words[1], `'"`)})
		case len(words) == 3 && words[0] == "modifyConfig" && words[1] == "zimbraFileUploadMaxSize":
			limit, err := strconv.ParseInt(words[2], 10, 64)
			w.Check(err)
			w.zimbraOptions.UploadLimit = limit
		default:
			w.Fatalf("unknown command %q", line)
		}
	}
	w.installZimbra()
}

// gate holds calls to a server back, so that a script can act in the middle of a run.
type gate struct {
	reached, opened chan struct{}
	reach, open     func()
}

func (w *world) newGate() *gate {
	g := &gate{reached: make(chan struct{}), opened: make(chan struct{})}
	g.reach, g.open = sync.OnceFunc(func() { close(g.reached) }), sync.OnceFunc(func() { close(g.opened) })
	w.Defer(g.open)
	w.gate = g
	return g
}

func (g *gate) pass() {
	g.reach()
	<-g.opened
}

func awaitHeld(w *world, _ []string) {
	select {
	case <-w.gate.reached:
	case <-time.After(patience):
		w.Fatalf("no call is held")
	}
}

func release(w *world, _ []string) { w.gate.open() }
