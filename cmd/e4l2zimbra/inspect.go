package main

import (
	"context"

	"github.com/spf13/cobra"

	"e4l2zimbra/internal/command/check"
	"e4l2zimbra/internal/command/inspect"
	"e4l2zimbra/internal/config"
)

func newInspectCommand(a *app) *cobra.Command {
	var capture string
	command := &cobra.Command{
		Use:   "inspect STORE [OBJECT]",
		Short: "Show a store's folders, or one object's raw keys; needs no Zimbra",
		Long: `Show a store's folders and where they go, or one object's raw keys and what
they map to. The store need not be in the mailbox list.

With --capture, save the WSDL and sample exchanges of every operation for a bug
report, with all content masked. Without a STORE it samples the first mailboxes.`,
		Example: `  e4l2zimbra inspect anna
  e4l2zimbra inspect anna SEID::InboxFolder
  e4l2zimbra inspect PUB::
  e4l2zimbra inspect --capture capture.txt`,
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: a.completeMailboxes,
		RunE: a.action(func(command *cobra.Command, args []string) error {
			args = append(args, "", "")
			store, object := args[0], args[1]
			if store == "" && (capture == "" || object != "") {
				return usageError("inspect needs a STORE, or --capture FILE")
			}
			setup, err := a.setup()
			if err != nil {
				return err
			}
			if capture == "" {
				return a.inspect(command.Context(), setup.Config, store, object)
			}
			saved, err := inspect.Capture(command.Context(), inspect.CaptureOptions{
				Options: check.Options{Config: setup.Config, Only: a.only, Say: a.sayWaiting},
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

func (a *app) inspect(ctx context.Context, cfg *config.Config, name, id string) error {
	store, err := inspect.Open(ctx, cfg, name, a.sayWaiting)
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
