// Command e4l2zimbra moves every mailbox of an Exchange4Linux server into Zimbra.
package main

import (
	"context"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"syscall"
)

// atExit lets a build for profiling write its profile.
var atExit = func() {}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second Ctrl-C ends the process at once, which is as safe.
	context.AfterFunc(ctx, stop)
	status := run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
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
