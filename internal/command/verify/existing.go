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
	// undecided mail has a further copy, which may yet stand for an equal mail at the source.
	undecided []undecidedMail
}

type undecidedMail struct {
	mailMatch
	line         report.Item
	folder, home *folders.Folder
	found        finding.List
}

// mailMatch says where and by what a source's message is known. It is empty where there is nothing to find.
type mailMatch struct {
	folders []zimbraclient.ID
	prints  []placement.Fingerprint
}

func (e *existingMail) anyIn(folder zimbraclient.ID) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.messages.AnyIn(folder)
}

func (e *existingMail) has(wanted mailMatch) bool {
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
func (e *existingMail) take(wanted mailMatch) (id, folder zimbraclient.ID) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, folder := range wanted.folders {
		id := e.messages.Take(folder, wanted.prints...)
		if id != 0 {
			return id, folder
		}
	}
	return 0, 0
}

func (m *mailbox) matchOf(mapped *sink.MappedItem) (wanted mailMatch, err error) {
	if mapped.Message == nil {
		return mailMatch{}, nil
	}
	for _, home := range placement.MailFolders(mapped) {
		if id := m.folders.idOf(home); m.existing.anyIn(id) {
			wanted.folders = append(wanted.folders, id)
		}
	}
	if wanted.folders != nil {
		wanted.prints, err = placement.FingerprintsOf(mapped)
	}
	return wanted, err
}

// compareExisting looks for a message of which Zimbra has no copy with a stamp.
func (c *comparison) compareExisting(ctx context.Context, wanted mailMatch) error {
	id, folder := c.existing.take(wanted)
	if id != 0 {
		c.found.Add(fromElsewhere, "Zimbra id %d", id)
		if c.mapped.Private && c.folders.isShared(folder) {
			c.comparePlace(&storedItem{id: id, folder: folder})
		}
		return nil
	}
	if c.record != nil && c.record.Existing {
		id := c.record.Copies[0].ID
		states, err := c.zimbra.States(ctx, zimbraclient.MessageView, []zimbraclient.ID{id})
		if err != nil {
			return err
		}
		if state, exists := states[id]; exists {
			c.comparePlace(storedItemOf(account.Found{Stored: state}))
		}
	}
	if len(c.found) == 0 {
		c.found = append(c.found, c.missingOrRemoved(c.record, 0, missing))
	}
	return nil
}

func (e *existingMail) postpone(mail undecidedMail) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.undecided = append(e.undecided, mail)
}

// countUndecided comes once every source mail has taken its match, so that any match that is left is a double.
func (m *mailbox) countUndecided() {
	for _, mail := range m.existing.undecided {
		for m.existing.has(mail.mailMatch) {
			id, folder := m.existing.take(mail.mailMatch)
			mail.found.Add(doubledMail, "Zimbra id %d in %s", id, m.folders.tree.Path(folder))
		}
		m.countItem(mail.line, mail.folder, mail.home, mail.found)
	}
}
