package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"e4l2zimbra/finding"
)

// Mailbox is the part of the checkpoint that belongs to one store.
type Mailbox struct {
	Items    Table[finding.Key, Item]
	Attempts Table[string, Attempt] // by ID
	Folders  Table[string, Folder]  // by the id of the planned folder
	Tags     Table[string, Tag]     // by folded name
	Shares   Table[string, Share]   // by folder and grantee
	Mounts   Table[string, Mount]   // by folder and account

	account   Table[string, Account]
	floor     Table[string, ID]
	milestone Table[string, int]
	rules     *ruleTable
	place
}

// place is a store's bucket, which comes into being with its first record.
type place struct {
	db    *bolt.DB
	store []byte
}

const (
	onlyKey       = "value"
	accountTable  = "account"
	attemptsTable = "attempts"
	foldersTable  = "folders"
	itemsTable    = "items"
)

// Mailbox gives the records of a store.
func (f *File) Mailbox(store string) *Mailbox {
	at := place{f.db, []byte(strings.ToLower(store))}
	return &Mailbox{
		Items: Table[finding.Key, Item]{at, []byte(itemsTable),
			func(key finding.Key) []byte { return key[:] }, func(raw []byte) finding.Key { return finding.Key(raw) }},
		Attempts:  textTable[Attempt](at, attemptsTable),
		Folders:   textTable[Folder](at, foldersTable),
		Tags:      textTable[Tag](at, "tags"),
		Shares:    textTable[Share](at, "shares"),
		Mounts:    textTable[Mount](at, "mounts"),
		account:   textTable[Account](at, accountTable),
		floor:     textTable[ID](at, "floor"),
		milestone: textTable[int](at, "milestone"),
		rules:     &f.rules,
		place:     at,
	}
}

// Account gives nil until the mailbox has been begun.
func (m *Mailbox) Account() (*Account, error) { return m.account.Get(onlyKey) }

// SetAccount is the change that stores what Account gives.
func (m *Mailbox) SetAccount(account Account) Change { return m.account.Put(onlyKey, &account) }

// Floor gives an id up to which every item of ours in Zimbra has a record, or
// belongs to a recorded attempt.
func (m *Mailbox) Floor() (ID, error) { return orZero(m.floor.Get(onlyKey)) }

// Milestone gives the number of the last milestone that Zimbra has confirmed.
func (m *Mailbox) Milestone() (int, error) { return orZero(m.milestone.Get(onlyKey)) }

// SetMilestone is the change that stores what Milestone gives.
func (m *Mailbox) SetMilestone(number int) Change { return m.milestone.Put(onlyKey, &number) }

func orZero[V any](value *V, err error) (V, error) { return *cmp.Or(value, new(V)), err }

// SetFloor is the change that stores what Floor gives.
func (m *Mailbox) SetFloor(floor ID) Change { return m.floor.Put(onlyKey, &floor) }

// SetAttempt is the change that stores an attempt, or removes it once it is spent.
func (m *Mailbox) SetAttempt(attempt *Attempt) Change {
	if attempt.IsAllFound() {
		return m.Attempts.Delete(attempt.ID)
	}
	return m.Attempts.Put(attempt.ID, attempt)
}

// Forget removes every record of the mailbox.
func (m *Mailbox) Forget() error {
	return wrap(m.db.Update(func(tx *bolt.Tx) error {
		if err := tx.Bucket(mailboxesBucket).DeleteBucket(m.store); !errors.Is(err, bolterrors.ErrBucketNotFound) {
			return err
		}
		return nil
	}))
}

// Change is one write, which takes effect when it is committed.
type Change struct {
	table, key []byte
	value      []byte // nil deletes
	err        error
}

// Commit makes all the changes or none, and returns once they are on disk.
// Commits that arrive together share one write.
func (m *Mailbox) Commit(changes ...Change) error {
	if len(changes) == 0 {
		return nil
	}
	return wrap(m.db.Batch(func(tx *bolt.Tx) error {
		store, err := tx.Bucket(mailboxesBucket).CreateBucketIfNotExists(m.store)
		for i := 0; err == nil && i < len(changes); i++ {
			err = changes[i].apply(store)
		}
		return err
	}))
}

func (c Change) apply(store *bolt.Bucket) error {
	table, err := store.CreateBucketIfNotExists(c.table)
	if err != nil || c.err != nil {
		return errors.Join(err, c.err)
	}
	if err := store.SetSequence(store.Sequence() - summandOf(c.table, table.Get(c.key)) + summandOf(c.table, c.value)); err != nil {
		return err
	}
	if c.value == nil {
		return table.Delete(c.key)
	}
	return table.Put(c.key, c.value)
}

// ErrAccess marks every failure to read or write an open checkpoint.
var ErrAccess = errors.New("checkpoint")

func wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrAccess, err)
}
