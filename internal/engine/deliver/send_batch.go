package deliver

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/recovery"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/stream"
	"e4l2zimbra/zimbraclient"
)

// member is one request of a batch, and the copy that it writes, if any.
type member struct {
	request zimbraclient.Request
	writes  *checkpoint.Copy
}

func (s *sender) newBatch(writes []*pendingWrite) *zimbraclient.Batch {
	batch := s.zimbra.NewStoppingBatch()
	if guard := writes[0].guard; guard.Token > 0 {
		batch = s.zimbra.NewGuardedBatch(guard)
	}
	var size int64
	for _, write := range writes {
		size += write.size
	}
	batch.Expect(size)
	return batch
}

// fillBatch encodes the writes between the markers, and gives those that are in the
// batch. Uploads happen here, before the intent, since an upload alone stores nothing.
func (s *sender) fillBatch(ctx context.Context, batch *zimbraclient.Batch, attempt *checkpoint.Attempt, writes []*pendingWrite) (added []*pendingWrite, _ error) {
	// A guard against changes of any kind would refuse the markers.
	attempt.Unmarked = writes[0].guard.Token > 0 && !writes[0].guard.ContentOnly
	mark := func(marker zimbraclient.Request) error {
		if attempt.Unmarked {
			return nil
		}
		return batch.Add(ctx, marker)
	}
	if err := errors.Join(batch.Add(ctx, recovery.CheckFence(attempt)), mark(s.recovery.MarkBegun(attempt))); err != nil {
		return nil, err
	}
	for _, write := range writes {
		// If the batch stops here, an edit can erase the only other sign that the last draft is stored.
		if len(added) > 0 && added[len(added)-1].intent.IsDraft() {
			if err := batch.Add(ctx, s.recovery.MarkStored(attempt, len(added))); err != nil {
				return nil, err
			}
		}
		write.intent.Attempt = attempt.ID
		write.intent.Position = len(added) + 1
		write.firstMember = batch.Len()
		if err := s.addWrite(ctx, batch, attempt, write); err != nil {
			batch.Truncate(write.firstMember)
			s.failures.handleError(ctx, write.MappedItem, err)
			continue
		}
		write.intent.Names = stamp.NameDigests(write.contact.Attrs)
		attempt.Intents[write.Key] = &write.intent
		added = append(added, write)
	}
	return added, mark(s.recovery.MarkEnded(attempt))
}

// addWrite has the fence checked before every request, since a batch that is
// running has passed the first check.
func (s *sender) addWrite(ctx context.Context, batch *zimbraclient.Batch, attempt *checkpoint.Attempt, write *pendingWrite) (err error) {
	defer triage.Contain(&err)
	members, err := s.membersOf(ctx, write)
	if err != nil {
		return err
	}
	write.members = make([]member, 0, 2*len(members))
	for _, each := range members {
		write.members = append(write.members, member{request: recovery.CheckFence(attempt)}, each)
	}
	for _, each := range write.members {
		if err := batch.Add(ctx, each.request); err != nil {
			return err
		}
	}
	return nil
}

// membersOf gives the requests that store the item.
func (s *sender) membersOf(ctx context.Context, write *pendingWrite) (members []member, err error) {
	var home zimbraclient.Stored
	if write.current == nil {
		if home.Folder, err = s.folders.ensureID(ctx, write.Home); err != nil {
			return nil, err
		}
		if home.Tags, err = s.tags.ensure(ctx, write.intent.Tags); err != nil {
			return nil, err
		}
		home.Flags = write.intent.Flags
		write.intent.Folder = home.Folder
	} else {
		home = write.current[write.replaced()[0].ID]
	}
	itemStamp := s.recovery.StampOf(write.Key, &write.intent.Item)
	first := &write.intent.Copies[0]
	switch {
	case write.Message != nil:
		return append(write.guards(), member{addMessage(*write.Message, home, itemStamp), first}), nil
	case write.Card != nil:
		return []member{{write.writeContact(home, itemStamp), first}}, nil
	default:
		return append(write.guards(), write.writeParts(home, itemStamp)...), nil
	}
}

