package main

import (
	"github.com/spf13/cobra"

	"e4l2zimbra/internal/verify"
)

func newVerifyCommand(a *app) *cobra.Command {
	var options verify.Options
	command := &cobra.Command{
		Use:   "verify",
		Short: "Prove that every item is in Zimbra, and write the sign-off page",
		Long: `List the source afresh and read Zimbra back: is each item there once, in the
right folder and with its date? Neither server is changed.

The sign-off page is verify.html in the state folder. Any difference, and any
item that cannot be read, gives exit status 3.`,
		Example: `  e4l2zimbra verify
  e4l2zimbra verify --deep --mailbox anna`,
		Args: onlyFlags,
		RunE: a.action(func(command *cobra.Command, _ []string) error {
			setup, err := a.setup()
			if err != nil {
				return err
			}
			result, err := verify.Run(command.Context(), setup, options)
			if result == nil {
				return err
			}
			return a.finish(result, result.WriteSummary, result.Clean, err)
		}),
	}
	command.Flags().BoolVar(&options.Deep, "deep", false, "also compare bodies, attachments, contact fields and series; reads everything from both servers")
	return command
}
