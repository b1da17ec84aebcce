// Package atomicfile replaces files so that a reader, or a kill, never sees
// half of one. Only the owner can read them. It does not wait for the disk:
// it is for files that the next run writes again.
package atomicfile

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
)

// File is a buffered file that takes its name on Commit. Its first write
// error sticks, and Commit returns it.
type File struct {
	*bufio.Writer
	draft *os.File
	path  string
}

// draftName matches the drafts of Create, and captures the writer's process id.
var draftName = regexp.MustCompile(`^\..+\.(\d+)-\d+\.draft$`)

// Create begins a new version of the file at path.
func Create(path string) (*File, error) {
	draft, err := os.CreateTemp(filepath.Dir(path), fmt.Sprintf(".%s.%d-*.draft", filepath.Base(path), os.Getpid()))
	if err != nil {
		return nil, err
	}
	return &File{Writer: bufio.NewWriterSize(draft, 32<<10), draft: draft, path: path}, nil
}

// Commit puts the new version in place. If it fails, the old one stays.
func (f *File) Commit() error { return f.CommitAs(f.path) }

// CommitAs is Commit under another path on the same file system.
func (f *File) CommitAs(path string) error {
	err := cmp.Or(f.Flush(), f.draft.Close())
	if err == nil {
		err = os.Rename(f.draft.Name(), path)
	}
	if err != nil {
		f.Discard()
	}
	return err
}

// Discard drops the new version.
func (f *File) Discard() {
	f.draft.Close()
	os.Remove(f.draft.Name())
}

// Write replaces the file at path with what fill writes.
func Write(path string, fill func(io.Writer) error) error {
	f, err := Create(path)
	if err != nil {
		return err
	}
	if err := fill(f); err != nil {
		f.Discard()
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return f.Commit()
}

// WriteJSON replaces the file at path with the value as JSON. It does not
// indent, for which the encoder would hold a second, larger copy.
func WriteJSON(path string, value any) error {
	return Write(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(value) })
}

// RemoveDrafts removes those that killed processes have left in a folder.
func RemoveDrafts(dir string, alive func(pid int) bool) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if match := draftName.FindStringSubmatch(entry.Name()); match != nil {
			if pid, _ := strconv.Atoi(match[1]); !alive(pid) {
				err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
			}
		}
	}
	return err
}
