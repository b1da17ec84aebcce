package report

import (
	"encoding/csv"
	"errors"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"e4l2zimbra/internal/atomicfile"
	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/report/runs"
)

// csvFiles have no bound, and so are written as the run goes.
type csvFiles struct{ failures, subjects *table }

func newCSVFiles(dir string) (*csvFiles, error) {
	failures, err := newTable(filepath.Join(dir, failuresFile), "mailbox", "folder", "item", "kind", "date", "count", "code", "cause", "detail", "remedy")
	if err != nil {
		return nil, err
	}
	subjects, err := newTable(filepath.Join(dir, subjectsFile), "mailbox", "folder", "item", "date", "outcome", "code", "subject")
	if err != nil {
		failures.file.Discard()
		return nil, err
	}
	return &csvFiles{failures: failures, subjects: subjects}, nil
}

func (c *csvFiles) addFailure(p PlacedFinding) {
	f := p.Finding
	c.failures.add(p.Mailbox, p.Folder, p.Object, string(p.Kind), timestamp(p.Date), strconv.Itoa(max(p.Count, 1)), f.Code, f.Summary, f.Detail, f.Remedy)
}

func (c *csvFiles) addSubject(p PlacedFinding, outcome, subject string) {
	if subject != "" {
		c.subjects.add(p.Mailbox, p.Folder, p.Object, timestamp(p.Date), outcome, p.Finding.Code, subject)
	}
}

func (c *csvFiles) commit(run runs.Run) error {
	return errors.Join(c.failures.commit(run.Path(failuresFile)), c.subjects.commit(run.Path(subjectsFile)))
}

func (c *csvFiles) discard() {
	c.failures.file.Discard()
	c.subjects.file.Discard()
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
		cells[i] = escapeFormulas(cell)
	}
	_ = t.writer.Write(cells) // the error sticks, and commit returns it
}

func (t *table) commit(path string) error {
	t.writer.Flush()
	return t.file.CommitAs(path)
}

// escapeFormulas keeps a spreadsheet from taking text for a formula. Where the
// locale's separator is a semicolon, a new cell begins after each one.
func escapeFormulas(cell string) string {
	return formulaStart.ReplaceAllString(human.Safe(cell), "$1'$2")
}

var formulaStart = regexp.MustCompile(`(^|;)([ "]*[=+@-])`)
