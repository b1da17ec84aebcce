// Package check finds out whether both servers are ready for a migration. It
// changes nothing on either, and never repeats a call: a first contact should
// show the servers as they are.
package check

import (
	"cmp"
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/report"
)

// Options say what to check.
type Options struct {
	Config *config.Config
	// Only names the mailboxes; none means all.
	Only []string
	// Say, if set, is told a line at a time what takes long.
	Say func(line string)

	timing timing
}

// timing is what keeps a check quick.
type timing struct {
	notice      time.Duration // a wait is mentioned after this
	slowListing time.Duration // after one such, no folder that is likely to be large is listed
	giveUp      time.Duration // for any one probe
}

// ZSI lists about 11,000 rows in a minute.
var usualTiming = timing{notice: 3 * time.Second, slowListing: 10 * time.Second, giveUp: time.Minute}

// checker is one check.
type checker struct {
	Options
	sizes     report.Sizes
	mailboxes []config.Mailbox
	result    Result
	log       logbook
	saying    sync.Mutex
}

func newChecker(options Options) *checker {
	options.timing = cmp.Or(options.timing, usualTiming)
	c := &checker{Options: options}
	var err error
	if c.sizes, err = report.ReadSizes(c.Config.State); err != nil {
		c.log.note("", sizesUnknown.With("%v", err))
	}
	return c
}

// Run checks both servers, and writes the commands that mend Zimbra to the state
// folder. Where a server shows the configuration to be wrong, there is both a
// result and an error.
func Run(ctx context.Context, options Options) (*Result, error) {
	c, started := newChecker(options), time.Now()
	zimbra, err := account.NewClient(c.Config, func(reason string) func() { return c.waitingFor("Zimbra: " + reason) })
	if err != nil {
		return nil, err
	}
	source := &sourceCheck{checker: c}
	if err := source.run(ctx); err != nil {
		return nil, err
	}
	accounts := &targetCheck{checker: c, client: zimbra}
	commands := accounts.run(ctx)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	c.conclude(append(sourceSteps(), targetSteps(c.Config)...))
	return &c.result, cmp.Or(accounts.keep(started, commands), c.log.configError())
}

// waitingFor mentions a wait, unless done is called soon.
func (c *checker) waitingFor(what string) (done func()) {
	timer := time.AfterFunc(c.timing.notice, func() { c.say("waiting for " + what) })
	return func() { timer.Stop() }
}

func (c *checker) say(line string) {
	c.saying.Lock()
	defer c.saying.Unlock()
	if c.Say != nil {
		c.Say(line)
	}
}

// await runs one probe, for no longer than a check may wait.
func await[T any](ctx context.Context, c *checker, what string, probe func(context.Context) (T, error)) (T, error) {
	defer c.waitingFor(what)()
	limited, cancel := context.WithTimeout(ctx, c.timing.giveUp)
	defer cancel()
	value, err := probe(limited)
	if err != nil && limited.Err() != nil {
		err = noAnswer.With("none within %v", c.timing.giveUp)
	}
	return value, err
}

// inParallel gives the results in the order of the rows.
func inParallel[T any](rows []config.Mailbox, limit int, probe func(config.Mailbox) T) []T {
	results := make([]T, len(rows))
	var group errgroup.Group
	group.SetLimit(limit)
	for i, row := range rows {
		group.Go(func() error {
			results[i] = probe(row)
			return nil
		})
	}
	_ = group.Wait()
	return results
}
