package main

import (
	"context"

	"github.com/spf13/cobra"

	"e4l2zimbra/internal/command/check"
	"e4l2zimbra/internal/command/inspect"
	"e4l2zimbra/internal/engine/pipeline"
)

func newInspectCommand(a *app) *cobra.Command {
	var capture, store, object string
	command := &cobra.Command{
		Use:   "inspect STORE [OBJECT]",
		Short: "Show a store's folders, or one object's raw keys; needs no Zimbra",
		Long: `Show a store's folders and where they go, or one object's raw keys and what
they map to. The store, which may be a .pst or .ost file, need not be in the
mailbox list.

With --capture, save the WSDL and sample exchanges with the server for a bug
report, with all content masked. Without a STORE it samples the first mailboxes.`,
		Example: `  e4l2zimbra inspect anna
  e4l2zimbra inspect anna SEID::InboxFolder
  e4l2zimbra inspect PUB::
  e4l2zimbra inspect pst/anna-2004.pst
  e4l2zimbra inspect --capture capture.txt`,
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: a.completeMailboxes,
		PreRunE: func(_ *cobra.Command, args []string) error {
			args = append(args, "", "")
			store, object = args[0], args[1]
			if store == "" && (capture == "" || object != "") {
				return usageError("inspect needs a STORE, or --capture FILE")
			}
			return nil
		},
		RunE: a.withSetup(func(ctx context.Context, setup pipeline.Setup) error {
			if capture == "" {
				return a.inspect(ctx, setup, store, object)
			}
			saved, err := inspect.Capture(ctx, inspect.CaptureOptions{
				Options: check.Options{Config: setup.Config, Only: setup.Only, Say: setup.Say},
				Path:    capture, Version: setup.Version, Store: store, Object: object,
			})
			if saved == nil {
				return err
			}
			return a.finish(saved, saved.WriteText, true, err)
		}),
	}
	command.Flags().StringVar(&capture, "capture", "", "save masked sample exchanges to `FILE`")
	return command
}

func (a *app) inspect(ctx context.Context, setup pipeline.Setup, name, id string) error {
	store, err := inspect.Open(ctx, setup.Config, name, setup.Say)
	if err != nil {
		return err
	}
	if id == "" {
		tree, err := store.Tree(ctx)
		if err != nil {
			return err
		}
		return a.print(tree, tree.WriteText)
	}
	object, err := store.Object(ctx, id)
	if err != nil {
		return err
	}
	return a.finish(object, object.WriteText, object.Clean(), nil)
}
