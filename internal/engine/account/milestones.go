package account

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/zimbraclient"
)

// A mailbox that is restored from a backup lacks items that have records, and
// gives their ids to other mail. To notice that, a run leaves numbered milestones
// in the claim folder's metadata, and then in the checkpoint.
const (
	// latestSection has the newest number. A write that commits late can lower it,
	// so the last two milestones also have a section each.
	latestSection = stamp.Section + "-at"
	numberKey     = "number"
)

var restoredMeanwhile = finding.Rule{Code: "zimbra-restored-meanwhile", Severity: finding.Failed,
	Summary: "The Zimbra mailbox was restored from a backup during the run.",
	Remedy:  "Run the same command again; it delivers what the backup lacks."}

func milestoneSection(number int) string { return latestSection + "-" + strconv.Itoa(number) }

// Milestones are those of one account and one store's records.
type Milestones struct {
	zimbra  *Account
	records *checkpoint.Mailbox

	due  atomic.Bool
	mu   sync.Mutex
	last time.Time
}

// Milestones gives the account's milestones.
func (a *Account) Milestones(records *checkpoint.Mailbox) *Milestones {
	return &Milestones{zimbra: a, records: records}
}

// WasRestored reports whether Zimbra has gone back behind what the records say.
func (m *Milestones) WasRestored(ctx context.Context) (bool, error) {
	_, restored, err := m.read(ctx)
	return restored, err
}

func (m *Milestones) read(ctx context.Context) (highest int, restored bool, err error) {
	recorded, err := m.records.Milestone()
	if err != nil {
		return 0, false, err
	}
	values, err := m.zimbra.Metadata(ctx, latestSection)
	latest, _ := strconv.Atoi(values[numberKey])
	if err != nil || latest >= recorded {
		return latest, false, err
	}
	values, err = m.zimbra.Metadata(ctx, milestoneSection(recorded))
	return recorded, err == nil && len(values) == 0, err
}

// NoteWrite makes the next milestone due.
func (m *Milestones) NoteWrite() { m.due.Store(true) }

// Leave writes the next milestone if it is due, unless the last is younger than age.
func (m *Milestones) Leave(ctx context.Context, age time.Duration) error {
	if !m.mu.TryLock() {
		return nil
	}
	defer m.mu.Unlock()
	if time.Since(m.last) < age || !m.due.Swap(false) {
		return nil
	}
	highest, restored, err := m.read(ctx)
	if err != nil {
		return err
	}
	if restored {
		return triage.Fatal(triage.MailboxStops, restoredMeanwhile.With(""))
	}
	number := zimbraclient.Attr{Name: numberKey, Value: strconv.Itoa(highest + 1)}
	set := m.zimbra.SetSection
	results, err := m.zimbra.Run(ctx,
		set(milestoneSection(highest+1), number), set(latestSection, number), set(milestoneSection(highest-1)))
	if err == nil {
		err = results[0].Err
	}
	if err != nil {
		return err
	}
	m.last = time.Now()
	return m.records.Commit(m.records.SetMilestone(highest + 1))
}

func (m *Milestones) removal(ctx context.Context) ([]zimbraclient.Request, error) {
	highest, _, err := m.read(ctx)
	set := m.zimbra.SetSection
	return []zimbraclient.Request{set(milestoneSection(highest - 1)), set(milestoneSection(highest)), set(latestSection)}, err
}
