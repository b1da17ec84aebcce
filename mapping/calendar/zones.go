package calendar

import (
	"cmp"
	"time"

	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapi/recurrence"
	"e4l2zimbra/mapi/timezone"
)

// zones holds the clocks that an appointment names. One that is absent or
// damaged is zero.
type zones struct {
	series, start, end zone
	fallback           zone // source.timezone
}

func (z zones) ofSeries() zone { return cmp.Or(z.series, z.start, z.fallback) }

func (m *mapper) readZones() zones {
	z := zones{fallback: m.fallbackZone()}
	z.start, _ = m.readDefinition(pid.StartTimeZone)
	z.end, _ = m.readDefinition(pid.EndTimeZone)
	var effective timezone.Rule
	z.series, effective = m.readDefinition(pid.SeriesTimeZone)
	if !m.hasStructure(pid.TimeZoneStruct) {
		return z
	}
	rule, err := timezone.ParseStruct(m.item.Props.Bytes(pid.TimeZoneStruct))
	if err != nil {
		m.keepRaw(damagedZone, pid.TimeZoneStruct, err)
	} else if z.series.Zone == nil || rule != effective {
		// An older Outlook changes only this structure ([MS-OXOCAL] 2.2.1.41).
		z.series = zone{Zone: rule}
	}
	return z
}

func (m *mapper) readDefinition(id pid.ID) (zone, timezone.Rule) {
	if !m.hasStructure(id) {
		return zone{}, timezone.Rule{}
	}
	definition, err := timezone.ParseDefinition(m.item.Props.Bytes(id))
	if err != nil {
		m.keepRaw(damagedZone, id, err)
		return zone{}, timezone.Rule{}
	}
	return zone{definition, definition.Name}, definition.Effective
}

// seriesZone gives the zone of a pattern's wall-clock times. Where the item
// names none, the first occurrence's stored instant shows whether the series
// was made in another zone than the fallback.
func (m *mapper) seriesZone(z zones, series *recurrence.Series) zone {
	if z.series.Zone != nil || z.start.Zone != nil {
		return z.ofSeries()
	}
	stored := m.item.Props.Time(pid.AppointmentStartWhole)
	offset := series.Start.Time().Add(series.StartTime).Sub(stored)
	shift := offset - z.fallback.Offset(stored)
	if stored.IsZero() || shift == 0 || offset%(15*time.Minute) != 0 || offset < -12*time.Hour || offset > 14*time.Hour {
		return z.fallback
	}
	m.found.Add(guessedZone, "UTC%s", offsetText(offset))
	return zone{Zone: timezone.Shifted(z.fallback, shift)}
}
