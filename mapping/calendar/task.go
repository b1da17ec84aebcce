package calendar

import (
	"cmp"
	"math"
	"strconv"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapi/recurrence"
	"e4l2zimbra/mapping/contentline"
	"e4l2zimbra/mapping/model"
)

// taskStatus is a STATUS, with Zimbra's parameter for the two that iCalendar lacks.
type taskStatus struct{ ical, parameter, zimbra string }

var (
	notStarted   = taskStatus{ical: "NEEDS-ACTION", zimbra: "NEED"}
	completed    = taskStatus{ical: "COMPLETED", zimbra: "COMP"}
	taskStatuses = map[int64]taskStatus{
		0: notStarted,
		1: {ical: "IN-PROCESS", zimbra: "INPR"},
		2: completed,
		3: {"IN-PROCESS", "X-ZIMBRA-STATUS-WAITING", "WAITING"},
		4: {"IN-PROCESS", "X-ZIMBRA-STATUS-DEFERRED", "DEFERRED"},
	}
)

type progress struct {
	status    taskStatus
	percent   int
	completed time.Time
}

// Task maps a task. It fails only where a body or a file cannot be read back.
func Task(item *mapi.Item, ctx *model.Context, found *finding.List) (*Entry, error) {
	m := newMapper(item, ctx, found)
	m.entry.task = true
	task := component{details: m.readDetails(item, m.readContent(item, nil))}
	task.progress = m.readProgress()
	task.ownAnswer = accepted
	m.readTaskDates(&task)
	m.readTaskPattern(&task)

	past := task.progress.status == completed
	if at := model.FirstTime(item.Props, pid.ReminderTime, pid.ReminderSignalTime); m.reminds(item.Props) && !at.IsZero() {
		task.alarm = &alarm{at: at}
		past = past || at.Before(ctx.Cut)
	}
	task.addNotes(append(m.noteLines(taskNotes, withDisplayLists(item)), m.notes...)...)
	m.entry.parts = []part{{master: task, past: past}}
	return m.finish()
}

func (m *mapper) readProgress() *progress {
	props := m.item.Props
	p := &progress{status: cmp.Or(taskStatuses[props.Int(pid.TaskStatus)], notStarted)}
	if p.status != completed && !props.Bool(pid.TaskComplete) {
		// Zimbra takes 100 for completed, whatever the status.
		if share := props.Float(pid.PercentComplete); share > 0 {
			p.percent = int(min(math.Round(100*share), 99))
		}
		return p
	}
	// With no time of completion, Zimbra would use that of the migration.
	p = &progress{status: completed, percent: 100, completed: cmp.Or(props.Time(pid.LastModificationTime), m.created())}
	if date, ok := m.taskDate(pid.TaskDateCompleted); ok {
		// Outlook has only the day. This time is on it both in UTC and locally.
		noon := date.Time().Add(day / 2)
		p.completed = noon.Add(-m.fallbackZone().Offset(noon) / 2).Truncate(time.Hour)
	}
	return p
}

// taskDate reads a day, which Outlook stores as its midnight in UTC. Other
// programs store the local midnight.
func (m *mapper) taskDate(id pid.ID) (recurrence.Date, bool) {
	stored := m.item.Props.Time(id)
	if date := model.MidnightDate(stored, m.fallbackZone()); m.fallbackZone().instant(date, 0).Equal(stored) {
		return date, !stored.IsZero()
	}
	return recurrence.DateOf(stored), !stored.IsZero()
}

func (m *mapper) readTaskDates(task *component) {
	start, hasStart := m.taskDate(pid.TaskStartDate)
	due, hasDue := m.taskDate(pid.TaskDueDate)
	switch {
	case hasStart && !hasDue:
		// Zimbra drops a start that has no due date (Invite.sanitize).
		due, hasDue = start, true
		m.found.Add(taskWithoutDue, "")
		m.notes = append(m.notes, "This task had no due date in Outlook.")
	case hasStart && due < start:
		hasStart = false
		m.notes = append(m.notes, "Start date: "+start.String())
	}
	if hasStart {
		task.start = onDate(start)
	}
	if hasDue {
		task.end = onDate(due)
	}
}

// readTaskPattern lets the open instance of a recurring task repeat. Outlook
// keeps each finished instance as a task of its own, still with the pattern.
func (m *mapper) readTaskPattern(task *component) {
	props := m.item.Props
	stopped := props.Bool(pid.TaskDeadOccurrence) || props.Has(pid.TaskFRecurring) && !props.Bool(pid.TaskFRecurring)
	if !m.hasStructure(pid.TaskRecurrence) || stopped || task.progress.status == completed {
		return
	}
	pattern, err := recurrence.ParseTask(props.Bytes(pid.TaskRecurrence))
	if err != nil {
		m.keepRecurrence(pid.TaskRecurrence, err)
		m.noteLostPattern()
		return
	}
	m.notes = append(m.notes, "Repeats "+pattern.String())
	if pattern.Regenerates {
		m.found.Add(regeneratingTask, "")
		return
	}
	if task.end.wall.IsZero() {
		task.end = onDate(pattern.Start)
	}
	task.start = cmp.Or(task.start, task.end)
	current := recurrence.DateOf(task.start.wall)
	if !keepsInterval(pattern, current) {
		m.found.Add(movedTask, "")
		return
	}
	m.found.Add(recurringTask, "")
	if current <= pattern.Until {
		pattern.Counted = pattern.Counted && current == pattern.Start
		task.repeat(pattern)
	}
}

// keepsInterval reports whether a rule that starts on the day goes on as the pattern
// does. iCalendar counts the interval from that day, even if it is a postponed one.
func keepsInterval(pattern recurrence.Pattern, current recurrence.Date) bool {
	restarted := pattern
	restarted.Start = current
	if pattern.Frequency == recurrence.Yearly {
		// The rule names the month.
		restarted.Start = recurrence.DateOf(time.Date(current.Time().Year(), pattern.Start.Time().Month(), 1, 0, 0, 0, 0, time.UTC))
	}
	next, _ := pattern.Next(current + 1)
	restartedNext, _ := restarted.Next(current + 1)
	return next == restartedNext
}

func (p *progress) write(out *contentline.Writer) {
	out.Raw("STATUS", p.status.ical, param("X-ZIMBRA-STATUS", p.status.parameter))
	out.Raw("PERCENT-COMPLETE", strconv.Itoa(p.percent))
	moment{wall: p.completed}.write(out, "COMPLETED")
}
