package zimbrasim

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// rule is an RRULE. It expands as ZRecur does, which differs from RFC 5545:
// weeks start on Sunday whatever WKST says, and a day that a month lacks is its last.
type rule struct {
	frequency                    string
	until                        moment
	count, interval              int
	days                         []weekdayOfMonth
	monthDays, months, positions []int
	weekStart                    string
}

type weekdayOfMonth struct {
	weekday time.Weekday
	ordinal int
}

var weekdayNames = []string{"SU", "MO", "TU", "WE", "TH", "FR", "SA"}

// seriesLimits are the zimbraCalendarRecurrence...Max... settings, in periods.
var seriesLimits = map[string]int{"DAILY": 730, "WEEKLY": 520, "MONTHLY": 360, "YEARLY": 100}

func parseInt(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		throw(systemFailure("java.lang.NumberFormatException: For input string: %q", text))
	}
	return n
}

func parseInts(list string) (numbers []int) {
	for text := range strings.SplitSeq(list, ",") {
		numbers = append(numbers, parseInt(text))
	}
	slices.Sort(numbers)
	return numbers
}

func parseRule(text string) *rule {
	r := &rule{}
	for pair := range strings.SplitSeq(strings.TrimSuffix(text, ";"), ";") {
		switch name, value, _ := strings.Cut(pair, "="); name {
		case "FREQ":
			r.frequency = value
		case "UNTIL":
			r.until = parseMoment(value, utcZone)
		case "COUNT":
			r.count = parseInt(value)
		case "INTERVAL":
			r.interval = parseInt(value)
		case "BYDAY":
			r.days = parseWeekdays(value)
		case "BYMONTHDAY":
			r.monthDays = parseInts(value)
		case "BYMONTH":
			r.months = parseInts(value)
		case "BYSETPOS":
			r.positions = parseInts(value)
		case "WKST":
			r.weekStart = value
		default:
			throw(invalid("the rule part %s is not simulated", name))
		}
	}
	if seriesLimits[r.frequency] == 0 {
		throw(invalid("the frequency %q is not simulated", r.frequency))
	}
	return r
}

