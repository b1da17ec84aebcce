package source

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"e4l2zimbra/mapi"
)

// Most large values are a few KiB, for which a file costs more than the call
// that fetched them. So an item keeps this much in memory, and the rest on disk.
const spoolMemory = 256 << 10

var scratchPool = sync.Pool{New: func() any { return new([spoolMemory]byte) }}

// spool keeps the large values of one item.
type spool struct {
	dir      string
	pace     func(bytes int) error // waits for the rate limit
	inMemory int
	file     *os.File
	onDisk   int64
}

func unpaced(int) error { return nil }

// prepareSpoolDir makes the folder, and removes what a killed run left in it.
func prepareSpoolDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	leftovers, err := os.ReadDir(dir)
	for _, leftover := range leftovers {
		// This fails, or does no harm, where another run still has the file open.
		_ = os.Remove(filepath.Join(dir, leftover.Name()))
	}
	return err
}

// Keep implements mapi.Spool.
func (s *spool) Keep(write func(io.Writer) error) (mapi.Blob, error) {
	scratch := scratchPool.Get().(*[spoolMemory]byte)
	defer scratchPool.Put(scratch)
	start := s.onDisk
	value := &spoolWriter{spool: s, pending: scratch[:0]}
	if err := write(value); err != nil {
		return mapi.Blob{}, err
	}
	if s.onDisk == start && s.inMemory+len(value.pending) <= spoolMemory {
		s.inMemory += len(value.pending)
		return mapi.BlobOf(bytes.Clone(value.pending)), nil
	}
	if err := value.flush(); err != nil {
		return mapi.Blob{}, err
	}
	return mapi.NewBlob(s.file, start, s.onDisk-start), nil
}

func (s *spool) appendToFile(data []byte) (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp(s.dir, "item-"); err != nil {
			return err
		}
		// Where an open file can be unlinked, not even kill -9 leaves mail behind.
		_ = os.Remove(s.file.Name())
	}
	written, err := s.file.Write(data)
	s.onDisk += int64(written)
	return err
}

func (s *spool) close() {
	if s.file != nil {
		// Nothing reads the file again, and the next run removes a leftover.
		_ = errors.Join(s.file.Close(), os.Remove(s.file.Name()))
	}
}

// spoolWriter gathers one value, and moves it to the file whenever it is full.
type spoolWriter struct {
	spool   *spool
	pending []byte
}

func (w *spoolWriter) Write(data []byte) (int, error) {
	if err := w.spool.pace(len(data)); err != nil {
		return 0, err
	}
	for rest := data; ; {
		fits := min(len(rest), cap(w.pending)-len(w.pending))
		w.pending = append(w.pending, rest[:fits]...)
		rest = rest[fits:]
		if len(rest) == 0 {
			return len(data), nil
		}
		if err := w.flush(); err != nil {
			return len(data) - len(rest), err
		}
	}
}

func (w *spoolWriter) flush() error {
	err := w.spool.appendToFile(w.pending)
	w.pending = w.pending[:0]
	return err
}
