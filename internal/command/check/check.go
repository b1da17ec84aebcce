// Package check finds out whether both servers are ready for a migration. It
// changes nothing on either, and never repeats a call: a first contact should
// show the servers as they are.
//
// Package probe tries the sources. The files here are about Zimbra:
//
//	zimbra.go   the probes of each account, and missing accounts and domains
//	limits.go   limits that are too small
//	zmprov.go   the commands that mend these, with new accounts' passwords
//	files.go    what is written to the state folder
//	result.go   the result, as JSON and for a person
package check

import (
	"cmp"
	"context"
	"time"

	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/probe"
	"e4l2zimbra/zimbraclient"
)

type Options = probe.Options

type checker struct {
	*probe.Runner
	client *zimbraclient.Client
	// The accounts that could be read, and those that certainly do not exist.
	open, missing []probedAccount
	// existing has the addresses that certainly exist, whether or not they could be read.
	existing map[string]bool
	commands []command
	result   Result
}

// Run checks both servers, and writes the commands that mend Zimbra to the state
// folder. Where a server shows the configuration to be wrong, there is both a
// result and an error.
func Run(ctx context.Context, options Options) (*Result, error) {
	started := time.Now()
	runner := probe.NewRunner(options)
	client, err := account.NewClient(options.Config, func(reason string) func() { return runner.WaitingFor("Zimbra: " + reason) })
	if err != nil {
		return nil, err
	}
	if err := runner.ProbeSource(ctx, nil); err != nil {
		return nil, err
	}
	runner.ProbeFiles(ctx)
	c := &checker{Runner: runner, client: client, existing: map[string]bool{}}
	c.probeZimbra(ctx)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	c.result.Result = c.Result(zimbraSteps(c.Config)...)
	return &c.result, cmp.Or(c.writeFiles(started), c.Log.ConfigError())
}
