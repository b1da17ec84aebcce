package zimbrasim

import (
	"bytes"
	"errors"
	"io"
	"os"
	"sync"
)

// blob is a run of bytes in a file or in memory.
type blob struct {
	source       io.ReaderAt
	offset, size int64
}

func blobOf(data []byte) blob { return blob{bytes.NewReader(data), 0, int64(len(data))} }

func (b blob) open() *io.SectionReader { return io.NewSectionReader(b.source, b.offset, b.size) }

func (b blob) slice(from, to int64) blob { return blob{b.source, b.offset + from, to - from} }

func (b blob) bytes() []byte { return readAll(b.open()) }

func readAll(r io.Reader) []byte {
	data, err := io.ReadAll(r)
	check(err)
	return data
}

// tempFile is gone once closed or, where the system allows, once the process ends.
type tempFile struct {
	*os.File
	unlinked bool
}

func newTempFile() (*tempFile, error) {
	file, err := os.CreateTemp("", "zimbrasim-")
	if err != nil {
		return nil, err
	}
	return &tempFile{file, os.Remove(file.Name()) == nil}, nil
}

func (f *tempFile) discard() {
	_ = f.Close()
	if !f.unlinked {
		_ = os.Remove(f.Name())
	}
}

// blobStore is one file that only grows.
type blobStore struct {
	mu     sync.Mutex
	file   *tempFile
	end    int64
	closed bool
}

// keep stores the pieces as one blob.
func (s *blobStore) keep(pieces ...blob) blob {
	var size int64
	for _, piece := range pieces {
		size += piece.size
	}
	file, offset := s.reserve(size)
	out := io.NewOffsetWriter(file, offset)
	for _, piece := range pieces {
		piece.copyTo(out)
	}
	return blob{file, offset, size}
}

var copyBuffers = sync.Pool{New: func() any { return new([128 << 10]byte) }}

func (b blob) copyTo(w io.Writer) {
	buffer := copyBuffers.Get().(*[128 << 10]byte)
	defer copyBuffers.Put(buffer)
	_, err := io.CopyBuffer(w, b.open(), buffer[:])
	check(err)
}

func (s *blobStore) reserve(size int64) (*tempFile, int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		check(errors.New("the server has stopped"))
	}
	if s.file == nil {
		file, err := newTempFile()
		check(err)
		s.file = file
	}
	s.end += size
	return s.file, s.end - size
}

func (s *blobStore) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil && !s.closed {
		s.file.discard()
	}
	s.closed = true
}
