package contact

import (
	"strings"
	"time"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/model"
)

// dates are stored as an instant and, by later Outlooks, also as local midnight.
var dates = []struct {
	field
	local pid.ID
}{
	{field{pid.Birthday, "birthday", "Birthday"}, pid.BirthdayLocal},
	{field{pid.WeddingAnniversary, "anniversary", "Anniversary"}, pid.WeddingAnniversaryLocal},
}

const (
	maxZoneOffset = 14 * time.Hour
	// unknownYear is what Exchange and phones store for a date without a year.
	unknownYear = "1604"
)

func dateRows() (table model.Fields) {
	for _, date := range dates {
		table = append(table, sentTo(date.attr, date.property, date.local)...)
	}
	return table
}

func (b *builder) mapDates() {
	for _, date := range dates {
		instant, local := b.props.Time(date.property), b.props.Time(date.local)
		zone := b.zone()
		// An older Outlook changes or clears the instant and leaves the local form behind.
		if !b.item.Props.Has(date.property) || instant.Sub(local).Abs() <= maxZoneOffset {
			instant, zone = local, time.UTC
		}
		if instant.IsZero() {
			continue
		}
		day := dayOf(instant, zone).Format(time.DateOnly)
		if monthAndDay, ok := strings.CutPrefix(day, unknownYear); ok {
			day = "-" + monthAndDay
		}
		b.set(date.attr, date.label, day)
	}
}

// dayOf finds the date behind an instant that is midnight where its author was,
// or 11:59 UTC on the day itself ([MS-OXOCNTC] 2.2.1.5).
func dayOf(instant time.Time, zone *time.Location) time.Time {
	if local := instant.In(zone); isMidnight(local) {
		return local
	}
	if instant = instant.UTC(); instant.Hour() < 12 && instant.Minute() == 59 {
		return instant
	}
	// Zones overlap at the date line. This favours UTC-10 and New Zealand over UTC+14 and UTC-11.
	return instant.Add(maxZoneOffset - time.Minute)
}

func isMidnight(t time.Time) bool { return t.Hour() == 0 && t.Minute() == 0 }

func formatTime(instant time.Time, zone *time.Location) string {
	switch local := instant.In(zone); {
	case mapi.Props{pid.Birthday: instant}.Time(pid.Birthday).IsZero(): // Outlook's "None"
		return ""
	case isMidnight(local):
		return local.Format(time.DateOnly)
	default:
		return local.Format("2006-01-02 15:04")
	}
}
