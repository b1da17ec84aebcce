package contact

import (
	"cmp"
	"strings"
	"time"

	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/model"
)

// dates are stored as an instant and, by later Outlooks, also as local midnight.
var dates = []struct {
	field
	local pid.ID
}{
	{field{pid.Birthday, "birthday", "Birthday", "BDAY"}, pid.BirthdayLocal},
	{field{pid.WeddingAnniversary, "anniversary", "Anniversary", ""}, pid.WeddingAnniversaryLocal},
}

const (
	maxZoneOffset = 14 * time.Hour
	// unknownYear is what Exchange and phones store for a date without a year.
	unknownYear = "1604"
)

func dateRows() (table model.Fields) {
	for _, date := range dates {
		table = append(table, model.To(date.attr, date.property, date.local)...)
	}
	return table
}

func (b *builder) mapDates() {
	for _, date := range dates {
		instant, local := b.props.Time(date.property), b.props.Time(date.local)
		zone := cmp.Or(b.ctx.Zone, time.UTC)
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
	if local := instant.In(zone); local.Hour() == 0 && local.Minute() == 0 {
		return local
	}
	instant = instant.UTC()
	if instant.Hour() < 12 && instant.Minute() == 59 {
		return instant
	}
	// Zones overlap at the date line. This favours UTC-10 and New Zealand over UTC+14 and UTC-11.
	return instant.Add(maxZoneOffset - time.Minute)
}
