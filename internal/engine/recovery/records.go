package recovery

import (
	"cmp"
	"context"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/zimbraclient"
)

// Arrivals are the records of items that have turned out to be stored.
type Arrivals = map[finding.Key]*checkpoint.Intent

// loadItems reads the records, and finishes the removals that they announce.
func (m *Mailbox) loadItems(ctx context.Context) error {
	floor, err := m.records.Floor()
	if err != nil {
		return err
	}
	m.raiseFloor(max(floor, m.lowestFloor()))
	unswept := Arrivals{}
	load := func(key finding.Key, item *checkpoint.Item) {
		if item.StampedKey != (finding.Key{}) {
			m.rekeyed[item.StampedKey] = key
		}
		if len(item.Extra)+len(item.Obsolete) > 0 {
			unswept[key] = &checkpoint.Intent{Item: *item}
		}
		tell(m.OnRecord, key, item)
		tell(m.OnEarlier, key, item)
	}
	undoing := false
	for entry, err := range m.records.Items.All() {
		switch {
		case err != nil:
			return err
		case entry.Record.Undoing:
			undoing = true
		default:
			load(entry.Key, entry.Record)
		}
	}
	if undoing {
		if err := ResolveUndo(ctx, m.Zimbra, m.records, load); err != nil {
			return err
		}
	}
	return m.Sweep(ctx, unswept)
}

// lowestFloor is below all of the row's items. It spares an archive the listing of what was there before it.
func (m *Mailbox) lowestFloor() zimbraclient.ID {
	return max(zimbraclient.LastSystemID, m.Zimbra.ClaimFolder())
}

func tell(listener func(finding.Key, *checkpoint.Item), key finding.Key, item *checkpoint.Item) {
	if listener != nil {
		listener(key, item)
	}
}

// ResolveUndo makes the records that undo has marked say what Zimbra holds now, since
// what undo has deleted must not pass for deleted by the user. It tells onKept,
// which may be nil, the records that remain.
func ResolveUndo(ctx context.Context, zimbra *account.Account, records *checkpoint.Mailbox, onKept func(finding.Key, *checkpoint.Item)) error {
	isMarked := func(entry account.Entry) bool { return entry.Record.Undoing }
	return zimbra.EachPage(ctx, records, isMarked, func(page []account.Entry, states account.States) error {
		var changes []checkpoint.Change
		for _, entry := range page {
			item := entry.Record
			if len(states.Present(item)) == 0 {
				changes = append(changes, records.Items.Delete(entry.Key))
				continue
			}
			for part, held := range item.Copies {
				if _, exists := states[held.ID]; !exists {
					item.Copies[part] = checkpoint.Copy{UID: held.UID}
					item.MarkIncomplete()
				}
			}
			item.Undoing = false
			changes = append(changes, records.Items.Put(entry.Key, item))
			tell(onKept, entry.Key, item)
		}
		return records.Commit(changes...)
	})
}

// Record gives stored items their lasting stamp, which can be repeated after a
// crash, and then commits their records with the other changes.
func (m *Mailbox) Record(ctx context.Context, arrived Arrivals, changes ...checkpoint.Change) error {
	var stamps []zimbraclient.Request
	for key, intent := range arrived {
		item := &intent.Item
		for _, held := range item.Copies {
			m.raiseFloor(held.ID)
		}
		m.Milestones.NoteWrite()
		tell(m.OnRecord, key, item)
		if id := item.Copies[0].ID; id != 0 && isEditable(item) && !item.Unproven {
			stamps = append(stamps, zimbraclient.SetMetadata{Item: id, Section: stamp.Section,
				Values: []zimbraclient.Attr{{Name: stamp.MetadataKey, Value: m.StampOf(key, item)}}})
		}
		changes = append(changes, m.records.Items.Put(key, item))
	}
	// A member's fault means that the user has deleted the item already.
	if _, err := m.Zimbra.Run(ctx, stamps...); err != nil {
		return err
	}
	return m.records.Commit(changes...)
}

// isEditable reports whether an edit in Zimbra can erase the item's stamp, so
// that it needs a lasting one in its metadata, which no edit touches.
func isEditable(item *checkpoint.Item) bool {
	return item.IsDraft() || account.ViewOf(item.Kind) != zimbraclient.MessageView
}

// StampOf gives the stamp that an item carries in this account.
func (m *Mailbox) StampOf(key finding.Key, item *checkpoint.Item) string {
	return stamp.Stamp{
		Key: key, Account: stamp.OfAccount(m.Account.Address), Archive: stamp.OfArchive(m.Account.Into),
		Attempt: item.Attempt, Identity: item.Identity, Digest: item.Digest,
	}.String()
}

func (m *Mailbox) stampNamesThisAccount(found account.Found) bool {
	return found.Stamp.Account == stamp.OfAccount(m.Account.Address)
}

// Rekey files an item's record under the key that a move at the source has given
// it. Its stamp keeps the first key.
func (m *Mailbox) Rekey(from, to finding.Key, item *checkpoint.Item) error {
	item.StampedKey = cmp.Or(item.StampedKey, from)
	m.mu.Lock()
	m.rekeyed[item.StampedKey] = to
	m.mu.Unlock()
	tell(m.OnRecord, to, item)
	return m.records.Commit(m.records.Items.Delete(from), m.records.Items.Put(to, item))
}

func (m *Mailbox) recordKey(stamped finding.Key) finding.Key {
	m.mu.Lock()
	defer m.mu.Unlock()
	return cmp.Or(m.rekeyed[stamped], stamped)
}
