// Package pipeline takes every item of the chosen mailboxes from the source,
// through the mapping, to a sink. migrate, its dry run, export and verify differ
// only in their sink. Outcomes go to a recorder that the command provides.
//
//	setup.go         what a command gives a run
//	pipeline.go      connecting, and running several mailboxes at once
//	stores.go        which mailboxes take part
//	mailbox.go       one mailbox, from its folder tree to the sink's Finish
//	ahead.go         folders that go ahead while the Inbox is being listed
//	unlisted.go      folders of earlier runs that the tree lacks
//	listings.go      listing the folders, and offering their rows
//	items.go         fetching and mapping one item
//	contactfiles.go  a contact's files, as an item of their own
//	overrides.go     the configuration as the mapping takes it
//	timing.go        how long the next run will take
package pipeline

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/source/open"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapping/address"
	"e4l2zimbra/mapping/model"
)

// Pipeline is a run that has reached the source.
type Pipeline struct {
	Setup
	Source    *open.Site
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
	p, err := ConnectWithoutItems(ctx, setup)
	if err == nil {
		err = p.Source.Learn(ctx, p.Mailboxes)
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// ConnectWithoutItems is Connect for a command that reads no item, and that a dialect must not stop.
func ConnectWithoutItems(ctx context.Context, setup Setup) (*Pipeline, error) {
	cfg, p := setup.Config, &Pipeline{Setup: setup}
	p.Patience = setup.ShowWaits(&p.recorder)
	var err error
	if p.Source, err = open.Connect(ctx, cfg, p.Only, p.Patience); err != nil {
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

// runMailboxes works on several accounts at once, largest first, since Zimbra writes to
// each under a lock and the largest decides when the run ends.
func (p *Pipeline) runMailboxes(ctx context.Context, to sink.Sink) error {
	ctx, p.stop = context.WithCancelCause(ctx)
	defer p.stop(nil)
	if limit := p.Config.Limits.MaxFailures; limit > 0 {
		p.recorder.Load().LimitFailures(limit, func() {
			p.stop(triage.Fatal(triage.RunStops, tooManyFailures.With("limits.max_failures is %d", limit)))
		})
	}
	sizes := map[string]int{}
	for _, row := range p.Mailboxes {
		p.recorder.Load().Mailbox(row)
		sizes[row.Target] += p.sizes.Of(row.Store()).Rows
	}
	accounts := account.ByAccount(p.Mailboxes, func(row config.Mailbox) config.Mailbox { return row })
	slices.SortStableFunc(accounts, func(a, b []config.Mailbox) int { return cmp.Compare(sizes[b[0].Target], sizes[a[0].Target]) })
	var group errgroup.Group
	group.SetLimit(p.Config.Limits.ParallelMailboxes)
	var begun atomic.Int64
	var firstStop atomic.Pointer[error]
	for _, rows := range accounts {
		group.Go(func() error {
			for _, row := range rows {
				if ctx.Err() != nil {
					return ctx.Err()
				}
				run := p.newMailboxRun(row)
				if err := run.run(ctx, to); err != nil {
					firstStop.CompareAndSwap(nil, &err)
				}
				if run.begun {
					begun.Add(1)
				}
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
