package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/command/simulate"
	"e4l2zimbra/internal/engine/pipeline"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
)

func newSimulateCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "simulate",
		Short: "Serve a simulated Exchange4Linux or Zimbra, for rehearsals",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return usageError("simulate needs swap or zimbra") },
	}
	command.AddCommand(newSimulateSwapCommand(a), newSimulateZimbraCommand(a))
	return command
}

func newSimulateSwapCommand(a *app) *cobra.Command {
	var listen, bags, formName string
	var options swapsim.Options
	var formNames []string
	forms := append(swapsim.Forms(), swapsim.Dialects()...)
	for _, form := range forms {
		formNames = append(formNames, form.Name)
	}
	command := &cobra.Command{
		Use:     "swap",
		Short:   "Serve a sample company, or a folder of property bags, over SWAP",
		Example: "  e4l2zimbra simulate swap --listen 127.0.0.1:8080",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			form := slices.Index(formNames, formName)
			if form < 0 {
				return usageError("--form is one of " + strings.Join(formNames, ", "))
			}
			options.Form = forms[form]
			if bags != "" {
				options.Stores, err = swapsim.FromBags(bags)
			}
			if err != nil {
				return err
			}
			return a.serve(command, func() (simulate.Server, error) { return simulate.Source(listen, options) })
		},
	}
	flags := command.Flags()
	flags.StringVar(&listen, "listen", "127.0.0.1:8080", "listen on `ADDR`")
	flags.StringVar(&bags, "bags", "", "serve the property bags in `DIR` as the store anna")
	flags.StringVar(&formName, "form", formNames[0], "answer in this wire `FORM`: "+strings.Join(formNames, ", "))
	flags.DurationVar(&options.Latency, "latency", 0, "add this delay to every call")
	return command
}

func newSimulateZimbraCommand(a *app) *cobra.Command {
	var listen string
	var options zimbrasim.Options
	command := &cobra.Command{
		Use:     "zimbra",
		Short:   "Serve an empty Zimbra, with its default limits and its traps",
		Example: "  e4l2zimbra simulate zimbra --listen 127.0.0.1:7071 --account anna@example.org",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.serve(command, func() (simulate.Server, error) { return simulate.Zimbra(listen, options) })
		},
	}
	flags := command.Flags()
	flags.StringVar(&listen, "listen", "127.0.0.1:7071", "listen on `ADDR`")
	flags.StringArrayVar(&options.Accounts, "account", nil, "have an account with this `ADDRESS` (repeatable; default: those of the sample company)")
	flags.Int64Var(&options.UploadLimit, "upload-limit", 0, "set zimbraFileUploadMaxSize to `BYTES` (default 10485760)")
	flags.DurationVar(&options.Latency, "latency", 0, "add this delay to every request")
	return command
}

// serve goes on until it is interrupted, which is its normal end.
func (a *app) serve(command *cobra.Command, start func() (simulate.Server, error)) error {
	server, err := start()
	if err != nil {
		return err
	}
	defer server.Close()
	err = a.print(server, server.WriteText)
	<-command.Context().Done()
	return err
}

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
