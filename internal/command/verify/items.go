package verify

import (
	"context"
	"strings"
	"sync"
	"unique"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/placement"
	"e4l2zimbra/zimbraclient"
)

type idSet = map[zimbraclient.ID]bool

// storedItem is an item in Zimbra, cut down to what a comparison needs.
type storedItem struct {
	id, folder  zimbraclient.ID
	rev, date   int64
	view        zimbraclient.View
	key         finding.Key
	stamped     bool
	fingerprint placement.Fingerprint // of a message
	// foreign is set for the stamp of another account, as on mail copied from a share,
	// and for another row's appointments and tasks, whose UIDs hold for the whole account.
	foreign bool
	edited  bool
	// markedDeleted is set for a message that IMAP has marked as deleted.
	markedDeleted bool
	attempt       unique.Handle[string]
	event         *storedEvent  // of an appointment or a task
	batch         *messageBatch // of a small message
	marks         *marks        // with --deep
}

type storedEvent struct {
	uid, summary, start, end string
	task                     bool
}

// itemIndex is what a mailbox held when its comparison began.
type itemIndex struct {
	zimbra    *account.Account
	account   string // as a stamp names it
	withMarks bool
	// byKey has the copies of each source item by rising id.
	byKey  map[finding.Key][]*storedItem
	moves  *placement.Moves
	uids   placement.UIDs
	byUID  map[string]*storedItem
	exists idSet
	// filling is the batch that the next small message joins.
	filling  *messageBatch
	existing existingMail

	mu sync.Mutex
	// adopted has the keys of vanished ids whose copies a new id has taken over.
	adopted map[finding.Key]bool
}

func readItems(ctx context.Context, zimbra *account.Account, withMarks bool, listed func(finding.Key) bool) (*itemIndex, error) {
	x := &itemIndex{
		zimbra: zimbra, account: stamp.OfAccount(zimbra.Address()), withMarks: withMarks,
		byKey: map[finding.Key][]*storedItem{}, moves: placement.NewMoves(listed), byUID: map[string]*storedItem{},
		exists: idSet{}, adopted: map[finding.Key]bool{},
	}
	for _, view := range account.StampedViews {
		err := zimbra.Survey(ctx, view, zimbraclient.Query{Envelopes: true}, func(page []account.Found) error {
			for _, found := range page {
				if !zimbra.IsOfOtherRow(found) {
					x.existing.messages.Add(found)
					x.add(found)
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return x, zimbra.SurveyCalendar(ctx, zimbraclient.Query{}, func(item *account.CalendarItem) error {
		stored := x.add(item.Found)
		main := item.Detail.Default
		stored.event = &storedEvent{uid: item.UID, summary: main.Summary, start: main.Start.Text, end: main.End.Text, task: item.Task}
		x.byUID[placement.FoldUID(item.UID)] = stored
		return nil
	})
}

func storedItemOf(found account.Found) *storedItem {
	return &storedItem{
		id: found.ID, folder: found.Folder, rev: found.Rev, date: found.Date.Unix(), view: found.View,
		key: found.Stamp.Key, stamped: found.Stamped, fingerprint: placement.FingerprintOf(found.Envelope),
		edited: found.Edited, attempt: unique.Make(found.Stamp.Attempt), markedDeleted: found.Flags.Has(zimbraclient.FlagDeleted),
	}
}

func (x *itemIndex) add(found account.Found) *storedItem {
	stored := storedItemOf(found)
	stored.foreign = found.Stamp.Account != x.account || x.zimbra.IsOfOtherRow(found)
	if x.withMarks {
		stored.marks = &marks{found.Flags, found.Tags}
	}
	x.exists[found.ID] = true
	if !found.Stamped {
		return stored
	}
	if !stored.foreign && x.byKey[stored.key] == nil {
		x.moves.Add(strings.Clone(found.Stamp.Identity), stored.key, stored.folder) // the clone lets go of the rest of the stamp
	}
	x.addToBatch(stored, found.Size)
	x.byKey[stored.key] = append(x.byKey[stored.key], stored)
	return stored
}

// adopt hands the copies of a vanished id to the item that a move has made of it.
func (x *itemIndex) adopt(identity string, folder zimbraclient.ID, anywhere bool) []*storedItem {
	key, ok := x.moves.Take(identity, folder, anywhere)
	if !ok {
		return nil
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.adopted[key] = true
	return x.byKey[key]
}
