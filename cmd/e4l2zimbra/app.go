package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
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

	// started tells an error of the command from one in its flags and arguments.
	started bool
	printed bool
	log     io.Closer
}

// action makes a command's RunE.
func (a *app) action(run func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		a.started = true
		slog.SetDefault(slog.New(slog.DiscardHandler))
		err := run(command, args)
		if a.log != nil {
			slog.Info("end", "error", err)
			_ = a.log.Close()
		}
		return err
	}
}

// setup reads the configuration, and starts the log in its state folder.
func (a *app) setup() (pipeline.Setup, error) {
	cfg, err := config.Load(a.configPath)
	if err != nil {
		return pipeline.Setup{}, err
	}
	if err := os.MkdirAll(cfg.State, 0o700); err != nil {
		return pipeline.Setup{}, err
	}
	log, err := os.OpenFile(filepath.Join(cfg.State, "e4l2zimbra.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return pipeline.Setup{}, err
	}
	a.log = log
	slog.SetDefault(slog.New(slog.NewTextHandler(log, nil)))
	slog.Info("start", "command", strings.Join(a.args, " "), "version", versionText(), "pid", os.Getpid())
	for _, path := range cfg.Exposed {
		slog.Warn("others can read a file with passwords", "file", path)
		fmt.Fprintf(a.stderr, "Warning: %s holds passwords, and other users can read it. Run chmod 600 on it.\n", human.Safe(path))
	}
	return pipeline.Setup{Config: cfg, Only: a.only, Version: versionText(), Say: a.sayWaiting, Watch: func(progress func() report.Progress) func() {
		return console.Show(a.stderr, progress)
	}}, nil
}

// print writes a command's result: the value with --json, and else the text.
func (a *app) print(value any, text func(io.Writer)) error {
	if a.printed = true; !a.json {
		text(a.stdout)
		return nil
	}
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// finish prints the result of a command that may also have failed, and gives its error.
func (a *app) finish(value any, text func(io.Writer), clean bool, err error) error {
	if err = cmp.Or(err, a.print(value, text)); err == nil && !clean {
		return errNotClean
	}
	return err
}

// conclude finishes with a run's report, if there is one, and logs its counts.
func (a *app) conclude(result *report.Report, err error) error {
	if result == nil {
		return err
	}
	for _, mailbox := range result.Mailboxes {
		slog.Info("result", "mailbox", mailbox.Source, "state", mailbox.State, "counts", mailbox.Counts)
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
