package zimbraclient

import (
	"cmp"
	"strings"
)

// wireRule is a recurrence rule in Zimbra's XML form.
type wireRule struct {
	Frequency string       `xml:"freq,attr"`
	Until     wireRulePart `xml:"until"`
	Count     wireRulePart `xml:"count"`
	Interval  wireRulePart `xml:"interval"`
	Days      []struct {
		Ordinal string `xml:"ordwk,attr"`
		Day     string `xml:"day,attr"`
	} `xml:"byday>wkday"`
	MonthDays wireRulePart `xml:"bymonthday"`
	YearDays  wireRulePart `xml:"byyearday"`
	Weeks     wireRulePart `xml:"byweekno"`
	Months    wireRulePart `xml:"bymonth"`
	Positions wireRulePart `xml:"bysetpos"`
	WeekStart wireRulePart `xml:"wkst"`
}

// wireRulePart has a single attribute, whose name differs from part to part.
type wireRulePart struct {
	Value string `xml:",any,attr"`
}

var frequencies = map[string]string{
	"SEC": "SECONDLY", "MIN": "MINUTELY", "HOU": "HOURLY",
	"DAI": "DAILY", "WEE": "WEEKLY", "MON": "MONTHLY", "YEA": "YEARLY",
}

func (r *wireRule) text() string {
	if r == nil {
		return ""
	}
	days := make([]string, len(r.Days))
	for i, day := range r.Days {
		days[i] = day.Ordinal + day.Day
	}
	text := "FREQ=" + cmp.Or(frequencies[r.Frequency], r.Frequency)
	for _, part := range []Attr{
		{"UNTIL", r.Until.Value}, {"COUNT", r.Count.Value}, {"INTERVAL", r.Interval.Value},
		{"BYDAY", strings.Join(days, ",")}, {"BYMONTHDAY", r.MonthDays.Value}, {"BYYEARDAY", r.YearDays.Value},
		{"BYWEEKNO", r.Weeks.Value}, {"BYMONTH", r.Months.Value}, {"BYSETPOS", r.Positions.Value},
		{"WKST", r.WeekStart.Value},
	} {
		if part.Value != "" {
			text += ";" + part.Name + "=" + part.Value
		}
	}
	return text
}

// ruleElements gives the element and its attribute for the parts of an RRULE that hold one value.
var ruleElements = map[string][2]string{
	"COUNT": {"count", "num"}, "INTERVAL": {"interval", "ival"}, "WKST": {"wkst", "day"},
	"BYMONTHDAY": {"bymonthday", "modaylist"}, "BYMONTH": {"bymonth", "molist"}, "BYSETPOS": {"bysetpos", "poslist"},
}

// rule writes an RRULE's value, which starts with FREQ, in Zimbra's XML form.
func (w *xmlWriter) rule(text string) {
	const frequencyCode, dayCode = len("WEE"), len("MO")
	for part := range strings.SplitSeq(text, ";") {
		switch name, value, _ := strings.Cut(part, "="); name {
		case "FREQ":
			w.open("rule", attr{"freq", value[:frequencyCode]})
		case "BYDAY":
			w.open("byday")
			for day := range strings.SplitSeq(value, ",") {
				ordinal := len(day) - dayCode
				w.leaf("wkday", attr{"day", day[ordinal:]}, optional("ordwk", day[:ordinal]))
			}
			w.close()
		case "UNTIL":
			// Of a date, Zimbra takes the end in the account's zone, and keeps the day that it is then in UTC.
			if !strings.Contains(value, "T") {
				value += "T100000Z"
			}
			w.leaf("until", attr{"d", value})
		default:
			w.leaf(ruleElements[name][0], attr{ruleElements[name][1], value})
		}
	}
	w.close()
}
