package report

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"e4l2zimbra/internal/atomicfile"
)

const statusInterval = time.Second

// statusWriter keeps status.json up to date, since the checkpoint's lock keeps
// other processes out of the checkpoint.
type statusWriter struct {
	recorder *Recorder
	earlier  map[string]MailboxStatus
	stop     chan struct{}
}

func startStatusWriter(r *Recorder) *statusWriter {
	w := &statusWriter{recorder: r, earlier: map[string]MailboxStatus{}, stop: make(chan struct{})}
	last, err := ReadStatus(r.options.Dir)
	if err == nil { // a damaged file is replaced
		last.end(last.State) // none of its mailboxes is running any more
		for _, m := range last.Mailboxes {
			w.earlier[m.key()] = m
		}
	}
	w.update()
	go w.keepUpdating()
	return w
}

func (w *statusWriter) keepUpdating() {
	ticks := time.Tick(statusInterval)
	for {
		select {
		case <-ticks:
			w.update()
		case <-w.stop:
			return
		}
	}
}

// update may fail: that is no reason to stop a migration, and finish reports a
// fault that lasts.
func (w *statusWriter) update() { _ = w.write(w.snapshot()) }

func (w *statusWriter) finish(run Run) error {
	w.stop <- struct{}{} // waits for an update that is under way
	status := w.snapshot()
	status.Error = run.Error
	status.end(run.State)
	return w.write(status)
}

func (w *statusWriter) write(status *Status) error {
	return atomicfile.WriteJSON(filepath.Join(w.recorder.options.Dir, statusFile), status)
}

func (w *statusWriter) snapshot() *Status {
	r := w.recorder
	status := &Status{State: Running, PID: os.Getpid(), Host: hostname(), Started: r.started, Heartbeat: time.Now(), Progress: r.Progress()}
	mailboxes := maps.Clone(w.earlier)

	r.mu.Lock()
	places := map[string]string{}
	for key, m := range r.byStore {
		places[m.row.Source] = key
		// Until a mailbox is begun, what an earlier run said of it still holds.
		if _, known := mailboxes[key]; !known || m.state != Queued {
			mailboxes[key] = MailboxStatus{
				MailboxSummary: m.summary(), Since: m.changedAt, Done: m.done, Total: m.total(), Causes: slices.Clone(m.causes),
				Delivered: m.deliveredAfter(w.earlier[key].Delivered),
			}
		}
	}
	r.mu.Unlock()
	// A file whose row now names another place leaves no empty line for the earlier one.
	maps.DeleteFunc(mailboxes, func(key string, m MailboxStatus) bool {
		return cmp.Or(places[m.Source], key) != key && m.Delivered == Delivered{}
	})

	status.Mailboxes = slices.AppendSeq([]MailboxStatus{}, maps.Values(mailboxes))
	slices.SortFunc(status.Mailboxes, func(a, b MailboxStatus) int { return cmp.Compare(storeKey(a.Source), storeKey(b.Source)) })
	return status
}
