package main

import (
	"github.com/spf13/cobra"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/report"
)

func newStatusCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "status",
		Short:   "Show progress and failures per mailbox, also during a run",
		Example: "  watch e4l2zimbra status",
		Args:    onlyFlags,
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
				if err := status.Keep(a.only); err != nil {
					return usageError(err.Error())
				}
			}
			return a.print(status, status.WriteText)
		}),
	}
}
