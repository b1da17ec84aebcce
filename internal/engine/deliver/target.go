// Package deliver puts mapped items into Zimbra exactly once, and keeps them in
// step with the source on later passes. docs/internals/exactly-once.md explains how.
package deliver

import (
	"context"
	"crypto/rand"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/itemstate"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/triage"
)

// Options are the choices of one run.
type Options struct {
	// Pass numbers the pass. A run that resumes one has the same number.
	Pass int
	// RecheckSince keeps older mail from being read again for its flags and categories.
	RecheckSince time.Time
	// AcceptDeletions follows deletions however many there are.
	AcceptDeletions bool
	// TrustListings takes what the source no longer lists for deleted, without its word for that.
	TrustListings bool
	// ResendDifferent replaces delivered mail that would arrive otherwise today.
	ResendDifferent bool
	// ResendRemoved delivers again what has been deleted in Zimbra.
	ResendRemoved bool
	// ForUndo opens the recorded accounts, whatever the list says and whoever has claimed them since.
	ForUndo bool
	// Trace is told every step of every item.
	Trace func(finding.Key, itemstate.Step)
}

// Target is the sink that delivers to Zimbra.
type Target struct {
	options Options
	config  *config.Config
	server  *account.Server
	file    *checkpoint.File
	cut     time.Time
	started time.Time
	// sourceHash stands for the source's address in a claim.
	sourceHash string

	// run starts the name of each attempt, so that no two runs share one.
	run      string
	attempts atomic.Int64
}

// New makes sure that the checkpoint belongs to this Zimbra, and fixes the cut date.
func New(ctx context.Context, cfg *config.Config, server *account.Server, file *checkpoint.File, options Options) (*Target, error) {
	t := &Target{options: options, config: cfg, server: server, file: file, started: time.Now(), run: strings.ToLower(rand.Text()[:10])}
	if err := server.RefuseOtherZimbra(ctx, file, cfg.Mailboxes, func(row config.Mailbox, recorded *checkpoint.Account) (config.Mailbox, bool) {
		if options.ForUndo {
			return account.RecordedRow(row, recorded), true
		}
		return row, !recorded.Withdrawn
	}); err != nil {
		return nil, err
	}
	migration, err := file.Migration()
	if err == nil && migration.Cut.IsZero() {
		if migration.Cut, err = t.findCut(ctx); err == nil {
			err = file.SetMigration(migration)
		}
	}
	t.cut, t.sourceHash = migration.Cut, stamp.OfAccount(migration.Source)
	return t, err
}

// uniqueName is for an attempt or a fence.
func (t *Target) uniqueName() string { return t.run + strconv.FormatInt(t.attempts.Add(1), 36) }

func (t *Target) isOfThisRun(attempt string) bool { return strings.HasPrefix(attempt, t.run) }

// findCut takes the date from a mailbox that a lost checkpoint had begun, and
// else today's.
func (t *Target) findCut(ctx context.Context) (time.Time, error) {
	var found atomic.Pointer[time.Time]
	var group errgroup.Group
	group.SetLimit(t.config.Limits.ParallelMailboxes)
	for _, row := range t.config.Mailboxes {
		group.Go(func() error {
			if found.Load() != nil {
				return nil
			}
			// A mailbox that cannot be opened says so when its turn comes.
			_, claim, err := t.server.Impatient().Visit(ctx, row)
			cut := claim.Cut
			if err != nil && triage.Sort(err).Class == triage.RunStops {
				found.Store(&cut)
				return err
			}
			if !cut.IsZero() {
				found.Store(&cut)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil || found.Load() != nil {
		return *found.Load(), err
	}
	return sink.Today(t.config.Source.Zone), nil
}
