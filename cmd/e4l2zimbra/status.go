package main

import (
	"github.com/spf13/cobra"

	"e4l2zimbra/internal/command/status"
	"e4l2zimbra/internal/config"
)

func newStatusCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "status",
		Short:   "Show progress and failures per mailbox, also during a run",
		Example: "  watch e4l2zimbra status",
		Args:    onlyFlags,
		RunE: func(*cobra.Command, []string) error {
			cfg, err := config.LoadUnchecked(a.configPath)
			if err != nil {
				return err
			}
			result, err := status.Run(cfg, a.only)
			if err != nil {
				return err
			}
			return a.print(result, result.WriteText)
		},
	}
}
