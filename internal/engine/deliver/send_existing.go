package deliver

import (
	"context"
	"sync"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/placement"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/zimbraclient"
)

// clockSlack covers a source whose clock or time zone is wrong.
const clockSlack = 24 * time.Hour

// existingMail is what the account has from elsewhere. A folder is read when the
// first new mail is about to go there, which is after the source has listed it.
type existingMail struct {
	zimbra *account.Account
	stop   func(error)
	// A folder that was empty can have gained only mail that is newer than this.
	since time.Time

	mu       sync.Mutex
	messages placement.Messages
	read     map[zimbraclient.ID]bool
	// recorded has the messages that have been delivered or matched.
	recorded map[zimbraclient.ID]bool
}

func newExistingMail(zimbra *account.Account, started time.Time, stop func(error)) *existingMail {
	return &existingMail{
		zimbra: zimbra, stop: stop, since: started.Add(-clockSlack),
		read: map[zimbraclient.ID]bool{}, recorded: map[zimbraclient.ID]bool{},
	}
}

func (e *existingMail) remember(item *checkpoint.Item) {
	if account.ViewOf(item.Kind) == zimbraclient.MessageView {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.recorded[item.Copies[0].ID] = true
	}
}

// findExisting makes the intent that of the message which stands for the source's, if there is one.
func (s *sender) findExisting(ctx context.Context, write *pendingWrite) (_ presence, err error) {
	defer triage.Contain(&err)
	if write.Message == nil || write.update != nil {
		return absent, nil
	}
	for _, home := range placement.MailFolders(write.MappedItem) {
		folder, err := s.folders.ensureID(ctx, home)
		if err != nil {
			return absent, err
		}
		id, err := s.existing.take(ctx, folder, s.folders.wasEmpty(folder), write.MappedItem)
		if err != nil {
			return absent, err
		}
		if id != 0 {
			item := &write.intent.Item
			item.Copies[0].ID, item.Folder = id, folder
			item.Existing, item.Unproven = true, true
			item.Remarks = nil // they are about a copy that was never stored
			return present, nil
		}
	}
	return absent, nil
}

// take gives the folder's message that stands for the source's, or zero.
func (e *existingMail) take(ctx context.Context, folder zimbraclient.ID, wasEmpty bool, source *sink.MappedItem) (zimbraclient.ID, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.read[folder] && (!wasEmpty || source.Message.Received.After(e.since)) {
		if err := e.readFolder(ctx, folder); err != nil {
			// To go on would double mail, and to read again would add some of it twice.
			e.stop(err)
			return 0, err
		}
		e.read[folder] = true
	}
	if !e.messages.AnyIn(folder) {
		return 0, nil
	}
	prints, err := placement.FingerprintsOf(source)
	if err != nil {
		return 0, err
	}
	return e.messages.Take(folder, prints...), nil
}

// readFolder has Zimbra open only the messages that have no record.
func (e *existingMail) readFolder(ctx context.Context, folder zimbraclient.ID) error {
	return e.zimbra.List(ctx, zimbraclient.MessageView, zimbraclient.Query{Folder: folder}, func(page []zimbraclient.Stored) error {
		var ids []zimbraclient.ID
		for _, stored := range page {
			if !e.recorded[stored.ID] {
				ids = append(ids, stored.ID)
			}
		}
		if len(ids) == 0 {
			return nil
		}
		return e.zimbra.Survey(ctx, zimbraclient.MessageView, zimbraclient.Query{IDs: ids, Envelopes: true}, func(page []account.Found) error {
			for _, found := range page {
				e.messages.Add(found)
			}
			return nil
		})
	})
}
