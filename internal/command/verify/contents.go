package verify

import (
	"context"
	"slices"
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

// held is an item in Zimbra, cut down to what a comparison needs.
type held struct {
	id, folder  zimbraclient.ID
	rev, date   int64
	view        zimbraclient.View
	key         finding.Key
	stamped     bool
	fingerprint placement.Fingerprint // of a message
	// foreign is set for the stamp of another account, as on mail copied from a share.
	foreign bool
	edited  bool
	// expunging is set for a message that IMAP has marked as deleted.
	expunging bool
	attempt   unique.Handle[string]
	event     *heldEvent // of an appointment or a task
	bundle    *bundle    // of a small message
	marks     *marks     // with --deep
}

type heldEvent struct {
	uid, summary, start, end string
	task                     bool
}

// contents is what a mailbox held when its comparison began.
type contents struct {
	account   string
	withMarks bool
	// byKey has the copies of each source item by rising id.
	byKey    map[finding.Key][]*held
	moves    *placement.Moves
	uids     placement.UIDs
	byUID    map[string]*held
	exists   idSet
	filling  *bundle
	existing existingMail

	mu sync.Mutex
	// adopted has the keys of vanished ids whose copies a new id has taken over.
	adopted map[finding.Key]bool
}

func takeContents(ctx context.Context, zimbra *account.Account, withMarks bool, listed func(finding.Key) bool) (*contents, error) {
	in := &contents{
		account: stamp.OfAccount(zimbra.Address()), withMarks: withMarks,
		byKey: map[finding.Key][]*held{}, moves: placement.NewMoves(listed), byUID: map[string]*held{},
		exists: idSet{}, adopted: map[finding.Key]bool{},
	}
	for _, view := range account.StampedViews {
		err := zimbra.Survey(ctx, view, zimbraclient.Query{Envelopes: true}, func(page []account.Found) error {
			for _, found := range page {
				in.existing.messages.Add(found)
				in.add(found)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return in, zimbra.List(ctx, zimbraclient.AppointmentView, zimbraclient.Query{}, func(page []zimbraclient.Stored) error {
		for chunk := range slices.Chunk(page, account.BatchMembers) {
			if err := in.addEvents(ctx, zimbra, chunk); err != nil {
				return err
			}
		}
		return nil
	})
}

// addEvents reads each item, since no listing shows the stamp of one.
func (in *contents) addEvents(ctx context.Context, zimbra *account.Account, listed []zimbraclient.Stored) error {
	uids := make([]string, len(listed))
	for i, stored := range listed {
		uids[i] = stored.UID
	}
	items, err := zimbra.ByUID(ctx, uids...)
	if err != nil {
		return err
	}
	for i, item := range items {
		if item != nil {
			one, main := in.add(item.Found), item.Detail.Default
			one.event = &heldEvent{uid: uids[i], summary: main.Summary, start: main.Start.Text, end: main.End.Text, task: item.Task}
			in.byUID[placement.FoldUID(uids[i])] = one
		}
	}
	return nil
}

func heldOf(found account.Found) *held {
	return &held{
		id: found.ID, folder: found.Folder, rev: found.Rev, date: found.Date.Unix(), view: found.View,
		key: found.Stamp.Key, stamped: found.Stamped, fingerprint: placement.FingerprintOf(found.Envelope),
		edited: found.Edited, attempt: unique.Make(found.Stamp.Attempt), expunging: strings.ContainsRune(found.Flags, deletedFlag),
	}
}

func (in *contents) add(found account.Found) *held {
	one := heldOf(found)
	one.foreign = found.Stamp.Account != in.account
	if in.withMarks {
		one.marks = &marks{found.Flags, found.Tags}
	}
	in.exists[found.ID] = true
	if !found.Stamped {
		return one
	}
	if !one.foreign && in.byKey[one.key] == nil {
		in.moves.Add(strings.Clone(found.Stamp.Identity), one.key, one.folder) // the clone lets go of the rest of the stamp
	}
	in.bundleUp(one, found.Size)
	in.byKey[one.key] = append(in.byKey[one.key], one)
	return one
}

// adopt hands the copies of a vanished id to the item that a move has made of it.
func (in *contents) adopt(identity string, folder zimbraclient.ID, anywhere bool) []*held {
	key, ok := in.moves.Take(identity, folder, anywhere)
	if !ok {
		return nil
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.adopted[key] = true
	return in.byKey[key]
}
