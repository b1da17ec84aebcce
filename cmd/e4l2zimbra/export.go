package main

import (
	"github.com/spf13/cobra"

	"e4l2zimbra/internal/command/export"
)

func newExportCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "export DIR",
		Short: "Save every item as a file; needs no Zimbra",
		Long: `Save every item as DIR/<store>/<folder path>/<object id>.eml, .vcf or .ics,
and beside it a .json with every source property.`,
		Example: "  e4l2zimbra export /backup/exchange4linux",
		RunE: a.action(func(command *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return usageError("export needs one DIR to save into")
			}
			setup, err := a.setup()
			if err != nil {
				return err
			}
			return a.conclude(export.Run(command.Context(), setup, args[0]))
		}),
	}
}
