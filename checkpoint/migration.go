package checkpoint

import (
	"maps"
	"slices"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"
)

// Migration is what holds for all mailboxes.
type Migration struct {
	// Source is the address of the server that the object ids belong to.
	Source string `json:"source"`
	// Cut is the day on which old series are split.
	Cut time.Time `json:"cut,omitzero"`
	// Zones has each source.timezone that a pass has had. Mail keeps the one it was written in.
	Zones []string `json:"zones,omitempty"`
	// Users has every name that the source's list of users has had.
	Users []string `json:"users,omitempty"`
	// Passes counts the runs that have reached their end. One that has not is resumed.
	Passes int `json:"passes,omitempty"`
}

// Migration gives the zero value before the first run.
func (f *File) Migration() (migration Migration, err error) {
	err = f.db.View(func(tx *bolt.Tx) error {
		_, err := get(tx.Bucket(metaBucket), migrationKey, &migration)
		return err
	})
	return migration, err
}

// UpdateMigration changes what Migration gives.
func (f *File) UpdateMigration(change func(*Migration)) error {
	migration, err := f.Migration()
	if err != nil {
		return err
	}
	change(&migration)
	return f.SetMigration(migration)
}

// SetMigration stores what Migration gives.
func (f *File) SetMigration(migration Migration) error {
	return f.db.Update(func(tx *bolt.Tx) error { return put(tx.Bucket(metaBucket), migrationKey, migration) })
}

// IsEmpty reports whether no mailbox has been begun.
func (f *File) IsEmpty() bool { return len(f.storesWith(accountTable)) == 0 }

// HasSourceIDs reports whether any record names an object of the server. A
// mailbox's folders are recorded before its items.
func (f *File) HasSourceIDs() bool { return len(f.serverStoresWith(foldersTable)) > 0 }

// Users gives the source's users as far as they are known: those that it has
// listed, and then, in lower case, the stores of which items have moved.
func (f *File) Users() ([]string, error) {
	migration, err := f.Migration()
	return append(migration.Users, f.serverStoresWith(itemsTable)...), err
}

// HasSentNothing reports whether a store has been begun, and has never had an item.
func (f *File) HasSentNothing(store string) bool {
	has := func(table string) bool { return slices.Contains(f.storesWith(table), store) }
	return has(accountTable) && !has(attemptsTable) && !has(itemsTable)
}

// Accounts gives those of all begun stores, by the stores' names in lower case.
func (f *File) Accounts() (_ map[string]*Account, err error) {
	accounts := map[string]*Account{}
	for _, store := range f.storesWith(accountTable) {
		if accounts[store], err = f.Mailbox(store).Account(); err != nil {
			return nil, err
		}
	}
	return accounts, nil
}

// Beside gives those of the other stores that have their place in a store's Zimbra account.
func (f *File) Beside(store, accountID string) (map[string]*Account, error) {
	accounts, err := f.Accounts()
	maps.DeleteFunc(accounts, func(other string, recorded *Account) bool {
		return recorded.ID != accountID || recorded.IsReleased() || other == strings.ToLower(store)
	})
	return accounts, err
}

func (f *File) serverStoresWith(table string) []string {
	return slices.DeleteFunc(f.storesWith(table), func(store string) bool {
		account, _ := f.Mailbox(store).Account()
		return account != nil && account.File != SourceFile{}
	})
}

func (f *File) storesWith(table string) (stores []string) {
	// Reading fails only once the file is closed.
	_ = f.db.View(func(tx *bolt.Tx) error {
		mailboxes := tx.Bucket(mailboxesBucket)
		return mailboxes.ForEachBucket(func(store []byte) error {
			if mailboxes.Bucket(store).Bucket([]byte(table)) != nil {
				stores = append(stores, string(store))
			}
			return nil
		})
	})
	return stores
}
