package report

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"e4l2zimbra/internal/atomicfile"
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
	logFile      = "e4l2zimbra.log"
	sheetsFolder = "monday"
)

// Writer leaves the files of its Recorder's run in the state folder.
type Writer struct {
	*Recorder
	csv    *csvFiles
	status *statusWriter // of a migration
}

// NewWriter begins a run, which Finish must end. A migration takes over
// status.json, so it must hold the checkpoint's lock by now.
func NewWriter(options Options) (*Writer, error) {
	if err := os.MkdirAll(options.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("making the state folder: %w", err)
	}
	if err := atomicfile.RemoveDrafts(options.Dir, isAlive); err != nil {
		return nil, fmt.Errorf("tidying the state folder: %w", err)
	}
	csv, err := newCSVFiles(options.Dir)
	if err != nil {
		return nil, fmt.Errorf("starting the report: %w", err)
	}
	w := &Writer{Recorder: NewRecorder(options), csv: csv}
	w.rows = csv
	if options.Mode == Migrate {
		w.status = startStatusWriter(w.Recorder)
	}
	return w, nil
}

// Finish ends the run and writes its files. It returns the report even with an
// error, which is the run's own, or else that of a file.
func (w *Writer) Finish(ending Ending) (*Report, error) {
	report, runErr := w.Recorder.Finish(ending)
	for _, m := range report.Mailboxes {
		slog.Info("result", "mailbox", m.Source, "state", m.State, "counts", m.Counts)
	}
	var err error
	switch w.options.Mode {
	case DryRun:
		err = w.writeSizes()
	case Migrate:
		err = errors.Join(w.status.finish(report.Run), w.writeSheets(report))
	}
	if reportErr := w.writeReport(report); reportErr != nil {
		report.Path = ""
		err = errors.Join(err, reportErr)
	}
	return report, cmp.Or(runErr, err)
}

// writeReport writes the run's own folder, and makes its files the newest.
func (w *Writer) writeReport(report *Report) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	run, err := runs.New(w.options.Dir, w.started, string(w.options.Mode))
	if err != nil {
		w.csv.discard()
		return err
	}
	report.Kept, report.Path = run.Dir, run.Newest(pageFile)
	err = errors.Join(w.csv.commit(run), writePage(report, run.Path(pageFile)), atomicfile.WriteJSON(run.Path(jsonFile), report))
	if err != nil {
		return err
	}
	// A migration's failures are a list of work to do, which no other kind of run may replace.
	if _, err := ReadStatus(w.options.Dir); w.options.Mode != Migrate && err == nil {
		return run.Publish(pageFile, jsonFile)
	}
	return run.Publish(pageFile, jsonFile, failuresFile, subjectsFile)
}

// StartLog sends slog's output to the log in the state folder, until stop is
// called with the command's error.
func StartLog(dir, commandLine, version string) (stop func(error), err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(dir, logFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	slog.SetDefault(slog.New(slog.NewTextHandler(file, nil)))
	slog.Info("start", "command", commandLine, "version", version, "pid", os.Getpid())
	return func(err error) {
		slog.Info("end", "error", err)
		_ = file.Close()
	}, nil
}
