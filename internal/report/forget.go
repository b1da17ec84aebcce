package report

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"e4l2zimbra/internal/atomicfile"
)

// Forget takes a mailbox that has been undone out of the status and the users'
// sheets. The caller holds the checkpoint.
func Forget(dir, store string) error {
	if status, err := ReadStatus(dir); err == nil {
		status.Mailboxes = slices.DeleteFunc(status.Mailboxes, func(m MailboxStatus) bool { return storeKey(m.Source) == storeKey(store) })
		if err := atomicfile.WriteJSON(filepath.Join(dir, statusFile), status); err != nil {
			return err
		}
	}
	dir = filepath.Join(dir, mondayFolder)
	var sheets map[string]sheet
	_ = readJSON(filepath.Join(dir, sheetsFile), &sheets) // missing or damaged: there is nothing to forget
	forgotten, known := sheets[storeKey(store)]
	if !known {
		return nil
	}
	if err := os.Remove(filepath.Join(dir, sheetName(forgotten.Account))); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	delete(sheets, storeKey(store))
	return atomicfile.WriteJSON(filepath.Join(dir, sheetsFile), sheets)
}
