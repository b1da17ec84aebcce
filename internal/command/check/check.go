// Package check finds out whether both servers are ready for a migration. It
// changes nothing on either, and never repeats a call: a first contact should
// show the servers as they are.
package check

import (
	"cmp"
	"context"
	"time"

	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/probe"
)

// Options say what to check.
type Options = probe.Options

// checker is one check.
type checker struct {
	*probe.Runner
	result Result
}

func newChecker(options Options) *checker { return &checker{Runner: probe.NewRunner(options)} }

// Run checks both servers, and writes the commands that mend Zimbra to the state
// folder. Where a server shows the configuration to be wrong, there is both a
// result and an error.
func Run(ctx context.Context, options Options) (*Result, error) {
	c, started := newChecker(options), time.Now()
	zimbra, err := account.NewClient(c.Config, func(reason string) func() { return c.WaitingFor("Zimbra: " + reason) })
	if err != nil {
		return nil, err
	}
	if err := c.ProbeSource(ctx, nil); err != nil {
		return nil, err
	}
	accounts := &targetCheck{checker: c, client: zimbra}
	commands := accounts.run(ctx)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	c.result.Result = c.Result(targetSteps(c.Config)...)
	return &c.result, cmp.Or(accounts.keep(started, commands), c.Log.ConfigError())
}
