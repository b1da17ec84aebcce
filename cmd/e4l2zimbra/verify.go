package main

import (
	"context"

	"github.com/spf13/cobra"

	"e4l2zimbra/internal/command/verify"
	"e4l2zimbra/internal/engine/pipeline"
)

func newVerifyCommand(a *app) *cobra.Command {
	var options verify.Options
	command := &cobra.Command{
		Use:   "verify",
		Short: "Prove that every item is in Zimbra, and write the sign-off page",
		Long: `List the source afresh and read Zimbra back: is each item there once, in the
right folder and with its date, and is each folder shared as it should be?
Neither server is changed.

The sign-off page is verify.html in the state folder. A store, folder, item or
share that should be in Zimbra and is not gives exit status 3, as does any other
difference and any item that cannot be read. --accept signs off with one kind of
these, by the code that is printed with it; the verdict names the exception.`,
		Example: `  e4l2zimbra verify
  e4l2zimbra verify --deep --mailbox anna
  e4l2zimbra verify --deep --accept removed-in-zimbra`,
		Args: cobra.MatchAll(onlyFlags, func(*cobra.Command, []string) error { return options.Check() }),
		RunE: a.withSetup(func(ctx context.Context, setup pipeline.Setup) error {
			result, err := verify.Run(ctx, setup, options)
			if result == nil {
				return err
			}
			return a.finish(result, result.WriteSummary, result.Clean, err)
		}),
	}
	command.Flags().BoolVar(&options.Deep, "deep", false, "also compare bodies, attachments, contact fields, series, attendees, reminders, flags and tags; reads everything from both servers")
	command.Flags().StringSliceVar(&options.Accept, "accept", nil, "sign off with the differences of this `CODE` as exceptions (repeatable)")
	_ = command.RegisterFlagCompletionFunc("accept", cobra.FixedCompletions(verify.AcceptableCodes(), cobra.ShellCompDirectiveNoFileComp))
	return command
}