func parseWeekdays(list string) (days []weekdayOfMonth) {
	for text := range strings.SplitSeq(list, ",") {
		ordinal := strings.TrimRight(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
		day := weekdayOfMonth{weekday: time.Weekday(slices.Index(weekdayNames, text[len(ordinal):]))}
		if day.weekday < 0 {
			throw(invalid("invalid weekday: %s", text))
		}
		if ordinal != "" {
			day.ordinal = parseInt(ordinal)
		}
		days = append(days, day)
	}
	slices.SortStableFunc(days, func(a, b weekdayOfMonth) int { return int(a.weekday - b.weekday) })
	return days
}

func (r *rule) advance(wall time.Time, periods int) time.Time {
	switch r.frequency {
	case "DAILY":
		return wall.AddDate(0, 0, periods)
	case "WEEKLY":
		return wall.AddDate(0, 0, 7*periods)
	case "MONTHLY":
		return addMonths(wall, periods)
	}
	return addMonths(wall, 12*periods)
}

// untilIn reads a date, and midnight UTC, as the end of that day in the series' zone.
func (r *rule) untilIn(z *zone) int64 {
	if clockOf(r.until.wall) != 0 {
		return r.until.millis()
	}
	return max(z.instantOf(r.until.wall.Add(oneDay-time.Second)).UnixMilli(), r.until.millis())
}

// hardEnd is as far as Zimbra follows a series from this moment on, whatever its interval.
func (r *rule) hardEnd(from moment) int64 {
	end := from.at(r.advance(from.wall, seriesLimits[r.frequency]-1)).millis()
	if r.until.exists() {
		return min(end, r.untilIn(from.zone))
	}
	return end
}

// lastStart is the start that Zimbra records as the series' last.
func (r *rule) lastStart(first moment) int64 {
	end := r.hardEnd(first)
	if r.count > 0 {
		if starts := r.starts(first, window{first.millis(), end}); len(starts) > 0 {
			return starts[len(starts)-1].millis()
		}
	}
	return end
}

// maxEmptyPeriods is how many periods in a row may give nothing before Zimbra gives up.
const maxEmptyPeriods = 4

// starts gives the starts in the window. The first start counts, on the pattern or not.
func (r *rule) starts(first moment, w window) (starts []moment) {
	firstAt := first.millis()
	earliest := max(firstAt, w.start)
	latest := min(w.end-1000, r.hardEnd(momentAt(time.UnixMilli(earliest), first.zone)))
	if firstAt == earliest && earliest <= latest {
		starts = append(starts, first)
	}
	for period, counted, empty := 0, 1, 0; empty < maxEmptyPeriods; period += max(r.interval, 1) {
		base := r.advance(first.wall, period)
		baseAt := first.at(base).millis()
		switch {
		case baseAt > latest+(366*oneDay).Milliseconds():
			return starts
		case !r.admits(base):
			continue
		case baseAt >= earliest:
			empty++
		}
		for _, wall := range r.expand(base, first.wall) {
			at := first.at(wall).millis()
			if at <= firstAt {
				empty = 0
				continue
			}
			counted++
			if at > latest || r.count > 0 && counted > r.count {
				return starts
			}
			if at >= earliest {
				starts = append(starts, first.at(wall))
				empty = 0
			}
		}
	}
	return starts
}

// admits applies the parts that filter periods.
func (r *rule) admits(base time.Time) bool {
	allows := func(list []int, n int) bool { return list == nil || slices.Contains(list, n) }
	switch r.frequency {
	case "DAILY":
		return allows(r.months, int(base.Month())) && allows(r.monthDays, base.Day()) &&
			(r.days == nil || slices.Contains(r.days, weekdayOfMonth{weekday: base.Weekday()}))
	case "YEARLY":
		return true
	}
	return allows(r.months, int(base.Month()))
}

func (r *rule) expand(base, first time.Time) (days []time.Time) {
	switch {
	case r.frequency == "WEEKLY" && r.days != nil:
		for _, day := range r.days {
			days = append(days, base.AddDate(0, 0, int(day.weekday-base.Weekday())))
		}
	case r.frequency == "DAILY" || r.frequency == "WEEKLY":
		days = append(days, base)
	case r.frequency == "YEARLY" && base.Day() != first.Day() && r.wantsLeapDay():
	case r.frequency == "YEARLY" && r.months != nil:
		for _, month := range r.months {
			days = append(days, r.expandMonth(addMonths(base, month-int(base.Month())))...)
		}
	default:
		days = r.expandMonth(base)
	}
	if r.positions == nil {
		return days
	}
	var chosen []time.Time
	for i, day := range days {
		if slices.Contains(r.positions, i+1) || slices.Contains(r.positions, i-len(days)) {
			chosen = append(chosen, day)
		}
	}
	return chosen
}

// wantsLeapDay tells whether a yearly series begun on 29 February skips the other years.
func (r *rule) wantsLeapDay() bool {
	plain := r.days == nil && r.monthDays == nil && r.months == nil && r.positions == nil
	return plain || slices.Equal(r.monthDays, []int{29}) && (r.months == nil || slices.Equal(r.months, []int{2}))
}

// expandMonth lets BYDAY override BYMONTHDAY, where RFC 5545 would intersect them.
func (r *rule) expandMonth(base time.Time) (days []time.Time) {
	last := daysInMonth(base)
	switch {
	case r.days != nil:
		for _, wanted := range r.days {
			matching := weekdaysOfMonth(base, wanted.weekday)
			for i, day := range matching {
				if wanted.ordinal == 0 || wanted.ordinal == i+1 || wanted.ordinal == i-len(matching) {
					days = append(days, day)
				}
			}
		}
	case r.monthDays != nil:
		for _, day := range r.monthDays {
			if day < 0 {
				day += last + 1
			}
			days = append(days, onDay(base, max(min(day, last), 1)))
		}
	default:
		return []time.Time{base}
	}
	slices.SortFunc(days, time.Time.Compare)
	return slices.CompactFunc(days, time.Time.Equal)
}

func joinInts(numbers []int) string {
	var texts []string
	for _, n := range numbers {
		texts = append(texts, strconv.Itoa(n))
	}
	return strings.Join(texts, ",")
}

func (r *rule) String() string {
	text := "FREQ=" + r.frequency
	add := func(name, value string) {
		if value != "" && value != "0" {
			text += ";" + name + "=" + value
		}
	}
	if r.until.exists() {
		add("UNTIL", r.until.String())
	}
	var days []string
	for _, day := range r.days {
		days = append(days, strings.TrimPrefix(strconv.Itoa(day.ordinal), "0")+weekdayNames[day.weekday])
	}
	add("COUNT", strconv.Itoa(r.count))
	add("INTERVAL", strconv.Itoa(r.interval))
	add("BYDAY", strings.Join(days, ","))
	add("BYMONTHDAY", joinInts(r.monthDays))
	add("BYMONTH", joinInts(r.months))
	add("BYSETPOS", joinInts(r.positions))
	add("WKST", r.weekStart)
	return text
}
