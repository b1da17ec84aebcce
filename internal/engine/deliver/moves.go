package deliver

import (
	"cmp"
	"context"
	"sync"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/inventory"
)

// moveIndex recognises an item to which a move has given a new object id (A12):
// an id has vanished, and a new one has the same identity.
type moveIndex struct {
	mu         sync.Mutex
	byIdentity map[string][]finding.Key
	// renamed leads from the key in a stamp to the key of its record.
	renamed map[finding.Key]finding.Key
	// unfinished names the records with an intent to move.
	unfinished []finding.Key
}

func (x *moveIndex) add(key finding.Key, item *checkpoint.Item) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if item.Identity != "" {
		x.byIdentity[item.Identity] = append(x.byIdentity[item.Identity], key)
	}
	if item.Moving != nil {
		x.unfinished = append(x.unfinished, key)
	}
	if item.StampedKey != (finding.Key{}) {
		x.renamed[item.StampedKey] = key
	}
}

func (x *moveIndex) current(stamped finding.Key) finding.Key {
	x.mu.Lock()
	defer x.mu.Unlock()
	return cmp.Or(x.renamed[stamped], stamped)
}

// mayHaveMoved reports whether a record of this identity has not been listed.
func (x *moveIndex) mayHaveMoved(identity string, listed func(finding.Key) bool) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.dropListed(identity, listed) > 0
}

// take removes such a record from the index, so that only one item follows it.
func (x *moveIndex) take(identity string, listed func(finding.Key) bool) (key finding.Key, ok bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if ok = x.dropListed(identity, listed) > 0; ok {
		key, x.byIdentity[identity] = x.byIdentity[identity][0], x.byIdentity[identity][1:]
	}
	return key, ok
}

// dropListed leaves an unlisted key at the front, if there is any.
func (x *moveIndex) dropListed(identity string, listed func(finding.Key) bool) (left int) {
	keys, known := x.byIdentity[identity]
	for len(keys) > 0 && listed(keys[0]) {
		keys = keys[1:]
	}
	if known {
		x.byIdentity[identity] = keys
	}
	return len(keys)
}

// followMove hands a vanished item's record to the new id. It gives nil if the
// cargo is a twin of something that is still there.
func (m *Mailbox) followMove(ctx context.Context, load *cargo) (*checkpoint.Item, error) {
	for {
		oldKey, ok := m.moves.take(load.intent.Identity, m.job.Inventory.Listed)
		if !ok {
			return nil, nil
		}
		had, err := m.records.Items.Get(oldKey)
		if err != nil {
			return nil, err
		}
		if had == nil {
			continue
		}
		vanished, err := m.hasVanished(ctx, had)
		if err != nil {
			m.moves.add(oldKey, had)
			return nil, err
		}
		if vanished {
			had.Object, had.StampedKey = load.Row.ID, cmp.Or(had.StampedKey, oldKey)
			m.moves.add(load.Key, had)
			m.uids.remember(load.Key, had)
			return had, m.records.Commit(m.records.Items.Delete(oldKey), m.records.Items.Put(load.Key, had))
		}
	}
}

// hasVanished confirms that an item which was not listed is gone. A listing can
// miss an item that moves from a folder listed later to one listed earlier.
func (m *Mailbox) hasVanished(ctx context.Context, had *checkpoint.Item) (bool, error) {
	if had.Object == "" {
		return m.later.coverage() == inventory.Complete, nil
	}
	exists, err := m.job.Inventory.Exists(ctx, had.Object)
	return !exists, err
}
