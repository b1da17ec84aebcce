package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/command/simulate"
	"e4l2zimbra/internal/engine/pipeline"
)

func newDemoCommand(a *app) *cobra.Command {
	migrateAll := a.withSetup(func(ctx context.Context, setup pipeline.Setup) error {
		fmt.Fprintf(a.stderr, "Migrating a sample company of %d mailboxes between two simulators.\n", len(setup.Config.Mailboxes))
		return a.finishReport(migrate.Deliver(ctx, setup, migrate.Options{}))
	})
	return &cobra.Command{
		Use:   "demo",
		Short: "Migrate a sample company between two simulators",
		Long: `Start both simulators on this machine, migrate a sample company from one to
the other over HTTP, and write the report into a new temporary folder.`,
		Example: "  e4l2zimbra demo",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, args []string) error {
			return simulate.Demo(func(configPath string) error {
				a.configPath = configPath
				return migrateAll(command, args)
			})
		},
	}
}
