// Package probe tries each operation of a server, for `check` and for `inspect --capture`.
//
// A Runner makes the calls, and a Log (log.go) has how each try went. That gives a
// Result (result.go), with a Step for each probe. The probes of the SWAP
// server are in source.go, which takes a sample of each mailbox (sample.go, item.go).
// A Tap listens in on them. The probes of files are in file.go.
package probe

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
)

type Options struct {
	Config *config.Config
	// Only names the mailboxes; none means all.
	Only []string
	// Say, if set, is told a line at a time what takes long.
	Say func(line string)
	// Timing may be left zero for the usual one.
	Timing Timing
}

// Timing is what keeps a check quick.
type Timing struct {
	Notice      time.Duration // a wait is mentioned after this
	SlowListing time.Duration // after one such, no folder that is likely to be large is listed
	GiveUp      time.Duration // for any one probe
}

// ZSI lists about 11,000 rows in a minute.
var usualTiming = Timing{Notice: triage.LongWait, SlowListing: 10 * time.Second, GiveUp: time.Minute}

// Runner is one run of probes.
type Runner struct {
	Options
	Sizes     report.Sizes
	Mailboxes []config.Mailbox
	result    Result
	Log       Log
	saying    sync.Mutex
}

// NewRunner reads what the last dry run has measured.
func NewRunner(options Options) *Runner {
	options.Timing = cmp.Or(options.Timing, usualTiming)
	r := &Runner{Options: options}
	var err error
	if r.Sizes, err = report.ReadSizes(r.Config.State); err != nil {
		r.Log.Note("", SizesUnknown.With("%v", err))
	}
	return r
}

// WaitingFor mentions a wait, unless done is called soon.
func (r *Runner) WaitingFor(what string) (done func()) {
	return triage.Mention(r.say, r.Timing.Notice, "waiting for "+what)
}

func (r *Runner) say(line string) {
	r.saying.Lock()
	defer r.saying.Unlock()
	if r.Say != nil {
		r.Say(line)
	}
}

// Await runs one probe, for no longer than a check may wait.
func (r *Runner) Await[T any](ctx context.Context, what string, probe func(context.Context) (T, error)) (T, error) {
	defer r.WaitingFor(what)()
	limited, cancel := context.WithTimeout(ctx, r.Timing.GiveUp)
	defer cancel()
	value, err := probe(limited)
	if err != nil && limited.Err() != nil {
		err = NoAnswer.With("none within %v", r.Timing.GiveUp)
	}
	return value, err
}

// InParallel gives the results in the order of the rows.
func InParallel[T any](rows []config.Mailbox, limit int, probe func(config.Mailbox) T) []T {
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

// Result grades the probes of the source, and then any others that have been logged.
func (r *Runner) Result(others ...Step) Result {
	result := r.result
	result.Mailboxes = len(r.Mailboxes)
	var steps []Step
	if result.Source.Address != "" {
		steps = sourceSteps()
	}
	if len(result.Files) > 0 {
		steps = append(steps, fileSteps()...)
	}
	result.Probes = r.Log.grade(append(steps, others...))
	result.Problems = []Problem{}
	for _, step := range slices.Concat(result.Probes, []Step{{}}) {
		result.Problems = append(result.Problems, r.Log.Problems(step)...)
	}
	result.Ready = !slices.ContainsFunc(result.Problems, Problem.NeedsMending)
	return result
}

// tappedMailboxes is how many of the first mailboxes a Tap sees.
const tappedMailboxes = 3

// Tap listens in on the probes of the source, which then run one at a time.
type Tap struct {
	Wrap func(http.RoundTripper) http.RoundTripper
	// Failed is called when the latest exchange has made a probe fail.
	Failed func()
	// Store, if set, stands in for the first mailboxes. Object is read in it first.
	Store  *config.Mailbox
	Object string
}

func (t *Tap) store() *config.Mailbox {
	if t == nil {
		return nil
	}
	return t.Store
}

// notice tells the tap of a failure, and passes the error on.
func (t *Tap) notice(err error) error {
	if t != nil && err != nil {
		t.Failed()
	}
	return err
}