// replaced gives the copies that an update overwrites or deletes, the main one first.
func (w *pendingWrite) replaced() []checkpoint.Copy {
	return slices.DeleteFunc(slices.Concat(w.intent.Copies, w.intent.Obsolete), func(held checkpoint.Copy) bool {
		_, exists := w.current[held.ID]
		return !exists
	})
}

// guards stop an update's batch if the user has just edited the item.
func (w *pendingWrite) guards() (members []member) {
	for _, held := range w.replaced() {
		members = append(members, member{request: account.GuardCheck(held.ID)})
	}
	return members
}

func addMessage(message zimbraclient.Message, home zimbraclient.Stored, itemStamp string) zimbraclient.Request {
	header := stamp.Header + ": " + itemStamp + "\r\n"
	mime := message.MIME
	// Whether it is a draft, or sent, belongs to the content.
	message.Flags = home.Flags.Only(followedFlags) + message.Flags.Only(zimbraclient.FlagSentByMe+zimbraclient.FlagDraft)
	message.Tags = home.Tags
	message.MIME = stream.Content{Size: int64(len(header)) + mime.Size, Write: func(w io.Writer) error {
		if _, err := io.WriteString(w, header); err != nil {
			return err
		}
		return mime.Write(w)
	}}
	return zimbraclient.AddMessage{Folder: home.Folder, Message: message}
}

func (w *pendingWrite) writeContact(home zimbraclient.Stored, itemStamp string) zimbraclient.Request {
	contact := w.contact
	contact.Attrs = append(slices.Clip(contact.Attrs), zimbraclient.Attr{Name: stamp.ContactAttr, Value: itemStamp})
	contact.Tags = home.Tags
	if w.current != nil {
		return zimbraclient.ModifyContact{ID: home.ID, Contact: contact, Clear: w.staleAttrs}
	}
	return zimbraclient.CreateContact{Folder: home.Folder, Contact: contact}
}

func (w *pendingWrite) writeParts(home zimbraclient.Stored, itemStamp string) (members []member) {
	for i, part := range w.Entry.Parts(w.intent.Copies[0].UID, itemStamp) {
		held := &w.intent.Copies[i]
		if !held.IsPending() {
			continue
		}
		place, exists := w.current[held.ID]
		if !exists {
			place = home
		}
		part.Silent = part.Silent || w.Folder.Discarded
		part.Tags = place.Tags
		part.Flagged = place.Flags.Has(zimbraclient.FlagFlagged)
		if stored := w.storedParts[held.ID]; stored != nil {
			part.Replies = mergeReplies(part, stored)
		}
		members = append(members, member{zimbraclient.SetCalendarItem{Folder: place.Folder, CalendarItem: part}, held})
	}
	return members
}

// readAnswer takes the item's ids and first fault from the answer, and reports
// whether anything was stored. With a fault, that is only some parts of a series.
func (w *pendingWrite) readAnswer(answer zimbraclient.Answer) (stored bool) {
	w.fault = nil
	for i, member := range w.members {
		result := answer.Results[w.firstMember+i]
		if w.fault == nil {
			w.fault = result.Err
		}
		if result.Err == nil && member.writes != nil {
			stored = true
			// Calendar and contact answers have no Rev, but none is above the mailbox's.
			member.writes.ID, member.writes.Rev = cmp.Or(result.ID, member.writes.ID), cmp.Or(result.Rev, answer.Token)
		}
	}
	if stored && w.fault != nil {
		w.intent.MarkIncomplete()
		for i := range w.intent.Copies {
			if held := &w.intent.Copies[i]; held.ID != 0 && held.IsPending() {
				held.Rev = answer.Token
			}
		}
	}
	return stored
}
