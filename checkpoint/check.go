package checkpoint

import (
	"cmp"
	"fmt"

	bolt "go.etcd.io/bbolt"
)

// checkFile reads every page and checks every value.
func checkFile(tx *bolt.Tx) error {
	if first, _ := tx.Cursor().First(); first == nil {
		return nil
	}
	var format int
	if found, err := get(tx.Bucket(metaBucket), formatKey, &format); !found || err != nil {
		return errDamaged
	}
	if format > FormatVersion {
		return fmt.Errorf("%w (format %d; this one reads %d)", ErrNewerFormat, format, FormatVersion)
	}
	_, rulesErr := checkTable(rulesBucket, tx.Bucket(rulesBucket))
	_, metaErr := checkTable(metaBucket, tx.Bucket(metaBucket))
	mailboxes := tx.Bucket(mailboxesBucket)
	mailboxErr := mailboxes.ForEach(func(store, _ []byte) error { return checkMailbox(mailboxes.Bucket(store)) })
	damage := cmp.Or(rulesErr, metaErr, mailboxErr)
	if damage == nil {
		// This runs in a goroutine of its own, where a memory fault would be fatal.
		for err := range tx.Check() {
			damage = fmt.Errorf("%w: %w", errDamaged, err)
		}
	}
	return damage
}

func checkMailbox(store *bolt.Bucket) error {
	var total uint64
	err := store.ForEach(func(name, _ []byte) error {
		sum, err := checkTable(name, store.Bucket(name))
		total += sum
		return err
	})
	if err == nil && total != store.Sequence() {
		return fmt.Errorf("%w: records are missing", errDamaged)
	}
	return err
}

func checkTable(name []byte, table *bolt.Bucket) (sum uint64, err error) {
	err = table.ForEach(func(key, sealed []byte) error {
		sum += summandOf(name, sealed)
		_, err := unseal(key, sealed)
		return err
	})
	return sum, err
}
