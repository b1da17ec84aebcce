// Package checkpoint remembers, in one bbolt file, what has been delivered and
// what is in doubt. An item that failed has no record, so the next run tries it
// again. docs/internals/checkpoint.md describes the format.
//
//	file.go, holder.go        opening the file, and who holds its lock
//	value.go, check.go        a value with its checksum, and the check of the whole file
//	migration.go              what holds for all mailboxes
//	mailbox.go, table.go      one store's tables, and committing changes to them
//	item.go, attempt.go       the records of items, and of batches in doubt
//	records.go                those of the account, folders, tags and shares
//	rules.go                  the findings that an item's record keeps
package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// FormatVersion changes only together with a migration of older files.
const FormatVersion = 1

// FileName is the checkpoint's name in the state folder.
const FileName = "checkpoint.db"

var (
	metaBucket      = []byte("meta")
	mailboxesBucket = []byte("mailboxes")
	formatKey       = []byte("format")
	migrationKey    = []byte("migration")
)

// ErrNewerFormat means that a later release wrote the file.
var ErrNewerFormat = errors.New("the checkpoint was written by a later release of e4l2zimbra; use that release")

// errDamaged marks what a rebuild cures, unlike a missing right or a full disk.
var errDamaged = errors.New("the checkpoint is damaged")

// File is an open checkpoint. One process holds it at a time.
type File struct {
	db    *bolt.DB
	rules ruleTable
	// SetAside is the new path of a damaged file that Open replaced, if any.
	SetAside string
}

// Open opens or creates the checkpoint in dir for the named command. It reads
// the whole file first; a damaged one is set aside and an empty one begun.
func Open(dir, command string) (*File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	path := filepath.Join(dir, FileName)
	file := &File{}
	err := file.open(path, false)
	if errors.Is(err, errDamaged) {
		file.SetAside = path + ".damaged-" + time.Now().UTC().Format("20060102T150405")
		if err = os.Rename(path, file.SetAside); err == nil {
			err = file.open(path, false)
		}
	}
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, readHolder(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if err := writeHolder(dir, command); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// OpenReadOnly is for a command that records nothing. It fails where the checkpoint is absent, damaged or held.
func OpenReadOnly(dir, command string) (*File, error) {
	file := &File{}
	err := file.open(filepath.Join(dir, FileName), true)
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, readHolder(dir)
	}
	if err != nil {
		return nil, err
	}
	// A reader keeps a migration out too. The state folder may be read-only.
	_ = writeHolder(dir, command)
	return file, nil
}

func (f *File) open(path string, readOnly bool) (err error) {
	// bbolt reports a bad page by a panic, and a cut file by a memory fault.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	f.db = nil
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errDamaged, cause)
		}
		if err != nil && f.db != nil {
			_ = f.db.Close()
		}
	}()
	f.db, err = bolt.Open(path, 0o600, &bolt.Options{Timeout: time.Millisecond, FreelistType: bolt.FreelistMapType, ReadOnly: readOnly})
	if err != nil {
		return openError(err)
	}
	f.db.MaxBatchDelay = time.Millisecond
	if err := f.db.View(checkFile); err != nil {
		return err
	}
	if readOnly {
		return f.db.View(f.rules.load)
	}
	return f.db.Update(f.initialize)
}

// openError tells a file that bbolt cannot understand from one it cannot reach.
func openError(err error) error {
	var pathError *fs.PathError
	var systemError interface{ Temporary() bool }
	if errors.Is(err, bolterrors.ErrTimeout) || errors.As(err, &pathError) || errors.As(err, &systemError) {
		return err
	}
	return fmt.Errorf("%w: %w", errDamaged, err)
}

func (f *File) initialize(tx *bolt.Tx) error {
	for _, name := range [][]byte{metaBucket, mailboxesBucket, rulesBucket} {
		if _, err := tx.CreateBucketIfNotExists(name); err != nil {
			return err
		}
	}
	if err := f.rules.load(tx); err != nil {
		return err
	}
	return put(tx.Bucket(metaBucket), formatKey, FormatVersion)
}

// Close releases the file.
func (f *File) Close() error { return f.db.Close() }
