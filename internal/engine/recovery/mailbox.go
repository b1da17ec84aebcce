// Package recovery brings a store's checkpoint up to what Zimbra holds: after a
// kill, a lost answer, an interrupted undo, a restore or a lost checkpoint. It
// never adds an item. Both migrate and undo begin with it, and migrate calls it
// again for each batch in doubt. Package deliver gives the terms, and
// docs/internals/exactly-once.md the protocol.
//
//	mailbox.go    opening, and what the other files share
//	records.go    loading and writing the items' records
//	fence.go      fences, which cancel a batch
//	marker.go     markers, which tell how far a batch has come
//	doubt.go      resolving a batch in doubt
//	scan.go       finding messages and contacts by their stamps
//	calendar.go   finding appointments and tasks by their UIDs
//	unstamped.go  finding items whose stamp an edit has erased
//	sweep.go      removing what an abandoned batch has added late
package recovery

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/itemstate"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/zimbraclient"
)

var (
	restoredEarlier = finding.Rule{Code: "zimbra-restored", Severity: finding.Changed,
		Summary: "The Zimbra mailbox has been restored from a backup, so its records were dropped and rebuilt.",
		Remedy:  "None. What the backup lacked has been delivered again."}
	rebuilt = finding.Rule{Code: "checkpoint-rebuilt", Severity: finding.Changed,
		Summary: "The checkpoint did not know all that Zimbra holds, and was rebuilt from the keys there.",
		Remedy: "Nothing is doubled, but items that users had deleted in Zimbra may be back. " +
			"Later passes and undo leave the rediscovered items alone."}
)

// Options name the store and the account, which the caller has found to belong together.
type Options struct {
	File   *checkpoint.File
	Row    config.Mailbox
	Zimbra *account.Account
	Claim  account.Claim

	SettleTime time.Duration
	States     *itemstate.Tracker
	Report     *report.Mailbox

	// OnRecord is told every record that is loaded or written, and OnEarlier
	// those of items that an earlier run has delivered. Both may be nil.
	OnRecord, OnEarlier func(finding.Key, *checkpoint.Item)
}

// Mailbox keeps the records of one store true to one account.
type Mailbox struct {
	Options
	Account    checkpoint.Account
	Milestones *account.Milestones

	records *checkpoint.Mailbox
	// hasFences says that this run has fences or markers to remove at its end.
	hasFences atomic.Bool
	// unstamped keeps two doubts from taking the same copy.
	unstamped sync.Mutex

	mu sync.Mutex
	// attempts holds those that are in doubt or abandoned.
	attempts map[string]*checkpoint.Attempt
	// highest is the highest id seen. Whatever is committed later lies above it.
	highest zimbraclient.ID
	// rekeyed leads from the key in a stamp to the key of its record.
	rekeyed map[finding.Key]finding.Key
}

// Open stops the batches that the checkpoint does not know, and records all that
// Zimbra has gained since the last record. It leaves InDoubt to the caller.
func Open(ctx context.Context, options Options) (*Mailbox, error) {
	m := &Mailbox{
		Options: options, records: options.File.Mailbox(options.Row.Store()),
		attempts: map[string]*checkpoint.Attempt{}, rekeyed: map[finding.Key]finding.Key{},
	}
	m.Milestones = m.Zimbra.Milestones(m.records)
	for _, step := range []func(context.Context) error{m.loadAccount, m.loadItems, m.loadAttempts, m.closeUnknownFences, m.scanAll} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	if m.Account.Rebuilt {
		m.Report.Note("", rebuilt.With(""))
	}
	return m, nil
}

// loadAccount keeps the records only if they describe the mailbox as it is.
func (m *Mailbox) loadAccount(ctx context.Context) error {
	recorded, err := m.records.Account()
	if err != nil {
		return err
	}
	if m.Zimbra.IsNewTo(recorded) || m.Claim.Replaced {
		return m.beginAnew(ctx)
	}
	if recorded.Undone {
		if !m.Claim.IsOfAnother(m.Row.Store()) {
			m.Claim = account.Claim{}
		}
		return m.beginAnew(ctx)
	}
	if err := m.Zimbra.CheckSameAccount(recorded, m.Claim); err != nil {
		return err
	}
	restored, err := m.Milestones.WasRestored(ctx)
	if restored {
		m.Report.Note("", restoredEarlier.With(""))
		return m.beginAnew(ctx)
	}
	m.Account = *recorded
	return err
}

