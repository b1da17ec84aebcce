package main

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/console"
	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/engine/pipeline"
	"e4l2zimbra/internal/report"
)

// app is what all commands share.
type app struct {
	args           []string
	stdin          io.Reader
	stdout, stderr io.Writer

	configPath string
	only       []string
	json       bool

	started bool // the flags and arguments were accepted
	printed bool // standard output has a result
}

// withSetup makes a RunE that reads the configuration, and keeps the log while run works.
func (a *app) withSetup(run func(context.Context, pipeline.Setup) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, _ []string) error {
		cfg, err := config.Load(a.configPath)
		if err != nil {
			return err
		}
		stopLog, err := report.StartLog(cfg.State, strings.Join(a.args, " "), versionText())
		if err != nil {
			return err
		}
		for _, path := range cfg.Exposed {
			slog.Warn("others can read a file with passwords", "file", path)
			human.Linef(a.stderr, "Warning: %s holds passwords, and other users can read it. Run chmod 600 on it.", path)
		}
		err = run(command.Context(), pipeline.Setup{
			Config: cfg, Only: a.only, Version: versionText(),
			Say:   func(line string) { human.Linef(a.stderr, "%s", line) },
			Watch: func(progress func() report.Progress) func() { return console.Show(a.stderr, progress) },
		})
		stopLog(err)
		return err
	}
}

// print writes a command's result: the value with --json, and else the text.
func (a *app) print(value any, text func(io.Writer)) error {
	a.printed = true
	if !a.json {
		text(a.stdout)
		return nil
	}
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// finish prints the result of a command that may also have failed, and gives its error.
func (a *app) finish(value any, text func(io.Writer), clean bool, err error) error {
	err = cmp.Or(err, a.print(value, text))
	if err == nil && !clean {
		return errNotClean
	}
	return err
}

// finishReport finishes with a run's report, if there is one.
func (a *app) finishReport(result *report.Report, err error) error {
	if result == nil {
		return err
	}
	return a.finish(result.Summary(), result.WriteSummary, result.Clean(), err)
}

func (a *app) completeMailboxes(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var stores []cobra.Completion
	if cfg, err := config.Load(a.configPath); err == nil {
		for _, row := range cfg.Mailboxes {
			stores = append(stores, row.Source)
		}
	}
	return stores, cobra.ShellCompDirectiveNoFileComp
}
