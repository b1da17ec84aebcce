package placement

import (
	"slices"
	"sync"

	"e4l2zimbra/finding"
	"e4l2zimbra/zimbraclient"
)

// Moves recognises an item to which a move at the source has given a new object
// id: a migrated item is no longer listed, and a new one has the same identity.
// It is safe for concurrent use.
type Moves struct {
	listed func(finding.Key) bool

	mu         sync.Mutex
	byIdentity map[string][]migratedItem
}

type migratedItem struct {
	key    finding.Key
	folder zimbraclient.ID
}

// NewMoves takes the function that tells whether this run has listed an item so far.
func NewMoves(listed func(finding.Key) bool) *Moves {
	return &Moves{listed: listed, byIdentity: map[string][]migratedItem{}}
}

// Add takes in a migrated item and the Zimbra folder that it is in.
func (m *Moves) Add(identity string, key finding.Key, folder zimbraclient.ID) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if identity != "" {
		m.byIdentity[identity] = append(m.byIdentity[identity], migratedItem{key, folder})
	}
}

// Has reports whether a migrated item of this identity has not been listed.
func (m *Moves) Has(identity string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.candidates(identity)) > 0
}

// Any reports whether that holds for any identity.
func (m *Moves) Any() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	for identity := range m.byIdentity {
		if len(m.candidates(identity)) > 0 {
			return true
		}
	}
	return false
}

// Take gives the old key of an item that belongs in the folder home, and gives no
// key twice. Of equal items it prefers one that is there already. It takes one from
// another folder only if anywhere is set, which needs a complete listing or the
// source's word afterwards, since that item may merely not have been listed.
func (m *Moves) Take(identity string, home zimbraclient.ID, anywhere bool) (_ finding.Key, ok bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	items := m.candidates(identity)
	at := slices.IndexFunc(items, func(item migratedItem) bool { return item.folder == home && !m.listed(item.key) })
	if len(items) == 0 || at < 0 && !anywhere {
		return finding.Key{}, false
	}
	at = max(at, 0)
	key := items[at].key
	items[at] = items[0]
	m.byIdentity[identity] = items[1:]
	return key, true
}

// candidates drops listed items from the front, so the first that it gives is unlisted.
func (m *Moves) candidates(identity string) []migratedItem {
	items := m.byIdentity[identity]
	for len(items) > 0 && m.listed(items[0].key) {
		items = items[1:]
		m.byIdentity[identity] = items
	}
	return items
}
