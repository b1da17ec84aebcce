package main

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"e4l2zimbra/internal/command/migrate"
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

func newDemoCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Migrate a sample company between two simulators",
		Long: `Start both simulators on this machine, migrate a sample company from one to
the other over HTTP, and write the report into a new temporary folder.`,
		Example: "  e4l2zimbra demo",
		Args:    cobra.NoArgs,
		RunE: a.action(func(command *cobra.Command, _ []string) error {
			stores, rows := company.Demo(sampleSeed)
			sourceURL, stopSource, err := serve("127.0.0.1:0",
				swapsim.New(swapsim.Options{Stores: stores, Username: sampleManager, Password: samplePassword}))
			if err != nil {
				return err
			}
			defer stopSource()
			zimbra := zimbrasim.New(zimbrasim.Options{Accounts: accountsOf(rows)})
			defer zimbra.Close()
			targetURL, stopTarget, err := serve("127.0.0.1:0", zimbra)
			if err != nil {
				return err
			}
			defer stopTarget()

			if a.configPath, err = writeDemoFiles(sourceURL, targetURL, rows); err != nil {
				return err
			}
			setup, err := a.setup()
			if err != nil {
				return err
			}
			fmt.Fprintf(a.stderr, "Migrating a sample company of %d mailboxes between two simulators.\n", len(rows))
			return a.conclude(migrate.Deliver(command.Context(), setup, migrate.Options{}))
		}),
	}
}

// writeDemoFiles writes what an administrator would, and gives the configuration's path.
func writeDemoFiles(sourceURL, targetURL string, rows []company.Mailbox) (string, error) {
	dir, err := os.MkdirTemp("", "e4l2zimbra-demo-")
	if err != nil {
		return "", err
	}
	table := [][]string{{"source", "target", "name", "aliases"}}
	for _, row := range rows {
		table = append(table, []string{row.Source, row.Target, row.Name, strings.Join(row.Aliases, ";")})
	}
	var list bytes.Buffer
	settings := fmt.Appendf(nil, demoConfig, sourceURL+swapsim.WSDLPath, sampleManager, samplePassword, company.Zone,
		targetURL, zimbrasim.AdminName, zimbrasim.AdminPassword)
	path := filepath.Join(dir, "config.yaml")
	return path, cmp.Or(
		csv.NewWriter(&list).WriteAll(table),
		os.WriteFile(filepath.Join(dir, "users.csv"), list.Bytes(), 0o600),
		os.WriteFile(path, settings, 0o600),
	)
}
