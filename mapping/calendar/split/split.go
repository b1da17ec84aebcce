// Package split divides a series into parts that Zimbra shows as Outlook does.
// Zimbra ends a series a fixed time after its start, knows one zone rule for
// each series, and does not know on which day a series' weeks start.
package split

import (
	"slices"
	"strings"
	"time"

	"e4l2zimbra/mapi/recurrence"
	"e4l2zimbra/mapi/timezone"
)

// limit is measured in days.
type limit struct {
	fit   recurrence.Date // from the first occurrence to the last that Zimbra shows
	span  recurrence.Date // of a part
	parts recurrence.Date // the most on either side of the cut
}

// limits follows the defaults of zimbraCalendarRecurrence...Max...: 730 days,
// 520 weeks, 360 months and 100 years, each less one unit (ZRecur).
var limits = [...]limit{
	recurrence.Daily:   {fit: 728, span: 700, parts: 32},
	recurrence.Weekly:  {fit: 3632, span: 3500, parts: 12},
	recurrence.Monthly: {fit: 10910, span: 10200, parts: 5},
	recurrence.Yearly:  {fit: 36000, span: 34000, parts: 5},
}

// longEnough is how far past the cut an endless series must run to stay whole.
// Birthdays and anniversaries do.
const longEnough = 25 * 365

// Part is one series in Zimbra.
type Part struct {
	// Label tells the part from the others. It does not depend on deletions
	// and exceptions, in which the attendees' copies differ.
	Label      string
	Pattern    recurrence.Pattern
	Rule       timezone.Rule // right for every occurrence
	Deleted    []recurrence.Date
	Exceptions []recurrence.Exception
}

// Plan is a series as Zimbra gets it.
type Plan struct {
	// Parts starts with the one that runs at the cut, or else the latest.
	// It is empty if every occurrence is deleted.
	Parts []Part
	// Clipped is set where occurrences too far from the cut are left out.
	Clipped bool
	// ShownUntil is about the day on which Zimbra's limit ends an endless series.
	ShownUntil recurrence.Date
}

// Series plans a series whose wall-clock times are those of the zone.
func Series(series *recurrence.Series, zone timezone.Zone, cut recurrence.Date) (plan Plan) {
	for i, subset := range byWeekdays(series.Pattern) {
		windows := newWindows(subset, cut)
		plan.Clipped = plan.Clipped || windows.clips(subset)
		for _, part := range divide(subset, windows, zone, series.StartTime) {
			part.Label += [...]string{"", "b", "c"}[i]
			if part.takeDeleted(series.Deleted, series.Start) {
				plan.Parts = append(plan.Parts, part)
			}
			if part.Pattern.Endless() {
				plan.ShownUntil = part.Pattern.Start + limits[series.Frequency].fit
			}
		}
	}
	if len(plan.Parts) > 0 {
		plan.putCurrentFirst(cut)
		plan.assign(series.Exceptions)
	}
	return plan
}

// byWeekdays divides the days of a pattern that skips weeks, so that it does not
// matter whether weeks start on Sunday or on Monday. Zimbra drops WKST. Its own
// weeks follow the server's locale, and those of CalDAV clients start on Monday.
func byWeekdays(pattern recurrence.Pattern) []recurrence.Pattern {
	if pattern.Frequency != recurrence.Weekly || pattern.Interval == 1 {
		return []recurrence.Pattern{pattern}
	}
	const sunday recurrence.Weekdays = 1 << time.Sunday
	afterSunday := (recurrence.Weekdays(1)<<pattern.WeekStart - 1) &^ sunday
	var patterns []recurrence.Pattern
	for _, days := range []recurrence.Weekdays{^(sunday | afterSunday), sunday, afterSunday} {
		subset := pattern
		subset.Weekdays &= days
		if subset.Weekdays != 0 {
			patterns = append(patterns, subset)
		}
	}
	return patterns
}

// divide starts a part with each window, and where the zone's rule stops being right.
func divide(pattern recurrence.Pattern, windows windows, zone timezone.Zone, clock time.Duration) (parts []Part) {
	var window recurrence.Date
	for day := range pattern.Dates(windows.from) {
		if day > windows.to {
			break
		}
		wall := day.Time().Add(clock)
		last := len(parts) - 1
		begins := windows.startOf(day)
		if last >= 0 && begins == window && agree(zone, parts[last].Rule, wall) {
			parts[last].Pattern.Until = day
			continue
		}
		part := Part{Label: label(day), Pattern: pattern, Rule: ruleFor(zone, wall, timezone.Instant(zone, wall))}
		if last < 0 || begins != window {
			part.Label = label(begins)
			window = begins
		}
		part.Pattern.Start, part.Pattern.Until = day, day
		parts = append(parts, part)
	}
	if len(parts) > 0 && pattern.Endless() {
		parts[len(parts)-1].Pattern.Until = recurrence.Never
	}
	return parts
}

// agree reports whether a zone and a rule make the same of a wall-clock time.
func agree(zone timezone.Zone, rule timezone.Rule, wall time.Time) bool {
	return zone == timezone.Zone(rule) || timezone.Instant(rule, wall).Equal(timezone.Instant(zone, wall))
}

