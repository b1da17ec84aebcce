package main

import (
	"context"

	"github.com/spf13/cobra"

	"e4l2zimbra/internal/command/export"
	"e4l2zimbra/internal/engine/pipeline"
)

func newExportCommand(a *app) *cobra.Command {
	var dir string
	return &cobra.Command{
		Use:   "export DIR",
		Short: "Save every item as a file; needs no Zimbra",
		Long: `Save every item as DIR/<store>/<folder path>/<object id>.eml, .vcf or .ics,
and beside it a .json with every source property.`,
		Example: "  e4l2zimbra export /backup/exchange4linux",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return usageError("export needs one DIR to save into")
			}
			dir = args[0]
			return nil
		},
		RunE: a.withSetup(func(ctx context.Context, setup pipeline.Setup) error {
			return a.finishReport(export.Run(ctx, setup, dir))
		}),
	}
}
