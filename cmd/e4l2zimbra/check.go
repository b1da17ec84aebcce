package main

import (
	"context"

	"github.com/spf13/cobra"

	"e4l2zimbra/internal/command/check"
	"e4l2zimbra/internal/engine/pipeline"
)

func newCheckCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Probe the sources, Zimbra and the mailbox list; changes nothing",
		Long: `Probe each operation of both servers, open each file, and name what needs mending.

It finds users that are neither listed nor excluded, and missing accounts. After
a dry run it also finds quotas and limits that are too small. The commands that
mend Zimbra go to a file for zmprov -f in the state folder.

Exit status: 0 ready, 3 something needs mending, 2 wrong configuration.`,
		Example: `  e4l2zimbra check
  e4l2zimbra check --mailbox anna`,
		Args: onlyFlags,
		RunE: a.withSetup(func(ctx context.Context, setup pipeline.Setup) error {
			result, err := check.Run(ctx, check.Options{Config: setup.Config, Only: setup.Only, Say: setup.Say})
			if result == nil {
				return err
			}
			return a.finish(result, result.WriteText, result.Ready, err)
		}),
	}
}
