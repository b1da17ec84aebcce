package deliver

import (
	"context"
	"slices"
	"sync"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/placement"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/zimbraclient"
)

var existingNotMoved = finding.Rule{Code: "existing-mail-not-moved", Severity: finding.Changed,
	Summary: "The mail was moved at the source. Zimbra has it from elsewhere, so it was left where it is.",
	Remedy:  "If it matters, the user moves it in Zimbra."}

// clockSlack covers a source whose clock or time zone is wrong.
const clockSlack = 24 * time.Hour

// existingMail is what the account has from elsewhere. A folder is read when the
// first new mail is about to go there, which is after the source has listed it.
type existingMail struct {
	mu       sync.Mutex
	messages placement.Messages
	read     map[zimbraclient.ID]bool
	// recorded has the messages that have been delivered or matched.
	recorded map[zimbraclient.ID]bool
}

func (e *existingMail) remember(item *checkpoint.Item) {
	if account.ViewOf(item.Kind) == zimbraclient.MessageView {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.recorded[item.Copies[0].ID] = true
	}
}

// withoutExisting records the mail that the account already has, and gives the rest.
func (m *Mailbox) withoutExisting(ctx context.Context, loads []*cargo) (unsent []*cargo) {
	matched := map[finding.Key]*checkpoint.Intent{}
	var lines []report.Item
	for _, load := range loads {
		switch found, err := m.matchExisting(ctx, load); {
		case err != nil:
			m.mishap(ctx, load.Parcel, err)
		case found:
			matched[load.Key] = &load.intent
			lines = append(lines, m.lineOf(load.Ref, &load.intent.Item, report.Existing))
		default:
			unsent = append(unsent, load)
		}
	}
	if !m.recordFound(ctx, matched, lines) {
		return nil
	}
	return unsent
}

// matchExisting makes the intent that of the message which stands for the cargo, if there is one.
func (m *Mailbox) matchExisting(ctx context.Context, load *cargo) (found bool, err error) {
	defer triage.Contain(&err)
	if load.Message == nil || load.revision != nil {
		return false, nil
	}
	for _, home := range placement.MailFolders(load.Parcel) {
		folder, err := m.folders.ensure(ctx, home)
		if err != nil {
			return false, err
		}
		id, err := m.takeExisting(ctx, folder, load)
		if err != nil {
			return false, err
		}
		if id != 0 {
			item := &load.intent.Item
			// The mapping's findings are about a copy that was never stored.
			item.Copies[0].ID, item.Folder, item.Remarks = id, folder, nil
			item.Existing, item.Unproven = true, true
			return true, nil
		}
	}
	return false, nil
}

func (m *Mailbox) takeExisting(ctx context.Context, folder zimbraclient.ID, load *cargo) (zimbraclient.ID, error) {
	e := &m.existing
	e.mu.Lock()
	defer e.mu.Unlock()
	// A folder that was empty can have gained only what has arrived since.
	if !e.read[folder] && (m.folders.count(folder) > 0 || load.Message.Received.After(m.target.started.Add(-clockSlack))) {
		if err := m.readExisting(ctx, folder); err != nil {
			return 0, err
		}
	}
	if !e.messages.AnyIn(folder) {
		return 0, nil
	}
	prints, err := placement.FingerprintsOf(load.Parcel)
	if err != nil {
		return 0, err
	}
	return e.messages.Take(folder, prints...), nil
}

// readExisting has Zimbra open only the messages that have no record.
func (m *Mailbox) readExisting(ctx context.Context, folder zimbraclient.ID) error {
	e := &m.existing
	err := m.zimbra.List(ctx, zimbraclient.MessageView, zimbraclient.Query{Folder: folder}, func(page []zimbraclient.Stored) error {
		var ids []zimbraclient.ID
		for _, stored := range page {
			if !e.recorded[stored.ID] {
				ids = append(ids, stored.ID)
			}
		}
		if len(ids) == 0 {
			return nil
		}
		return m.zimbra.Survey(ctx, zimbraclient.MessageView, zimbraclient.Query{IDs: ids, Envelopes: true}, func(page []account.Found) error {
			for _, found := range page {
				e.messages.Add(found)
			}
			return nil
		})
	})
	if err != nil {
		// To go on would double mail, and to read again would add some of it twice.
		m.job.Stop(err)
		return err
	}
	e.read[folder] = true
	return nil
}

// leaveExisting keeps an adjustment from changing mail that is not ours.
func (a *adjustment) leaveExisting() {
	a.want.Displaced = a.want.Home != a.had.Home
	if a.want.Displaced {
		a.line.Findings = append(slices.Clip(a.line.Findings), existingNotMoved.With("Zimbra id %d", a.had.Copies[0].ID))
	}
	a.want.Placement = a.had.Placement
}
