// Package simulate serves the simulators over HTTP: one at a time for a
// rehearsal, or both with a configuration for the demo.
package simulate

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/pstsim"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
)

const sampleSeed = 1

// Server is a simulator that is served until Close, and its login.
type Server struct {
	URL      string `json:"url"`
	Username string `json:"username"`
	Password string `json:"password"`
	Close    func() `json:"-"`
}

// Source serves Exchange4Linux. Without stores it has the sample company.
func Source(address string, options swapsim.Options) (Server, error) {
	options.Username, options.Password = "manager", "manager"
	if options.Stores == nil {
		options.Stores, _ = company.Demo(sampleSeed)
	}
	url, stop, err := serve(address, swapsim.New(options))
	return Server{url + swapsim.WSDLPath, options.Username, options.Password, stop}, err
}

// Zimbra serves an empty Zimbra. Without accounts it has those of the sample company.
func Zimbra(address string, options zimbrasim.Options) (Server, error) {
	if options.Accounts == nil {
		_, rows := company.Demo(sampleSeed)
		options.Accounts = accountsOf(rows)
	}
	zimbra := zimbrasim.New(options)
	url, stop, err := serve(address, zimbra)
	if err != nil {
		zimbra.Close()
		return Server{}, err
	}
	return Server{url, zimbrasim.AdminName, zimbrasim.AdminPassword, func() {
		stop()
		zimbra.Close()
	}}, nil
}

func accountsOf(rows []company.Mailbox) (accounts []string) {
	for _, row := range rows {
		if row.Into == "" {
			accounts = append(accounts, row.Target)
		}
	}
	return accounts
}

func serve(address string, handler http.Handler) (url string, stop func(), err error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	return "http://" + listener.Addr().String(), func() { _ = server.Close() }, nil
}

// WriteText says where the server is.
func (s Server) WriteText(w io.Writer) {
	fmt.Fprintf(w, "Serving %s for %s with the password %s. Stop with Ctrl-C.\n", s.URL, s.Username, s.Password)
}

const demoConfig = `source:
  wsdl: %s
  username: %s
  password: %s
  timezone: %s
target:
  url: %s
  username: %s
  password: %s
mailboxes: users.csv
state: .
`

const archiveFile = "anna-archive.pst"

// withArchives makes Edgar a leaver, and gives Anna his mailbox and her file.
func withArchives(rows []company.Mailbox) []company.Mailbox {
	for i, row := range rows {
		if row.Source == company.Edgar.User {
			rows[i].Target, rows[i].Into = company.Anna.Address, "Former staff/Edgar"
		}
	}
	return append(rows, company.Mailbox{Source: archiveFile, Target: company.Anna.Address, Into: "Old mail"})
}

// Demo serves the sample company and an empty Zimbra while use runs. It writes
// what an administrator would into a new temporary folder.
func Demo(use func(configPath string) error) error {
	const anyPort = "127.0.0.1:0"
	stores, rows := company.Demo(sampleSeed)
	rows = withArchives(rows)
	source, err := Source(anyPort, swapsim.Options{Stores: stores})
	if err != nil {
		return err
	}
	defer source.Close()
	zimbra, err := Zimbra(anyPort, zimbrasim.Options{Accounts: accountsOf(rows)})
	if err != nil {
		return err
	}
	defer zimbra.Close()
	dir, err := os.MkdirTemp("", "e4l2zimbra-demo-")
	if err != nil {
		return err
	}
	table := [][]string{{"source", "target", "into", "name", "aliases"}}
	for _, row := range rows {
		table = append(table, []string{row.Source, row.Target, row.Into, row.Name, strings.Join(row.Aliases, ";")})
	}
	var list bytes.Buffer
	settings := fmt.Appendf(nil, demoConfig, source.URL, source.Username, source.Password, company.Zone, zimbra.URL, zimbra.Username, zimbra.Password)
	path := filepath.Join(dir, "config.yaml")
	_, err = pstsim.FromStore(company.Archive(sampleSeed)).Write(filepath.Join(dir, archiveFile))
	err = cmp.Or(err,
		csv.NewWriter(&list).WriteAll(table),
		os.WriteFile(filepath.Join(dir, "users.csv"), list.Bytes(), 0o600),
		os.WriteFile(path, settings, 0o600),
	)
	if err != nil {
		return err
	}
	return use(path)
}
