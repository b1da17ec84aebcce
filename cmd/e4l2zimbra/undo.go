package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"e4l2zimbra/internal/command/undo"
	"e4l2zimbra/internal/console"
	"e4l2zimbra/internal/engine/pipeline"
)

func newUndoCommand(a *app) *cobra.Command {
	var all, yes bool
	command := &cobra.Command{
		Use:   "undo",
		Short: "Remove from Zimbra what the migration created, and nothing else",
		Long: `Remove from Zimbra the items, grants and mountpoints that the migration created,
and its folders and tags once they are empty. It shows the counts and asks first.

What a user has edited, moved or tagged since is kept and reported. It can be
stopped at any time and run again, and a migration after it starts clean.`,
		Example: `  e4l2zimbra undo --mailbox anna
  e4l2zimbra undo --all --yes`,
		Args: onlyFlags,
		PreRunE: func(*cobra.Command, []string) error {
			if all == (len(a.only) > 0) {
				return usageError("undo needs either --mailbox STORE or --all")
			}
			return nil
		},
		RunE: a.withSetup(func(ctx context.Context, setup pipeline.Setup) error {
			result, err := undo.Run(ctx, setup, func(plan *undo.Result) bool { return yes || a.confirm(ctx, plan) })
			if errors.Is(err, undo.ErrDeclined) {
				return usageError(err.Error() + "; answer yes, or pass --yes")
			}
			if result == nil {
				return err
			}
			return a.finish(result, result.WriteSummary, result.Clean, err)
		}),
	}
	command.Flags().BoolVar(&all, "all", false, "undo every mailbox of the list")
	command.Flags().BoolVar(&yes, "yes", false, "do not ask")
	return command
}

// confirm shows the plan, and asks.
func (a *app) confirm(ctx context.Context, plan *undo.Result) bool {
	out := a.stdout
	if a.json {
		out = a.stderr
	}
	plan.WritePlan(out)
	return console.Confirm(ctx, a.stdin, out)
}
