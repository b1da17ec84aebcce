package calendar

import (
	"fmt"
	"strings"
	"time"

	"e4l2zimbra/mapi/recurrence"
	"e4l2zimbra/mapi/timezone"
)

var frequencies = [...]string{
	recurrence.Daily:   "DAILY",
	recurrence.Weekly:  "WEEKLY",
	recurrence.Monthly: "MONTHLY",
	recurrence.Yearly:  "YEARLY",
}

// maxCountInXML is the highest COUNT that Zimbra leaves alone in the XML form of
// any rule. It is the limit of yearly ones (ZRecur.getEstimatedCount).
const maxCountInXML = 100

// repeat makes a series of a component that has its start.
func (c *component) repeat(p recurrence.Pattern) {
	c.rule = rrule(p, c.start)
	p.Counted = p.Counted && !p.Endless() && count(p) <= maxCountInXML
	c.ruleForXML = rrule(p, c.start)
}

// withoutWeekStart leaves out what Zimbra forgets (ZRecur.toString).
func withoutWeekStart(rule string) string {
	rule, _, _ = strings.Cut(rule, ";WKST=")
	return rule
}

func count(p recurrence.Pattern) (dates int) {
	for range p.Dates(p.Start) {
		dates++
	}
	return dates
}

// rrule states a pattern for a component with the given start, in forms that
// Zimbra and RFC 5545 read alike ([MS-OXCICAL] 2.3.2).
func rrule(p recurrence.Pattern, start moment) string {
	rule := "FREQ=" + frequencies[p.Frequency] + ruleEnd(p, start) + fmt.Sprintf(";INTERVAL=%d", p.Interval)
	switch p.Frequency {
	case recurrence.Weekly:
		rule += ";BYDAY=" + dayCodes(p.Weekdays) + ";WKST=" + dayCode(p.WeekStart.String())
	case recurrence.Monthly:
		rule += dayInMonth(p, 28)
	case recurrence.Yearly:
		month := p.Start.Time().Month()
		shortest := time.Date(2001, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
		rule += fmt.Sprintf(";BYMONTH=%d", month) + dayInMonth(p, shortest)
	}
	return rule
}

func ruleEnd(p recurrence.Pattern, start moment) string {
	switch {
	case p.Endless():
		return ""
	case p.Counted:
		return fmt.Sprintf(";COUNT=%d", count(p))
	case start.isDate:
		return ";UNTIL=" + p.Until.Time().Format(dateLayout)
	default:
		// The day's last second is never midnight in UTC, which Zimbra
		// would stretch to the end of the next day (ParsedDateTime).
		end := timezone.Instant(start.zone.rule, p.Until.Time().Add(day-time.Second))
		return ";UNTIL=" + end.Format(utcLayout)
	}
}

// dayInMonth takes the length of the shortest month that the pattern meets.
// Where Outlook falls back on a month's last day, a plain BYMONTHDAY skips it.
func dayInMonth(p recurrence.Pattern, shortest int) string {
	switch {
	case p.Nth != 0 && p.Weekdays == recurrence.EveryDay:
		return fmt.Sprintf(";BYMONTHDAY=%d", ordinal(p.Nth))
	case p.Nth != 0 && len(p.Weekdays.Names()) == 1:
		return fmt.Sprintf(";BYDAY=%d%s", ordinal(p.Nth), dayCodes(p.Weekdays))
	case p.Nth != 0:
		return fmt.Sprintf(";BYDAY=%s;BYSETPOS=%d", dayCodes(p.Weekdays), ordinal(p.Nth))
	case p.MonthDay <= shortest:
		return fmt.Sprintf(";BYMONTHDAY=%d", p.MonthDay)
	case p.MonthDay == 31 || p.Frequency == recurrence.Yearly:
		return ";BYMONTHDAY=-1"
	case p.MonthDay == 30:
		return ";BYMONTHDAY=28,29,30;BYSETPOS=-1"
	default:
		return ";BYMONTHDAY=28,29;BYSETPOS=-1"
	}
}

// ordinal turns Outlook's "fifth", in patterns and zones alike, into "last".
func ordinal(nth int) int {
	if nth == recurrence.Last {
		return -1
	}
	return nth
}

func dayCode(name string) string { return strings.ToUpper(name[:2]) }

func dayCodes(days recurrence.Weekdays) string {
	codes := days.Names()
	for i, name := range codes {
		codes[i] = dayCode(name)
	}
	return strings.Join(codes, ",")
}
