// Package undo removes from Zimbra what the migration created, and nothing else.
// Whatever cannot be proved untouched stays, and keeps its record. Each removal
// is announced in the checkpoint first, so that after a kill both undo and
// migrate can carry on.
//
//	undo.go, mailbox.go       choosing the mailboxes, and the steps for one of them
//	items.go, folders.go      removing items, and then folders and tags
//	handover.go               what passes to the account's other rows
//	claim.go                  what the account's claim says afterwards
//	result.go, findings.go    what was removed, and why the rest was kept
package undo

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/atomicfile"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/pipeline"
	"e4l2zimbra/internal/engine/source"
	"e4l2zimbra/internal/engine/source/open"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/report/runs"
)

// ErrDeclined means that the plan was not confirmed, and nothing was changed.
var ErrDeclined = errors.New("not confirmed, so nothing was removed")

// job is what all mailboxes of an undo share.
type job struct {
	config *config.Config
	server *account.Server
	file   *checkpoint.File
	// recorder only feeds the progress display, and takes recovery's notes.
	recorder *report.Recorder
	// shown is the recorder once the plan is agreed to. Until then there is no progress.
	shown    atomic.Pointer[report.Recorder]
	statusMu sync.Mutex
}

// Run counts what would go, has confirm agree to that, and removes it. The
// result is nil if nothing was changed because of an error.
func Run(ctx context.Context, setup pipeline.Setup, confirm func(plan *Result) bool) (_ *Result, err error) {
	j := &job{config: setup.Config}
	if err := j.config.RequireTarget(); err != nil {
		return nil, err
	}
	// With a mistaken state folder, an empty checkpoint would only say that all is done.
	if _, err := os.Stat(filepath.Join(j.config.State, checkpoint.FileName)); err != nil {
		return nil, noCheckpoint.With("%v", err)
	}
	if j.file, err = checkpoint.Open(j.config.State, "undo"); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, j.file.Close()) }()
	rows, err := j.chooseMailboxes(ctx, setup)
	if err != nil {
		return nil, err
	}
	j.recorder = report.NewRecorder(report.Options{})
	if err := j.connect(ctx, setup); err != nil {
		return nil, err
	}
	mailboxes := make([]*mailbox, len(rows))
	for i, row := range rows {
		mailboxes[i] = &mailbox{job: j, row: row, records: j.file.Mailbox(row.Store()), progress: j.recorder.Mailbox(row)}
	}
	plan, err := j.each(ctx, mailboxes, (*mailbox).plan)
	if err != nil {
		return nil, err
	}
	if !plan.hasWork() {
		return plan, nil
	}
	if !confirm(plan) {
		return nil, ErrDeclined
	}
	j.shown.Store(j.recorder)
	if setup.Watch != nil {
		defer setup.Watch(j.recorder.Progress)()
	}
	started := time.Now()
	result, err := j.each(ctx, mailboxes, (*mailbox).undo)
	return result, errors.Join(err, j.saveResult(result, started))
}

func (j *job) saveResult(result *Result, started time.Time) error {
	run, err := runs.New(j.config.State, started, "undo")
	if err != nil {
		return err
	}
	return atomicfile.WriteJSON(run.Path("undo.json"), result)
}

func (j *job) markStatus(store string) error {
	j.statusMu.Lock()
	defer j.statusMu.Unlock()
	return report.MarkUndone(j.config.State, store)
}

// chooseMailboxes needs the source only where there is no list.
func (j *job) chooseMailboxes(ctx context.Context, setup pipeline.Setup) (_ []config.Mailbox, err error) {
	if setup.Config.List != "" {
		rows, err := setup.Config.Choose(nil, setup.Only)
		if err != nil {
			return nil, err
		}
		return j.asBegun(rows)
	}
	if setup.EarlierUsers, err = j.file.Users(); err != nil {
		return nil, err
	}
	pipeline, err := pipeline.ConnectWithoutItems(ctx, setup)
	if err != nil {
		return nil, err
	}
	return pipeline.Mailboxes, nil
}

// asBegun gives each file the row that it was begun in, which has another store's
// name if its target or `into` has been changed since.
func (j *job) asBegun(rows []config.Mailbox) (begun []config.Mailbox, _ error) {
	var moved, unchanged []config.Mailbox
	for _, row := range rows {
		err := open.Identify(row, func(file source.Replaceable) error {
			earlier, changed, err := account.Row{Mailbox: row, Opened: file, List: j.config.Mailboxes, Checkpoint: j.file}.Earlier()
			if changed {
				moved = append(moved, earlier)
			} else {
				unchanged = append(unchanged, row)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	// Another row may have taken the place of one that has changed.
	seen := map[string]bool{}
	for _, row := range append(moved, unchanged...) {
		store := strings.ToLower(row.Store())
		if !seen[store] {
			begun = append(begun, row)
		}
		seen[store] = true
	}
	return begun, nil
}

func (j *job) connect(ctx context.Context, setup pipeline.Setup) (err error) {
	if j.server, err = account.Connect(ctx, j.config, setup.ShowWaits(&j.shown)); err != nil {
		return err
	}
	// Where no account is the recorded one, target.url is more likely wrong than all were made anew.
	if len(setup.Only) == 0 && !j.file.IsEmpty() {
		err = j.server.RefuseOtherZimbra(ctx, j.file, j.config.Mailboxes, func(row config.Mailbox, recorded *checkpoint.Account) (config.Mailbox, bool) {
			return account.RecordedRow(row, recorded), true
		})
	}
	return err
}

// each takes a step in several accounts at once.
func (j *job) each(ctx context.Context, mailboxes []*mailbox, step func(*mailbox, context.Context) error) (*Result, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(j.config.Limits.ParallelMailboxes)
	for _, ofAccount := range account.ByAccount(mailboxes, func(m *mailbox) config.Mailbox { return m.row }) {
		group.Go(func() (err error) {
			for _, m := range ofAccount {
				err = m.take(ctx, step, err)
			}
			return err
		})
	}
	err := group.Wait()
	result := &Result{}
	for _, m := range mailboxes {
		result.Mailboxes = append(result.Mailboxes, m.result)
	}
	result.sum()
	return result, err
}

// take takes a step, unless the mailbox or the run has stopped. It gives the error that stops the run.
func (m *mailbox) take(ctx context.Context, step func(*mailbox, context.Context) error, runErr error) error {
	if m.result.Stop != nil {
		return runErr
	}
	m.result = MailboxResult{Source: m.row.Source, Target: m.row.Target}
	err := cmp.Or(runErr, context.Cause(ctx))
	if err == nil {
		err = step(m, ctx)
	}
	if err == nil {
		return nil
	}
	verdict := triage.Sort(err)
	slog.Error("mailbox stops", "mailbox", m.row.Source, "cause", verdict.Error())
	m.result.Stop = &verdict.Finding
	if verdict.Class == triage.RunStops || ctx.Err() != nil {
		return err
	}
	return nil
}
