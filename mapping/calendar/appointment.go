package calendar

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapi/recurrence"
	"e4l2zimbra/mapping/model"
)

// busyStatus is a value of pid.BusyStatus in iCalendar and in Zimbra's XML. Zimbra
// reads INTENDEDSTATUS, and does not know "working elsewhere".
type busyStatus struct{ outlook, intended, transparency, zimbra string }

var (
	free         = busyStatus{"FREE", "FREE", "TRANSPARENT", "F"}
	busy         = busyStatus{"BUSY", "BUSY", "OPAQUE", "B"}
	busyStatuses = map[int64]busyStatus{
		0: free,
		1: {"TENTATIVE", "TENTATIVE", "OPAQUE", "T"},
		2: busy,
		3: {"OOF", "OOF", "OPAQUE", "O"},
		4: {"WORKINGELSEWHERE", "FREE", "TRANSPARENT", "F"},
	}
)

// The reminder's lead in minutes where the stored one means "the default"
// ([MS-OXORMDR] 2.2.1.3), or is over ten years.
const (
	defaultLead = 15
	maxLead     = 10 * 366 * 24 * 60
)

// Appointment maps an appointment or a meeting. It fails only where a body
// or a file cannot be read back.
func Appointment(item *mapi.Item, ctx *model.Context, found *finding.List) (*Entry, error) {
	m := newMapper(item, ctx, found)
	zones := m.readZones()
	series := m.readSeries()
	// An archive's copy must not catch the updates that are meant for the owner's.
	if ctx.Archive == nil {
		m.entry.SharedUID = sharedUID(item.Props, m.isSeries())
	}
	start, end := m.readTimes(zones, series)
	if series != nil {
		m.mapSeries(series, zones, start, end)
	} else {
		m.mapSingle(zones, start, end)
	}
	return m.finish()
}

// isSeries ignores a pattern that is left over on an item that says that it does not recur.
func (m *mapper) isSeries() bool {
	props := m.item.Props
	single := props.Has(pid.Recurring) && !props.Bool(pid.Recurring) && props.Int(pid.RecurrenceType) == 0
	return m.hasStructure(pid.AppointmentRecur) && !single
}

// readSeries gives nil for an item that does not recur, or not in a way that can be read.
func (m *mapper) readSeries() *recurrence.Series {
	props := m.item.Props
	if !m.isSeries() {
		if props.Bool(pid.Recurring) && occurrenceDay(props.Bytes(pid.GlobalObjectID), props) == "" {
			m.found.Add(damagedRecurrence, "%s is missing", pid.AppointmentRecur)
			m.noteLostPattern()
		}
		return nil
	}
	series, err := recurrence.ParseSeries(props.Bytes(pid.AppointmentRecur), m.item.CodePage)
	if err != nil {
		m.keepRecurrence(pid.AppointmentRecur, err)
	}
	if series == nil {
		m.noteLostPattern()
	}
	return series
}

func (m *mapper) keepRecurrence(id pid.ID, cause error) {
	rule := damagedRecurrence
	if errors.Is(cause, recurrence.ErrLunar) {
		rule = lunarRecurrence
	}
	m.keepRaw(rule, id, cause)
}

func (m *mapper) noteLostPattern() {
	m.notes = append(m.notes, "Repeated in Outlook: "+cmp.Or(m.item.Props.Text(pid.RecurrencePattern), "by a pattern that could not be moved"))
}

// readTimes gives the start and end of a single event or a first occurrence.
func (m *mapper) readTimes(z zones, series *recurrence.Series) (start, end time.Time) {
	props := m.item.Props
	start = model.FirstTime(props, pid.AppointmentStartWhole, pid.CommonStart, pid.StartDate)
	end = model.FirstTime(props, pid.AppointmentEndWhole, pid.CommonEnd, pid.EndDate)
	length := time.Duration(min(max(props.Int(pid.AppointmentDuration), 0), maxLead)) * time.Minute
	switch {
	case !start.IsZero():
	case series != nil && series.HasTimes:
		start = z.ofSeries().instant(series.Start, series.StartTime)
	case !end.IsZero():
		start = end.Add(-length)
		m.found.Add(missingStart, "placed by its end")
	default:
		start = m.created()
		m.found.Add(missingStart, "placed at the time of its creation")
		m.notes = append(m.notes, "This appointment had no start in Outlook.")
	}
	if end.IsZero() {
		end = start.Add(length)
	}
	if end.Before(start) {
		m.found.Add(endBeforeStart, "it ended at %s", end.Format(time.RFC3339))
		end = start
	}
	return start, end
}

func (m *mapper) mapSingle(z zones, start, end time.Time) {
	content := m.readContent(m.item, nil)
	event := component{details: m.readEvent(m.item, content, m.readOrganizer())}
	startZone := cmp.Or(z.start, z.series, z.fallback)
	if m.item.Props.Bool(pid.AppointmentSubType) {
		first := model.MidnightDate(start, startZone, z.fallback)
		event.start, event.end = onDate(first), onDate(first+model.WholeDays(end.Sub(start)))
	} else {
		event.start, event.end = startZone.at(start), cmp.Or(z.end, startZone).at(end)
	}
	m.entry.parts = []part{{master: event, past: end.Before(m.ctx.Cut), tooOld: end.Before(firstDayInZimbra.Time())}}
}

// readEvent reads an appointment or a changed occurrence.
func (m *mapper) readEvent(item *mapi.Item, content content, meeting people) *details {
	d := m.readDetails(item, content)
	props := item.Props
	d.location = props.Text(pid.Location)
	d.sequence = int(max(props.Int(pid.AppointmentSequence), m.item.Props.Int(pid.AppointmentSequence), 0))
	d.busy = busy
	if props.Has(pid.BusyStatus) {
		d.busy = cmp.Or(busyStatuses[props.Int(pid.BusyStatus)], busy)
	}
	var merged []string
	d.people, merged = m.readPeople(meeting, item)
	if m.reminds(props) {
		d.alarm = &alarm{minutes: props.Int(pid.ReminderDelta)}
		if !props.Has(pid.ReminderDelta) || max(d.alarm.minutes, -d.alarm.minutes) > maxLead {
			d.alarm.minutes = defaultLead
		}
	}
	notes := append(m.noteLines(appointmentNotes, props), m.hideOrganizer(&d.people)...)
	if names := m.namesWithoutRow(item); names != nil {
		notes = append(notes, "Attendees without an address: "+strings.Join(names, "; "))
	}
	if merged != nil {
		notes = append(notes, "Attendees who share an address with another: "+strings.Join(merged, "; "))
		m.found.Add(sharedAddress, "")
	}
	if props.Int(pid.AppointmentStateFlags)&stateCancelled != 0 {
		d.cancelled = true
		d.makeFree()
		notes = append(notes, "This meeting was cancelled.")
		m.found.Add(cancelledMeeting, "")
	}
	d.addNotes(append(notes, m.notes...)...)
	return d
}

// makeFree is for an event that will not take place.
func (d *details) makeFree() {
	d.busy = free
	d.alarm = nil
}