// beginAnew starts the store's records, which are rebuilt if the account has been begun.
func (m *Mailbox) beginAnew(ctx context.Context) error {
	if err := m.records.Forget(); err != nil {
		return err
	}
	floor := m.Claim.Floor
	if m.Claim.Undone && !m.Claim.IsOfAnother(m.Row.Store()) {
		floor = 0 // what undo has left is this store's own
	}
	m.Account = checkpoint.Account{
		Address: m.Zimbra.Address(), ID: m.Zimbra.ID(), Into: m.Row.Into, File: m.sourceFile(""), Floor: floor,
		Rebuilt: m.Claim.IsBegun() && (!m.Claim.Undone || floor == 0),
	}
	changes := []checkpoint.Change{m.records.SetAccount(m.Account), m.records.SetFloor(floor)}
	if m.Account.Rebuilt {
		return m.records.Commit(append(changes, m.expectStrays(max(floor, m.lowestFloor())))...)
	}
	migration, err := m.File.Migration()
	if err != nil {
		return err
	}
	m.Claim = account.Claim{Cut: migration.Cut, Salt: m.Claim.Salt, Floor: floor}
	if err := m.Zimbra.WriteClaim(ctx, m.Claim); err != nil {
		return err
	}
	return m.records.Commit(changes...)
}

func (m *Mailbox) sourceFile(identity string) checkpoint.SourceFile {
	if m.Row.File == "" {
		return checkpoint.SourceFile{}
	}
	return checkpoint.SourceFile{Source: m.Row.Source, Target: m.Row.Target, Identity: identity}
}

// ClaimAccount keeps other stores, other files and older copies out from now on.
// It is called once the store has been read, so that a mistyped name claims nothing.
func (m *Mailbox) ClaimAccount(ctx context.Context, sourceHash, identity string) error {
	ours := account.Claim{Cut: m.Claim.Cut, Store: strings.ToLower(m.Row.Store()), Server: sourceHash, Identity: identity, Salt: m.Claim.Salt, Floor: m.Account.Floor}
	if m.Claim != ours {
		if err := m.Zimbra.WriteClaim(ctx, ours); err != nil {
			return err
		}
		m.Claim = ours
	}
	file := m.sourceFile(identity)
	if !m.Account.Withdrawn && m.Account.File == file {
		return nil
	}
	m.Account.Withdrawn, m.Account.File = false, file
	return m.records.Commit(m.records.SetAccount(m.Account))
}

// loadAttempts takes up the batches whose outcome an earlier run did not record.
func (m *Mailbox) loadAttempts(context.Context) (err error) {
	if m.attempts, err = m.records.Attempts.Load(); err != nil {
		return err
	}
	for _, attempt := range m.attempts {
		lossRecorded := !attempt.Active.IsZero()
		if !lossRecorded {
			attempt.Active = time.Now()
		}
		if attempt.Abandoned {
			continue
		}
		for key, intent := range attempt.Intents {
			had, err := m.records.Items.Get(key)
			if err != nil {
				return err
			}
			// An older attempt's copy may have been recorded already.
			if intent.IsAwaited(had) {
				m.States.Resume(key, lossRecorded)
			}
		}
	}
	return nil
}

// Attempts gives those that are in doubt or abandoned.
func (m *Mailbox) Attempts() []*checkpoint.Attempt {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Values(m.attempts))
}

// InDoubt gives the attempts that await Resolve.
func (m *Mailbox) InDoubt() []*checkpoint.Attempt {
	return slices.DeleteFunc(m.Attempts(), func(attempt *checkpoint.Attempt) bool { return attempt.Abandoned })
}

func (m *Mailbox) watch(attempt *checkpoint.Attempt) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.attempts[attempt.ID] = attempt
}

func (m *Mailbox) unwatch(attempt *checkpoint.Attempt) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.attempts, attempt.ID)
}

// Floor gives an id that is below all that Zimbra commits from now on.
func (m *Mailbox) Floor() zimbraclient.ID {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.highest
}

func (m *Mailbox) raiseFloor(seen zimbraclient.ID) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.highest = max(m.highest, seen)
}
