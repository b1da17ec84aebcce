package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set when a release is built.
var version string

func versionText() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

func newRootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "e4l2zimbra",
		Short: "Move every mailbox of an Exchange4Linux server into Zimbra",
		Long: `Move every mailbox of an Exchange4Linux server into Zimbra.

Outlook's .pst files can be sources too. A source is only read, each item
arrives exactly once, and nobody is mailed.

Exit status: 0 all done, 1 could not run, 2 wrong usage or configuration,
3 finished but some items failed or differ, 130 interrupted and safe to resume.`,
		Example: `  e4l2zimbra demo                      try it on a sample company
  e4l2zimbra check                     is everything ready?
  e4l2zimbra migrate --dry-run         what will change?
  e4l2zimbra migrate --mailbox anna    one user first
  e4l2zimbra migrate                   everyone; again to resume, and for the last pass
  e4l2zimbra verify                    is it all there?`,
		Args:                       knownCommand,
		RunE:                       func(command *cobra.Command, _ []string) error { return command.Help() },
		PersistentPreRun:           func(*cobra.Command, []string) { a.started = true },
		SuggestionsMinimumDistance: 2,
		Version:                    versionText(),
		SilenceErrors:              true,
		SilenceUsage:               true,
	}
	// Otherwise the word after --help is taken for its value.
	root.InitDefaultHelpFlag()
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	flags := root.PersistentFlags()
	flags.StringVar(&a.configPath, "config", "config.yaml", "read the configuration from `FILE`")
	flags.StringArrayVar(&a.only, "mailbox", nil, "work on this `STORE` or file only (repeatable)")
	flags.BoolVar(&a.json, "json", false, "print the result as one JSON object")
	cobra.CheckErr(root.MarkPersistentFlagFilename("config", "yaml", "yml"))
	cobra.CheckErr(root.RegisterFlagCompletionFunc("mailbox", a.completeMailboxes))
	root.AddCommand(
		newDemoCommand(a),
		newCheckCommand(a),
		newInspectCommand(a),
		newMigrateCommand(a),
		newExportCommand(a),
		newStatusCommand(a),
		newVerifyCommand(a),
		newUndoCommand(a),
		newSimulateCommand(a),
	)
	return root
}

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
