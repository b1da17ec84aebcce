package calendar

import (
	"time"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapi/recurrence"
	"e4l2zimbra/mapi/timezone"
	"e4l2zimbra/mapping/calendar/split"
	"e4l2zimbra/mapping/model"
)

// seriesMapper turns the planned parts of a series into components.
type seriesMapper struct {
	*mapper
	series   *recurrence.Series
	zone     zone
	allDay   bool
	cut      recurrence.Date
	meeting  people
	master   *details
	messages map[recurrence.Date]*mapi.Item // of changed occurrences, by original day
	// shared is the series' content as changed occurrences repeat it.
	shared content
}

func (m *mapper) mapSeries(series *recurrence.Series, z zones, start, end time.Time) {
	s := seriesMapper{mapper: m, series: series, allDay: m.item.Props.Bool(pid.AppointmentSubType), cut: recurrence.DateOf(m.ctx.Cut)}
	if !series.HasTimes {
		wall := timezone.Wall(z.ofSeries(), start)
		series.StartTime = wall.Sub(wall.Truncate(day)).Truncate(time.Minute)
		series.EndTime = series.StartTime + end.Sub(start)
	}
	// Dates are the same in every zone, so no change of its rules divides them.
	var clock timezone.Zone = timezone.Fixed(0)
	if s.allDay {
		s.zone = z.ofSeries()
	} else {
		s.zone = m.seriesZone(z, series)
		clock = s.zone.Zone
	}
	plan := split.Series(series, clock, s.cut)
	if len(plan.Parts) == 0 {
		m.mapEmptySeries(z, start, end)
		return
	}
	if len(plan.Parts) > 1 {
		m.found.Add(splitSeries, "%d parts", len(plan.Parts))
	}
	if plan.ShownUntil != 0 {
		m.found.Add(endlessSeries, "in %s", plan.ShownUntil.Time().Format("January 2006"))
	}
	if plan.Clipped {
		m.found.Add(clippedSeries, "it starts on %s and repeats %s", series.Start, series.Pattern)
	}

	s.meeting = m.readOrganizer()
	content := m.readContent(m.item, s.matchMessages())
	s.master = m.readEvent(m.item, content, s.meeting)
	s.shared = s.sharedContent(content)
	for _, planned := range plan.Parts {
		planned.Pattern.Counted = planned.Pattern.Counted && len(plan.Parts) == 1
		part := s.part(planned)
		if part.tooOld && len(part.exceptions) > 0 {
			m.found.Add(changedBefore1970, "%d occurrences", len(part.exceptions))
			part.exceptions = nil
		}
		m.entry.parts = append(m.entry.parts, part)
	}
}

// mapEmptySeries keeps a series with no occurrence left, which Zimbra would refuse.
func (m *mapper) mapEmptySeries(z zones, start, end time.Time) {
	m.found.Add(emptySeries, "")
	m.notes = append(m.notes, "Every occurrence of this series was deleted in Outlook.")
	m.mapSingle(z, start, end)
	m.entry.parts[0].master.makeFree()
}

func (s *seriesMapper) part(planned split.Part) part {
	zone := s.zone.with(planned.Rule)
	startOn := func(date recurrence.Date) moment {
		if s.allDay {
			return onDate(date)
		}
		return moment{wall: date.Time().Add(s.series.StartTime), zone: zone}
	}
	masterOf := func(planned split.Part) component {
		first := planned.Pattern.Start
		length := s.series.EndTime - s.series.StartTime
		master := component{details: s.master, start: startOn(first), end: onDate(first + model.WholeDays(length))}
		if !s.allDay {
			master.end = moment{wall: master.start.wall.Add(length), zone: zone}
		}
		master.repeat(planned.Pattern)
		for _, date := range planned.Deleted {
			master.deleted = append(master.deleted, startOn(date))
		}
		return master
	}

	until := planned.Pattern.Until
	result := part{label: planned.Label, master: masterOf(planned), past: until < s.cut, tooOld: until < firstDayInZimbra}
	if shortened := planned.FromFirstKept(); shortened.Pattern.Start != planned.Pattern.Start {
		// A search without dates finds an item only by its very first occurrence.
		result.master.inZimbra = new(masterOf(shortened))
	}
	for _, exception := range planned.Exceptions {
		changed := s.exception(exception)
		changed.replaces = startOn(exception.Original)
		result.exceptions = append(result.exceptions, changed)
		result.past = result.past && recurrence.DateOf(exception.Start) < s.cut
	}
	s.separateCoinciding(planned, result.exceptions)
	return result
}

// separateCoinciding adds a second to an occurrence that has the very times of another, as
// Zimbra shows only one of the two (Recurrence.expandInstances). A whole day
// then has to be one from midnight to midnight.
func (s *seriesMapper) separateCoinciding(planned split.Part, changed []component) {
	replaced := map[recurrence.Date]bool{}
	for _, exception := range planned.Exceptions {
		replaced[exception.Original] = true
	}
	extraTime := map[[2]time.Time]time.Duration{} // for the next occurrence with this start and end
	for i, exception := range planned.Exceptions {
		times := [2]time.Time{exception.Start, exception.End}
		date := recurrence.DateOf(exception.Start)
		regular := [2]time.Time{date.Time().Add(s.series.StartTime), date.Time().Add(s.series.EndTime)}
		if extraTime[times] == 0 && times == regular && planned.Has(date) && !replaced[date] {
			extraTime[times] = time.Second
		}
		if extra := extraTime[times]; extra > 0 {
			longer := changed[i]
			longer.start = s.zone.at(timezone.Instant(s.zone, exception.Start))
			longer.end = s.zone.at(timezone.Instant(s.zone, exception.End).Add(extra))
			changed[i].inZimbra = &longer
			s.found.Add(coincidingOccurrences, "%s", date)
		}
		extraTime[times] += time.Second
	}
}
