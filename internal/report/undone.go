package report

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"e4l2zimbra/internal/atomicfile"
)

// MarkUndone keeps the status and the user's sheet from claiming that a mailbox
// is migrated. The caller holds the checkpoint's lock.
func MarkUndone(dir, store string) error {
	if err := forgetSheet(dir, store); err != nil {
		return err
	}
	status, err := ReadStatus(dir)
	if err != nil {
		return nil //nolint:nilerr // a missing or damaged file claims nothing
	}
	for i, m := range status.Mailboxes {
		if m.key() == storeKey(store) {
			// The run's totals would still count what is gone.
			status.Progress = Progress{}
			status.Mailboxes[i] = MailboxStatus{Source: m.Source, Target: m.Target, Into: m.Into, FileStore: m.FileStore, State: Undone, Since: time.Now()}
		}
	}
	return atomicfile.WriteJSON(filepath.Join(dir, statusFile), status)
}

func forgetSheet(dir, store string) error {
	dir = filepath.Join(dir, sheetsFolder)
	sheets := readMap[sheet](filepath.Join(dir, sheetsFile))
	forgotten, known := sheets[storeKey(store)]
	if !known {
		return nil
	}
	if err := os.Remove(filepath.Join(dir, sheetName(forgotten.Account))); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	delete(sheets, storeKey(store))
	return saveSheets(dir, sheets)
}
