package deliver

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/zimbraclient"
)

// A mailbox that is restored from a backup lacks items that have records, and
// gives their ids to other mail. To notice that, a run leaves numbered milestones
// in the root folder's metadata, and then in the checkpoint.
const (
	milestoneEvery = 10 * time.Second
	// latestSection has the newest number. A write that commits late can lower it,
	// so the last two milestones also have a section each.
	latestSection = stamp.Section + "-at"
	numberKey     = "number"
)

type milestones struct {
	// due is set once something has been written since the last one.
	due  atomic.Bool
	mu   sync.Mutex
	last time.Time
}

func milestoneSection(number int) string { return latestSection + "-" + strconv.Itoa(number) }

// WasRestored reports whether Zimbra has gone back behind what the records say.
func WasRestored(ctx context.Context, zimbra *account.Account, records *checkpoint.Mailbox) (bool, error) {
	_, restored, err := readMilestones(ctx, zimbra, records)
	return restored, err
}

func readMilestones(ctx context.Context, zimbra *account.Account, records *checkpoint.Mailbox) (highest int, restored bool, err error) {
	recorded, err := records.Milestone()
	if err != nil {
		return 0, false, err
	}
	values, err := zimbra.Metadata(ctx, latestSection)
	latest, _ := strconv.Atoi(values[numberKey])
	if err != nil || latest >= recorded {
		return latest, false, err
	}
	values, err = zimbra.Metadata(ctx, milestoneSection(recorded))
	return recorded, err == nil && len(values) == 0, err
}

// passMilestone leaves the next one, unless the last is younger than age.
func (m *Mailbox) passMilestone(ctx context.Context, age time.Duration) error {
	if !m.milestones.mu.TryLock() {
		return nil
	}
	defer m.milestones.mu.Unlock()
	if time.Since(m.milestones.last) < age || !m.milestones.due.Swap(false) {
		return nil
	}
	highest, restored, err := readMilestones(ctx, m.zimbra, m.records)
	if err != nil {
		return err
	}
	if restored {
		return triage.Fatal(triage.MailboxStops, restoredMeanwhile.With(""))
	}
	number := []zimbraclient.Attr{{Name: numberKey, Value: strconv.Itoa(highest + 1)}}
	results, err := m.zimbra.Run(ctx,
		onRoot(milestoneSection(highest+1), number...), onRoot(latestSection, number...), onRoot(milestoneSection(highest-1)))
	if err == nil {
		err = results[0].Err
	}
	if err != nil {
		return err
	}
	m.milestones.last = time.Now()
	return m.records.Commit(m.records.SetMilestone(highest + 1))
}

// ClearMilestones gives the requests that remove the milestones.
func ClearMilestones(ctx context.Context, zimbra *account.Account, records *checkpoint.Mailbox) ([]zimbraclient.Request, error) {
	highest, _, err := readMilestones(ctx, zimbra, records)
	return []zimbraclient.Request{onRoot(milestoneSection(highest - 1)), onRoot(milestoneSection(highest)), onRoot(latestSection)}, err
}