// ruleFor gives a rule under which the wall-clock time is that instant, even
// if the clock skips it.
func ruleFor(zone timezone.Zone, wall, instant time.Time) timezone.Rule {
	if rule := zone.RuleAt(instant); timezone.Instant(rule, wall).Equal(instant) {
		return rule
	}
	return timezone.Fixed(wall.Sub(instant))
}

func label(day recurrence.Date) string { return day.Time().Format("20060102") }

// takeDeleted gives the part its share of the sorted days, and reports whether
// an occurrence is left. Only the series' own start may be a deleted one.
func (p *Part) takeDeleted(deleted []recurrence.Date, seriesStart recurrence.Date) bool {
	from, _ := slices.BinarySearch(deleted, p.Pattern.Start)
	to, _ := slices.BinarySearch(deleted, p.Pattern.Until+1)
	p.Deleted = slices.DeleteFunc(slices.Clone(deleted[from:to]), func(day recurrence.Date) bool { return !p.Pattern.Includes(day) })
	_, some := p.firstKept()
	if p.Pattern.Start != seriesStart {
		*p = p.FromFirstKept()
	}
	return some
}

// Has reports whether the pattern has an occurrence on a day that is not deleted.
func (p Part) Has(day recurrence.Date) bool {
	_, gone := slices.BinarySearch(p.Deleted, day)
	return !gone && p.plans(day)
}

func (p Part) plans(day recurrence.Date) bool {
	return day >= p.Pattern.Start && day <= p.Pattern.Until && p.Pattern.Includes(day)
}

func (p Part) firstKept() (_ recurrence.Date, some bool) {
	for day := range p.Pattern.Dates(p.Pattern.Start) {
		if _, gone := slices.BinarySearch(p.Deleted, day); !gone {
			return day, true
		}
	}
	return p.Pattern.Start, false
}

// FromFirstKept gives the part without the deleted occurrences that it starts with.
func (p Part) FromFirstKept() Part {
	p.Pattern.Start, _ = p.firstKept()
	from, _ := slices.BinarySearch(p.Deleted, p.Pattern.Start)
	p.Deleted = p.Deleted[from:]
	return p
}

// putCurrentFirst goes by the labels, since a deletion moves a part's start.
func (p *Plan) putCurrentFirst(cut recurrence.Date) {
	slices.SortFunc(p.Parts, func(a, b Part) int { return strings.Compare(a.Label, b.Label) })
	current := slices.IndexFunc(p.Parts, func(part Part) bool { return part.Pattern.Until >= cut })
	if current < 0 {
		current = len(p.Parts) - 1
	}
	lead := p.Parts[current]
	copy(p.Parts[1:], p.Parts[:current])
	p.Parts[0] = lead
}

// assign gives each exception to the part that has its original day. One that
// replaces no occurrence goes to the first part, where it is an extra one.
func (p *Plan) assign(exceptions []recurrence.Exception) {
	for _, exception := range exceptions {
		i := slices.IndexFunc(p.Parts, func(part Part) bool { return part.plans(exception.Original) })
		part := &p.Parts[max(i, 0)]
		part.Exceptions = append(part.Exceptions, exception)
	}
}

// windows are stretches of time that are each short enough for one part. They
// are counted from the cut, so every copy of a series has the same ones.
type windows struct {
	anchor, span recurrence.Date
	// from and to bound the days that are looked at.
	from, to recurrence.Date
	// oneFuture is set where all that follows the anchor is one window.
	oneFuture bool
}

func newWindows(pattern recurrence.Pattern, cut recurrence.Date) windows {
	limit := limits[pattern.Frequency]
	first, _ := pattern.Next(pattern.Start)
	anchor := max(cut, pattern.Start)
	_, outruns := pattern.Next(first + limit.fit + 1)
	if !outruns || pattern.Endless() && first+limit.fit >= cut+longEnough {
		anchor = pattern.Start
	}

	reach := limit.parts * limit.span
	w := windows{anchor: anchor, span: limit.span, from: anchor - reach, to: anchor + reach - 1}
	if pattern.Until < anchor {
		// What ended long ago keeps its last parts.
		w.from = w.startOf(pattern.Until) + limit.span - reach
	}
	if next, ok := pattern.Next(anchor); ok {
		if _, outruns := pattern.Next(next + limit.fit + 1); !outruns || pattern.Endless() {
			w.oneFuture = true
			w.to = next + limit.fit
		}
	}
	return w
}

func (w windows) startOf(day recurrence.Date) recurrence.Date {
	if day >= w.anchor && w.oneFuture {
		return w.anchor
	}
	return day - ((day-w.anchor)%w.span+w.span)%w.span
}

// clips reports whether the pattern has occurrences that no part will have.
func (w windows) clips(pattern recurrence.Pattern) bool {
	first, some := pattern.Next(pattern.Start)
	_, later := pattern.Next(w.to + 1)
	return some && first < w.from || later && !pattern.Endless()
}
