package mail

import (
	"cmp"
	"time"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapi/recurrence"
	"e4l2zimbra/mapi/timezone"
	"e4l2zimbra/mapping/model"
)

var meetingRules = detailRules{
	{pid.AppointmentStartWhole, "When", "X-Outlook-When", formatWhen},
	{pid.StartDate, "When", "X-Outlook-When", formatWhen},
	{pid.RecurrencePattern, "Repeats", "X-Outlook-Repeats", nil},
	{pid.AppointmentRecur, "Repeats", "X-Outlook-Repeats", formatRepeats},
	{pid.Location, "Where", "X-Outlook-Where", nil},
	{pid.Where, "Where", "X-Outlook-Where", nil},
	{pid.BusyStatus, "", "X-Outlook-Busy-Status", oneOf(busyStatuses)},
	{pid.StartTimeZone, "", "X-Outlook-Time-Zone", formatZone},
	{pid.TimeZoneDescription, "", "X-Outlook-Time-Zone-Description", nil},
}

var busyStatuses = map[int64]string{0: "free", 1: "tentative", 2: "busy", 3: "out-of-office", 4: "working-elsewhere"}

// formatWhen also takes the tagged dates, which are all that some replies have.
func formatWhen(m *message, props mapi.Props, id pid.ID) string {
	endID := pid.AppointmentEndWhole
	if id == pid.StartDate {
		if props.Has(pid.AppointmentStartWhole) || !model.IsClass(m.class, "IPM.Schedule") {
			return ""
		}
		endID = pid.EndDate
	}
	start, end := props.Time(id), props.Time(endID)
	switch {
	case start.IsZero() || end.IsZero():
		return m.format(props, id)
	case !props.Bool(pid.AppointmentSubType):
		return m.format(props, id) + " to " + m.format(props, endID)
	}
	zones := []timezone.Zone{timezone.FromLocation(cmp.Or(m.ctx.Zone, time.UTC))}
	if own, err := timezone.ParseDefinition(props.Bytes(pid.StartTimeZone)); err == nil {
		zones = []timezone.Zone{own, zones[0]}
	}
	first := model.MidnightDate(start, zones...)
	text := first.Time().Format(dayLayout)
	if days := model.WholeDays(end.Sub(start)); days > 1 {
		text += " to " + (first + days - 1).Time().Format(dayLayout)
	}
	return text + ", all day"
}

// formatRepeats describes a series where Outlook has not.
func formatRepeats(m *message, props mapi.Props, id pid.ID) string {
	raw := props.Bytes(id)
	if len(raw) == 0 || m.format(props, pid.RecurrencePattern) != "" || props.Has(pid.Recurring) && !props.Bool(pid.Recurring) {
		return ""
	}
	// The code page is that of the exceptions, which are not shown.
	if series, _ := recurrence.ParseSeries(raw, codepage.Western); series != nil {
		return series.String()
	}
	return "by a pattern that could not be read"
}

func formatZone(_ *message, props mapi.Props, id pid.ID) string {
	if zone, err := timezone.ParseDefinition(props.Bytes(id)); err == nil {
		return zone.Name
	}
	return ""
}
