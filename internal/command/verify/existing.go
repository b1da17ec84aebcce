package verify

import (
	"context"
	"sync"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/placement"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

var (
	doubledMail = finding.Rule{Code: "doubled-mail", Severity: finding.Failed,
		Summary: "The folder in Zimbra has this mail more often than the source, from imapsync, dual delivery or the like.",
		Remedy:  "Delete the copy that is named. `e4l2zimbra migrate` never removes mail that it has not delivered."}
	fromElsewhere = finding.Rule{Code: "existing-mail", Severity: finding.Info,
		Summary: "Zimbra has the mail from elsewhere, with the same Message-ID, date, sender and subject. Its content, flags and tags were not compared.",
		Remedy:  "None."}
)

// existingMail is the account's mail that has no stamp.
type existingMail struct {
	mu       sync.Mutex
	messages placement.Messages
	// undecided mail has a further copy, which may yet stand for a twin at the source.
	undecided []undecidedMail
}

type undecidedMail struct {
	match
	line         report.Item
	folder, home *folders.Folder
	found        finding.List
}

// match says where and by what a source's message is known. It is empty where there is nothing to find.
type match struct {
	folders []zimbraclient.ID
	prints  []placement.Fingerprint
}

func (e *existingMail) anyIn(folder zimbraclient.ID) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.messages.AnyIn(folder)
}

func (e *existingMail) has(wanted match) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, folder := range wanted.folders {
		if e.messages.Has(folder, wanted.prints...) {
			return true
		}
	}
	return false
}

// take gives zero if no message is left that matches.
func (e *existingMail) take(wanted match) (id, folder zimbraclient.ID) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, folder := range wanted.folders {
		if id := e.messages.Take(folder, wanted.prints...); id != 0 {
			return id, folder
		}
	}
	return 0, 0
}

// mayExist reports whether mail from elsewhere can stand for a row, which only the item itself can tell.
func (m *mailbox) mayExist(ref sink.Ref, kind finding.Kind) bool {
	if account.ViewOf(kind) != zimbraclient.MessageView {
		return false
	}
	record := m.recordOf(ref.Key)
	return record != nil && record.Existing || m.existing.anyIn(m.atlas.find(m.plan.Home(ref.Folder.Source.ID, kind, false)).id) ||
		ref.Folder.Shared && m.existing.anyIn(m.atlas.find(m.plan.Home(ref.Folder.Source.ID, kind, true)).id)
}

// mayBeDoubled reports whether a delivered message has its like beside it.
func (m *mailbox) mayBeDoubled(one *held) bool {
	return m.existing.has(match{[]zimbraclient.ID{one.folder}, []placement.Fingerprint{one.fingerprint}})
}

func (m *mailbox) matchOf(parcel *sink.Parcel) (wanted match, err error) {
	if parcel.Message == nil {
		return match{}, nil
	}
	for _, home := range placement.MailFolders(parcel) {
		if id := m.atlas.find(home).id; m.existing.anyIn(id) {
			wanted.folders = append(wanted.folders, id)
		}
	}
	if wanted.folders != nil {
		wanted.prints, err = placement.FingerprintsOf(parcel)
	}
	return wanted, err
}

// findExisting looks for a message of which Zimbra has no copy with a stamp.
func (c *comparison) findExisting(ctx context.Context, wanted match) error {
	if id, folder := c.existing.take(wanted); id != 0 {
		c.found.Add(fromElsewhere, "Zimbra id %d", id)
		if c.parcel.Private && len(c.atlas.tree.Grants(folder)) > 0 {
			c.comparePlace(&held{id: id, folder: folder})
		}
		return nil
	}
	if c.record != nil && c.record.Existing {
		id := c.record.Copies[0].ID
		states, err := c.zimbra.States(ctx, zimbraclient.MessageView, []zimbraclient.ID{id})
		if err != nil {
			return err
		}
		if stored, exists := states[id]; exists {
			c.comparePlace(heldOf(account.Found{Stored: stored}))
		}
	}
	if len(c.found) == 0 {
		c.found = append(c.found, c.absence(c.record, 0, missing))
	}
	return nil
}

func (e *existingMail) postpone(mail undecidedMail) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.undecided = append(e.undecided, mail)
}

// concludeUndecided comes once every twin has had its turn.
func (m *mailbox) concludeUndecided() {
	for _, mail := range m.existing.undecided {
		for id, folder := m.existing.take(mail.match); id != 0; id, folder = m.existing.take(mail.match) {
			mail.found.Add(doubledMail, "Zimbra id %d in %s", id, m.atlas.tree.Path(folder))
		}
		m.conclude(mail.line, mail.folder, mail.home, mail.found)
	}
}
