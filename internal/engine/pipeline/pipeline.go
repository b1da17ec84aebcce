// Package pipeline wires the fetching to the mapping and to a sink.
package pipeline

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/source"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapping/address"
	"e4l2zimbra/mapping/model"
)

// Setup is what every run is given.
type Setup struct {
	Config *config.Config
	// Only names the mailboxes of this run; none means all.
	Only    []string
	Version string
	// EarlierUsers are the source's users that the checkpoint knows.
	EarlierUsers []string
	// Patience may be left zero for the default.
	Patience triage.Patience
	// Watch, if set, shows the run's progress until stop is called.
	Watch func(progress func() report.Progress) (stop func())
	// Say, if set, is told of a long wait that comes before there is any progress to show.
	Say func(line string)
}

// Report gives the options for a report in the state folder.
func (s Setup) Report(mode report.Mode) report.Options {
	return report.Options{Mode: mode, Dir: s.Config.State, Version: s.Version, Zone: s.Config.Source.Zone}
}

// MentionWait says the reason for a wait, unless done is called soon.
func (s Setup) MentionWait(reason string) (done func()) {
	if s.Say == nil {
		return func() {}
	}
	timer := time.AfterFunc(3*time.Second, func() { s.Say("waiting: " + reason) })
	return func() { timer.Stop() }
}

// Pipeline is a run that has reached the source.
type Pipeline struct {
	Setup
	Source    *source.Source
	Mailboxes []config.Mailbox
	// LeftOut has a finding for each store that nobody has decided about.
	LeftOut finding.List

	// Users are all that the source names, or once has.
	Users []string
	// TrustListings takes all that the source does not list for deleted.
	TrustListings bool

	notes finding.List

	directory     *address.Directory
	folderRules   *model.Overrides
	contactFields *model.Overrides
	sizes         report.Sizes

	recorder atomic.Pointer[report.Recorder]
	stop     context.CancelCauseFunc
	timing   timing
}

// Connect reaches the source, settles which mailboxes take part, and learns the source's dialect.
func Connect(ctx context.Context, setup Setup) (*Pipeline, error) {
	p, err := ConnectUnread(ctx, setup)
	if err == nil {
		err = p.Source.Learn(ctx, p.Mailboxes)
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// ConnectUnread is Connect for a command that reads no item, and that a dialect must not stop.
func ConnectUnread(ctx context.Context, setup Setup) (*Pipeline, error) {
	cfg, p := setup.Config, &Pipeline{Setup: setup}
	if p.Patience.Outage == 0 {
		p.Patience = triage.DefaultPatience()
	}
	p.Patience.Waiting = p.waiting
	var err error
	if p.Source, err = source.Connect(ctx, cfg, p.Patience); err != nil {
		return nil, err
	}
	if err := p.chooseMailboxes(ctx); err != nil {
		return nil, err
	}
	p.directory = Directory(cfg)
	p.folderRules, p.contactFields = Overrides(cfg.Overrides.Folders), Overrides(cfg.Overrides.ContactFields)
	// Sizes only put the work in order, so a damaged file is as good as none.
	p.sizes, _ = report.ReadSizes(cfg.State)
	return p, nil
}

// Directory knows everyone in the mailbox list, whoever takes part in the run.
func Directory(cfg *config.Config) *address.Directory {
	people := make([]address.Person, len(cfg.Mailboxes))
	for i, row := range cfg.Mailboxes {
		people[i] = address.Person{Source: row.Source, Target: row.Target, Name: row.Name, Aliases: row.Aliases}
	}
	return address.NewDirectory(people, rules(cfg.Overrides.Addresses))
}

// Overrides gives the configuration's rules as the mapping takes them.
func Overrides(overrides []config.Override) *model.Overrides {
	return model.NewOverrides(rules(overrides))
}

func rules(overrides []config.Override) []address.Override {
	converted := make([]address.Override, len(overrides))
	for i, override := range overrides {
		converted[i] = address.Override(override)
	}
	return converted
}

// waiting shows the reason for a wait, and logs it.
func (p *Pipeline) waiting(reason string) (done func()) {
	slog.Info("waiting", "reason", reason)
	if recorder := p.recorder.Load(); recorder != nil {
		return recorder.Waiting(reason)
	}
	return p.MentionWait(reason)
}

// Run passes every mailbox to the sink, and tells the recorder what becomes of each item.
func (p *Pipeline) Run(ctx context.Context, recorder *report.Recorder, to sink.Sink) report.Ending {
	p.recorder.Store(recorder)
	for _, note := range slices.Concat(p.notes, p.LeftOut) {
		recorder.Note(note)
	}
	if p.Watch != nil {
		defer p.Watch(recorder.Progress)()
	}
	if err := p.runMailboxes(ctx, to); err != nil {
		return report.Ending{Interrupted: ctx.Err() != nil, Err: err}
	}
	p.noteUnusedRules()
	return report.Ending{Interrupted: ctx.Err() != nil, Estimate: p.timing.estimate(recorder.Mode(), recorder.Progress().Elapsed)}
}

// runMailboxes works on several at once, largest first, since Zimbra writes to
// each under a lock and the largest decides when the run ends.
func (p *Pipeline) runMailboxes(ctx context.Context, to sink.Sink) error {
	ctx, p.stop = context.WithCancelCause(ctx)
	defer p.stop(nil)
	if limit := p.Config.Limits.MaxFailures; limit > 0 {
		p.recorder.Load().AtFailures(limit, func() {
			p.stop(triage.Fatal(triage.RunStops, tooManyFailures.With("limits.max_failures is %d", limit)))
		})
	}
	rows := slices.Clone(p.Mailboxes)
	for _, row := range rows {
		p.recorder.Load().Mailbox(row.Source, row.Target)
	}
	slices.SortStableFunc(rows, func(a, b config.Mailbox) int {
		return cmp.Compare(p.sizes.Of(b.Source).Rows, p.sizes.Of(a.Source).Rows)
	})
	var group errgroup.Group
	group.SetLimit(p.Config.Limits.ParallelMailboxes)
	var begun atomic.Int64
	var firstStop atomic.Pointer[error]
	for _, row := range rows {
		group.Go(func() error {
			if ctx.Err() != nil {
				return nil //nolint:nilerr // the cause is returned below
			}
			run := p.newMailboxRun(row)
			if err := run.run(ctx, to); err != nil {
				firstStop.CompareAndSwap(nil, &err)
			}
			if run.begun {
				begun.Add(1)
			}
			return nil
		})
	}
	_ = group.Wait()
	if ctx.Err() == nil && begun.Load() == 0 && firstStop.Load() != nil {
		return *firstStop.Load()
	}
	return context.Cause(ctx)
}

// noteUnusedRules reports rules that matched nothing, where they had the chance.
func (p *Pipeline) noteUnusedRules() {
	note := func(setting string, unused []address.Override) {
		for _, rule := range unused {
			p.recorder.Load().Note(unusedRule.With("%s: %s", setting, rule.From))
		}
	}
	for _, pattern := range p.Config.Filter.Unmatched() {
		p.recorder.Load().Note(unusedRule.With("filter: %s", pattern))
	}
	note("overrides.folders", p.folderRules.Unused())
	// An item that was not fetched gave no rule the chance.
	if p.recorder.Load().Progress().AlreadyMigrated == 0 {
		note("overrides.addresses", p.directory.Unused())
		note("overrides.contact_fields", p.contactFields.Unused())
	}
}
