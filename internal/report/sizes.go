package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/atomicfile"
)

// Sizes is what dry runs have measured, by store name in lower case.
type Sizes map[string]Size

// Size is what a mailbox will need in Zimbra. Skipped items are not in it.
type Size struct {
	Measured time.Time      `json:"measured"` // zero for a mailbox that no dry run has finished
	Items    int            `json:"items"`
	Bytes    int64          `json:"bytes"`
	Contacts int            `json:"contacts"` // with distribution lists, as Zimbra counts them
	Largest  int64          `json:"largest_item"`
	Rows     int            `json:"rows"`    // the sum of Folders
	Folders  map[string]int `json:"folders"` // rows listed, by source folder id
}

// Of gives a store's size, whatever its letter case.
func (s Sizes) Of(store string) Size { return s[storeKey(store)] }

func (s *Size) add(it *Item) {
	s.Items += it.count()
	s.Bytes += it.Bytes
	s.Largest = max(s.Largest, it.Bytes)
	if it.Kind == finding.Contact || it.Kind == finding.DistList {
		s.Contacts += it.count()
	}
}

// Delivered is how much of a mailbox's Size migrations have brought to Zimbra.
type Delivered struct {
	Bytes    int64 `json:"bytes"`
	Contacts int   `json:"contacts"`
}

// deliveredAfter adds this run to the earlier ones. Both counts of those can be
// too low: their own after a kill, and this run's until it has listed everything.
func (m *Mailbox) deliveredAfter(earlier Delivered) Delivered {
	return Delivered{
		Bytes:    max(earlier.Bytes, m.found.Bytes) + m.added.Bytes,
		Contacts: max(earlier.Contacts, m.found.Contacts) + m.added.Contacts,
	}
}

// UploadLimits are what check has last read from Zimbra, by store name in lower case.
type UploadLimits map[string]int64

// DefaultUploadLimit is zimbraFileUploadMaxSize as Zimbra ships.
const DefaultUploadLimit = 10 << 20

// Of gives a store's limit, or the default where check has not seen it.
func (l UploadLimits) Of(store string) int64 {
	if limit, known := l[storeKey(store)]; known {
		return limit
	}
	return DefaultUploadLimit
}

// ReadUploadLimits gives none where the file is missing or damaged.
func ReadUploadLimits(dir string) UploadLimits {
	return readMap[int64](filepath.Join(dir, limitsFile))
}

// KeepUploadLimits adds to the known limits.
func KeepUploadLimits(dir string, byStore map[string]int64) error {
	limits := ReadUploadLimits(dir)
	for store, limit := range byStore {
		limits[storeKey(store)] = limit
	}
	return atomicfile.WriteJSON(filepath.Join(dir, limitsFile), limits)
}

// ReadSizes reads a state folder's sizes. Before the first dry run they are empty.
func ReadSizes(dir string) (Sizes, error) {
	var sizes Sizes
	if err := readJSON(filepath.Join(dir, sizesFile), &sizes); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return sizes, nil
}

func readJSON(path string, value any) error {
	raw, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(raw, value); err != nil {
		return fmt.Errorf("%s is damaged, and can be deleted: %w", path, err)
	}
	return nil
}

// readMap gives an empty map for a file that is missing or damaged, which the caller will replace.
func readMap[V any](path string) map[string]V {
	var entries map[string]V
	if readJSON(path, &entries) != nil || entries == nil {
		return map[string]V{}
	}
	return entries
}

// writeSizes replaces the sizes of the mailboxes that were read to the end.
func (w *Writer) writeSizes() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	path := filepath.Join(w.options.Dir, sizesFile)
	sizes := readMap[Size](path)
	for _, m := range w.mailboxes {
		if m.state != Finished {
			continue
		}
		size := m.size
		size.Measured = m.changedAt
		size.Folders = map[string]int{}
		for _, f := range m.folders {
			if f.listed {
				size.Folders[f.ID] = f.rows
				size.Rows += f.rows
			}
		}
		sizes[storeKey(m.row.Store())] = size
	}
	return atomicfile.WriteJSON(path, sizes)
}
