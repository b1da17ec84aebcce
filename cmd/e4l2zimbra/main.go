// Command e4l2zimbra moves every mailbox of an Exchange4Linux server into Zimbra.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapi"
)

// atExit lets a build for profiling write its profile.
var atExit = func() {}

// ballast is never touched, so it takes no memory. It keeps a small heap from being collected too often.
var ballast []byte

func main() {
	// The heap is mostly mail on its way, which is cheap to collect and would otherwise be held twice over.
	if os.Getenv("GOGC") == "" {
		ballast = make([]byte, 32<<20)
		debug.SetGCPercent(25)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second Ctrl-C ends the process at once, which is as safe.
	context.AfterFunc(ctx, stop)
	status := run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	runtime.KeepAlive(ballast)
	atExit()
	os.Exit(status)
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	slog.SetDefault(slog.New(slog.DiscardHandler)) // until a command starts the log
	a := &app{args: args, stdin: stdin, stdout: stdout, stderr: stderr}
	root := newRootCommand(a)
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	// A wrong flag ends the parsing before the flags that follow it.
	a.json = a.json || !a.started && slices.Contains(args, "--json")
	return a.exit(ctx, command.CommandPath(), err)
}

const (
	exitDone        = 0
	exitCouldNotRun = 1
	exitUsage       = 2
	exitNotClean    = 3
	exitInterrupted = 130
)

// errNotClean ends a command whose printed result has failures or differences.
var errNotClean = errors.New("finished, but not cleanly")

// usageError is a mistake in the command line.
type usageError string

func (e usageError) Error() string { return string(e) }

// failure is how a command that could not do its work ends.
type failure struct {
	Error  string `json:"error"`
	Remedy string `json:"remedy,omitempty"`
	Status int    `json:"exit_status"`
}

// exit explains an error and gives the exit status.
func (a *app) exit(ctx context.Context, command string, err error) int {
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errNotClean):
		return exitNotClean
	}
	end := a.explain(ctx, command, err)
	fmt.Fprintln(a.stderr, "e4l2zimbra:", human.Safe(end.Error))
	if end.Remedy != "" {
		fmt.Fprintln(a.stderr, end.Remedy)
	}
	if a.json && !a.printed {
		_ = a.print(end, nil)
	}
	return end.Status
}

func (a *app) explain(ctx context.Context, command string, err error) failure {
	verdict := triage.Sort(err)
	switch {
	case ctx.Err() != nil:
		return failure{"interrupted", "Nothing is lost or doubled. Run the same command again to carry on.", exitInterrupted}
	case !a.started, triage.Is[usageError](err):
		return failure{err.Error(), "See `" + command + " --help`.", exitUsage}
	case triage.Is[*config.Error](err), triage.Is[*mapi.ConfigError](err):
		return failure{err.Error(), "", exitUsage}
	case verdict.Rule == migrate.OtherSource, verdict.Rule == account.OtherTarget, verdict.Rule == account.OtherStore,
		verdict.Rule == triage.TargetCertificate:
		return failure{verdict.Error(), verdict.Remedy, exitUsage}
	case triage.Is[*checkpoint.HeldError](err), verdict.Rule == triage.Unexpected:
		return failure{err.Error(), "", exitCouldNotRun}
	default:
		return failure{verdict.Error(), verdict.Remedy, exitCouldNotRun}
	}
}
