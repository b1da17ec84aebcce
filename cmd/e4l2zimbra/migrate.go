package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/engine/pipeline"
)

func newMigrateCommand(a *app) *cobra.Command {
	var (
		dryRun, rechecks bool
		recheckSince     string
		options          migrate.Options
	)
	command := &cobra.Command{
		Use:   "migrate",
		Short: "Copy the mailboxes; also resumes, and brings later changes",
		Long: `Copy the mailboxes into Zimbra.

The first pass, a resumed one and a later one are the same command. It can be
stopped or killed at any time. It never overwrites what a user has changed in
Zimbra, and never brings back what a user has deleted there.`,
		Example: `  e4l2zimbra migrate --dry-run
  e4l2zimbra migrate --mailbox anna --mailbox bernd
  e4l2zimbra migrate --recheck-since 2026-12-01`,
		Args: onlyFlags,
		PreRunE: func(command *cobra.Command, _ []string) error {
			rechecks = command.Flags().Changed("recheck-since")
			if dryRun && (rechecks || options.ResendDifferent || options.ResendRemoved || options.SourceMoved || options.AcceptDeletions || options.TrustListings) {
				return usageError("--dry-run shows a first pass, so it cannot go with a flag of later passes, such as --recheck-since or --resend-removed")
			}
			return nil
		},
		RunE: a.withSetup(func(ctx context.Context, setup pipeline.Setup) (err error) {
			if dryRun {
				return a.finishReport(migrate.DryRun(ctx, setup))
			}
			if rechecks {
				options.RecheckSince, err = setup.Config.Source.ParseTime(recheckSince)
				if err != nil {
					return usageError("--recheck-since: " + err.Error())
				}
				if options.RecheckSince.After(time.Now()) {
					return usageError("--recheck-since: the date lies in the future, so the flags of no mail would be followed")
				}
			}
			return a.finishReport(migrate.Deliver(ctx, setup, options))
		}),
	}
	flags := command.Flags()
	flags.BoolVar(&dryRun, "dry-run", false, "fetch and map everything, and only write the report; needs no Zimbra")
	flags.BoolVar(&options.ResendDifferent, "resend-different", false, "compare delivered mail with the source, and replace what differs")
	flags.StringVar(&recheckSince, "recheck-since", "", "follow flags and categories only on mail received from `DATE` on")
	flags.BoolVar(&options.ResendRemoved, "resend-removed", false, "deliver again what has since been deleted in Zimbra")
	flags.BoolVar(&options.AcceptDeletions, "accept-deletions", false, "follow deletions at the source, however much of a mailbox they are")
	flags.BoolVar(&options.TrustListings, "trust-listings", false, "take what the source no longer lists for deleted, even if it does not say so")
	flags.BoolVar(&options.SourceMoved, "source-moved", false, "accept that the same source server has a new address")
	return command
}
