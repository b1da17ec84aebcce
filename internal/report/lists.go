package report

import (
	"encoding/csv"
	"errors"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"e4l2zimbra/internal/atomicfile"
	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/report/runs"
)

// The files in the state folder.
const (
	pageFile     = "report.html"
	jsonFile     = "report.json"
	failuresFile = "failures.csv"
	subjectsFile = "subjects.csv"
	sizesFile    = "sizes.json"
	limitsFile   = "upload-limits.json"
	statusFile   = "status.json"
	mondayFolder = "monday"
)

// lists are the two files that have no bound, and so are written as the run goes.
type lists struct{ failures, subjects *table }

func newLists(dir string) (*lists, error) {
	failures, err := newTable(filepath.Join(dir, failuresFile), "mailbox", "folder", "item", "kind", "date", "count", "code", "cause", "detail", "remedy")
	if err != nil {
		return nil, err
	}
	subjects, err := newTable(filepath.Join(dir, subjectsFile), "mailbox", "folder", "item", "date", "outcome", "code", "subject")
	if err != nil {
		failures.file.Discard()
		return nil, err
	}
	return &lists{failures: failures, subjects: subjects}, nil
}

func (l *lists) failure(c Case) {
	if l == nil {
		return
	}
	f := c.Finding
	l.failures.add(c.Mailbox, c.Folder, c.Object, string(c.Kind), timestamp(c.Date), strconv.Itoa(max(c.Count, 1)), f.Code, f.Summary, f.Detail, f.Remedy)
}

func (l *lists) subject(c Case, outcome, subject string) {
	if l != nil && subject != "" {
		l.subjects.add(c.Mailbox, c.Folder, c.Object, timestamp(c.Date), outcome, c.Finding.Code, subject)
	}
}

func (l *lists) commit(run runs.Run) error {
	return errors.Join(l.failures.commit(run.Path(failuresFile)), l.subjects.commit(run.Path(subjectsFile)))
}

func (l *lists) discard() {
	l.failures.file.Discard()
	l.subjects.file.Discard()
}

func timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339)
}

type table struct {
	file   *atomicfile.File
	writer *csv.Writer
}

// newTable begins with a byte order mark, without which Excel misreads UTF-8.
func newTable(path string, header ...string) (*table, error) {
	file, err := atomicfile.Create(path)
	if err != nil {
		return nil, err
	}
	t := &table{file: file, writer: csv.NewWriter(file)}
	header[0] = "\uFEFF" + header[0]
	t.add(header...)
	return t, nil
}

func (t *table) add(cells ...string) {
	for i, cell := range cells {
		cells[i] = inert(cell)
	}
	_ = t.writer.Write(cells) // the error sticks, and commit returns it
}

func (t *table) commit(path string) error {
	t.writer.Flush()
	return t.file.CommitAs(path)
}

// inert keeps a spreadsheet from taking text for a formula. Where the locale's
// separator is a semicolon, a new cell begins after each one.
func inert(cell string) string {
	if strings.Contains(cell, ";") {
		parts := strings.Split(cell, ";")
		for i, part := range parts {
			parts[i] = inert(part)
		}
		return strings.Join(parts, ";")
	}
	cell = human.Safe(cell)
	if start := strings.TrimLeft(cell, ` "`); start != "" && strings.IndexByte("=+-@", start[0]) >= 0 {
		return "'" + cell
	}
	return cell
}
