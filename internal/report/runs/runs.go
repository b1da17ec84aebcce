// Package runs keeps the files of every run, each in a folder of its own below
// state/runs. The state folder itself has a copy of the newest of each name.
package runs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"e4l2zimbra/internal/atomicfile"
)

// Run is the folder of one run.
type Run struct {
	Dir   string // absolute
	state string
}

// New makes the folder. Its name sorts by time, and says what ran.
func New(state string, started time.Time, what string) (Run, error) {
	state, err := filepath.Abs(state)
	if err != nil {
		return Run{}, err
	}
	all := filepath.Join(state, "runs")
	if err := os.MkdirAll(all, 0o700); err != nil {
		return Run{}, err
	}
	name := started.UTC().Format("2006-01-02T150405.000Z") + "-" + what
	run := Run{filepath.Join(all, name), state}
	for n := 2; ; n++ {
		if err := os.Mkdir(run.Dir, 0o700); !errors.Is(err, fs.ErrExist) {
			return run, err
		}
		run.Dir = filepath.Join(all, fmt.Sprint(name, "-", n))
	}
}

// Path gives the place of one of the run's files.
func (r Run) Path(name string) string { return filepath.Join(r.Dir, name) }

// Newest gives the place of a published file.
func (r Run) Newest(name string) string { return filepath.Join(r.state, name) }

// Publish copies files to the state folder. A link would let an edit there change the record.
func (r Run) Publish(names ...string) (err error) {
	for _, name := range names {
		err = errors.Join(err, atomicfile.Write(r.Newest(name), func(w io.Writer) error {
			kept, err := os.Open(r.Path(name))
			if err != nil {
				return err
			}
			defer kept.Close()
			_, err = io.Copy(w, kept)
			return err
		}))
	}
	return err
}
