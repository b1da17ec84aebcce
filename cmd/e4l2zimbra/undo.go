package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"e4l2zimbra/internal/command/undo"
)

func newUndoCommand(a *app) *cobra.Command {
	var all, yes bool
	command := &cobra.Command{
		Use:   "undo",
		Short: "Remove from Zimbra what the migration created, and nothing else",
		Long: `Remove from Zimbra the items, grants and mountpoints that the migration created,
and its folders and tags once they are empty. It shows the counts and asks first.

What a user has edited, moved or tagged since is kept and reported. It can be
stopped at any time and run again, and a migration after it starts clean.`,
		Example: `  e4l2zimbra undo --mailbox anna
  e4l2zimbra undo --all --yes`,
		Args: onlyFlags,
		RunE: a.action(func(command *cobra.Command, _ []string) error {
			if all == (len(a.only) > 0) {
				return usageError("undo needs either --mailbox STORE or --all")
			}
			setup, err := a.setup()
			if err != nil {
				return err
			}
			result, err := undo.Run(command.Context(), setup, func(plan *undo.Result) bool { return yes || a.confirm(command.Context(), plan) })
			if errors.Is(err, undo.ErrDeclined) {
				return usageError(err.Error() + "; answer yes, or pass --yes")
			}
			if result == nil {
				return err
			}
			return a.finish(result, result.WriteSummary, result.Clean, err)
		}),
	}
	command.Flags().BoolVar(&all, "all", false, "undo every mailbox of the list")
	command.Flags().BoolVar(&yes, "yes", false, "do not ask")
	return command
}

// confirm shows the plan, and takes nothing but "yes" for an answer.
func (a *app) confirm(ctx context.Context, plan *undo.Result) bool {
	out := a.stdout
	if a.json {
		out = a.stderr
	}
	plan.WritePlan(out)
	fmt.Fprint(out, "\nType yes to go ahead: ")
	defer fmt.Fprintln(out)
	answer := make(chan string, 1)
	go func() {
		lines := bufio.NewScanner(a.stdin)
		lines.Scan()
		answer <- lines.Text()
	}()
	select {
	case text := <-answer:
		return strings.EqualFold(strings.TrimSpace(text), "yes")
	case <-ctx.Done():
		return false
	}
}
