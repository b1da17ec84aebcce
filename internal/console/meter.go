package console

import (
	"fmt"
	"time"

	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/report"
)

// window is how far back the rate looks. An average over the whole run would
// be useless after a resume, whose first items cost nothing.
const window = 20 * time.Second

// meter derives rates from successive moments of a run.
type meter struct{ past []report.Progress }

// reading is a moment of a run with its rates a second, zero where unknown.
type reading struct {
	report.Progress
	itemRate, byteRate float64
}

func (m *meter) read(p report.Progress) reading {
	m.past = append(m.past, p)
	for p.Elapsed-m.past[0].Elapsed > window {
		m.past = m.past[1:]
	}
	r := reading{Progress: p}
	oldest := m.past[0]
	if span := p.Elapsed - oldest.Elapsed; span >= time.Second {
		r.itemRate = float64(p.Done-oldest.Done) / span.Seconds()
		r.byteRate = float64(p.Bytes-oldest.Bytes) / span.Seconds()
	}
	return r
}

// facts lists what there is to say, the most important first.
func (r reading) facts() []string {
	if r.Total == 0 {
		return []string{"reading the folders"}
	}
	facts := []string{human.Count(r.Done) + "/" + human.Plural(r.Total, "item")}
	if r.Failed > 0 {
		facts = append(facts, human.Count(r.Failed)+" failed")
	}
	facts = append(facts, human.Bytes(r.Bytes))
	if r.itemRate > 0 && r.Total > r.Done {
		left := time.Duration(float64(r.Total-r.Done) / r.itemRate * float64(time.Second))
		facts = append(facts, human.Duration(left)+" left")
	}
	switch {
	case r.itemRate >= 10:
		facts = append(facts, human.Count(int(r.itemRate+0.5))+"/s")
	case r.itemRate > 0:
		facts = append(facts, fmt.Sprintf("%.1f/s", r.itemRate))
	}
	if r.byteRate > 0 {
		facts = append(facts, human.Bytes(int64(r.byteRate))+"/s")
	}
	if r.Mailboxes > 1 {
		facts = append(facts, human.Count(r.MailboxesDone)+"/"+human.Plural(r.Mailboxes, "mailbox"))
	}
	return facts
}

// percent stays below 100 while a mailbox may still list more.
func (r reading) percent() int {
	percent := 100 * r.Done / max(r.Total, 1)
	if r.MailboxesDone < r.Mailboxes {
		return min(percent, 99)
	}
	return percent
}
