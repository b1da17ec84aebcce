package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/report"
)

func newStatusCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "status",
		Short:   "Show progress and failures per mailbox, also during a run",
		Example: "  watch e4l2zimbra status",
		Args:    cobra.NoArgs,
		RunE: a.action(func(*cobra.Command, []string) error {
			dir, err := config.StateDir(a.configPath)
			if err != nil {
				return err
			}
			status, err := report.ReadStatus(dir)
			if err != nil {
				return err
			}
			if len(a.only) > 0 {
				status.Mailboxes = slices.DeleteFunc(status.Mailboxes, func(mailbox report.MailboxStatus) bool {
					return !slices.ContainsFunc(a.only, func(name string) bool {
						return strings.EqualFold(name, mailbox.Source) || strings.EqualFold(name, mailbox.Target)
					})
				})
			}
			return a.print(status, status.WriteText)
		}),
	}
}
