package simulate

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
)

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

// Demo serves the sample company and an empty Zimbra while use runs. It writes
// what an administrator would into a new temporary folder.
func Demo(use func(configPath string) error) error {
	const anyPort = "127.0.0.1:0"
	stores, rows := company.Demo(sampleSeed)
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
	table := [][]string{{"source", "target", "name", "aliases"}}
	for _, row := range rows {
		table = append(table, []string{row.Source, row.Target, row.Name, strings.Join(row.Aliases, ";")})
	}
	var list bytes.Buffer
	settings := fmt.Appendf(nil, demoConfig, source.URL, source.Username, source.Password, company.Zone, zimbra.URL, zimbra.Username, zimbra.Password)
	path := filepath.Join(dir, "config.yaml")
	err = cmp.Or(
		csv.NewWriter(&list).WriteAll(table),
		os.WriteFile(filepath.Join(dir, "users.csv"), list.Bytes(), 0o600),
		os.WriteFile(path, settings, 0o600),
	)
	if err != nil {
		return err
	}
	return use(path)
}
