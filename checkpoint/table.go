package checkpoint

import (
	"iter"

	bolt "go.etcd.io/bbolt"
)

// Table holds a mailbox's records of one type.
type Table[K comparable, V any] struct {
	place
	name      []byte
	encodeKey func(K) []byte
	decodeKey func([]byte) K
}

func textTable[V any](at place, name string) Table[string, V] {
	return Table[string, V]{at, []byte(name),
		func(key string) []byte { return []byte(key) }, func(raw []byte) string { return string(raw) }}
}

func (t Table[K, V]) view(read func(*bolt.Bucket) error) error {
	return wrap(t.db.View(func(tx *bolt.Tx) error {
		store := tx.Bucket(mailboxesBucket).Bucket(t.store)
		if store == nil || store.Bucket(t.name) == nil {
			return nil
		}
		return read(store.Bucket(t.name))
	}))
}

// Get gives nil where there is no record.
func (t Table[K, V]) Get(key K) (record *V, err error) {
	err = t.view(func(table *bolt.Bucket) error {
		var value V
		found, err := get(table, t.encodeKey(key), &value)
		if found {
			record = &value
		}
		return err
	})
	return record, err
}

// GetAll is Get for each of the keys.
func (t Table[K, V]) GetAll(keys []K) (records []*V, err error) {
	records = make([]*V, len(keys))
	for i, key := range keys {
		if records[i], err = t.Get(key); err != nil {
			return nil, err
		}
	}
	return records, nil
}

// Put is the change that stores the record as it is now.
func (t Table[K, V]) Put(key K, record *V) Change {
	change := Change{table: t.name, key: t.encodeKey(key)}
	change.value, change.err = seal(change.key, record)
	return change
}

// Delete is the change that removes a record.
func (t Table[K, V]) Delete(key K) Change { return Change{table: t.name, key: t.encodeKey(key)} }

// Entry is a record with its key.
type Entry[K comparable, V any] struct {
	Key    K
	Record *V
}

const pageSize = 1000

// All goes through the records in key order. It reads a page at a time and
// holds no transaction in between, so the loop may commit.
func (t Table[K, V]) All() iter.Seq2[Entry[K, V], error] {
	return func(yield func(Entry[K, V], error) bool) {
		for from := []byte{}; ; {
			page, err := t.page(from)
			if err != nil {
				yield(Entry[K, V]{}, err)
				return
			}
			for _, entry := range page {
				if !yield(entry, nil) {
					return
				}
			}
			if len(page) < pageSize {
				return
			}
			from = append(t.encodeKey(page[pageSize-1].Key), 0)
		}
	}
}

func (t Table[K, V]) page(from []byte) (page []Entry[K, V], err error) {
	err = t.view(func(table *bolt.Bucket) error {
		cursor := table.Cursor()
		for key, sealed := cursor.Seek(from); key != nil && len(page) < pageSize; key, sealed = cursor.Next() {
			record := new(V)
			if err := decode(key, sealed, record); err != nil {
				return err
			}
			page = append(page, Entry[K, V]{t.decodeKey(key), record})
		}
		return nil
	})
	return page, err
}

// Load gives all the records of a small table.
func (t Table[K, V]) Load() (map[K]*V, error) {
	records := map[K]*V{}
	for entry, err := range t.All() {
		if err != nil {
			return nil, err
		}
		records[entry.Key] = entry.Record
	}
	return records, nil
}
