package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

// knownCommand refuses a word that names no subcommand. Cobra's own message has
// line breaks, which errors never print.
func knownCommand(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if meant := command.SuggestionsFor(args[0]); len(meant) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %s?", args[0], meant[0])
	}
	return fmt.Errorf("unknown command %q", args[0])
}

// onlyFlags is for commands that work on mailboxes, where a stray word is most likely one.
func onlyFlags(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	return fmt.Errorf("%s takes no argument %q; name each mailbox with a --mailbox of its own", command.Name(), args[0])
}
