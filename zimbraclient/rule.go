package zimbraclient

import (
	"cmp"
	"encoding/xml"
	"strings"
)

// wireRule is a recurrence rule in Zimbra's XML form.
type wireRule struct {
	Frequency string `xml:"freq,attr"`
	Days      []struct {
		Ordinal string `xml:"ordwk,attr"`
		Day     string `xml:"day,attr"`
	} `xml:"byday>wkday"`
	// The other parts are named as in an RRULE, and have one attribute each.
	Parts []struct {
		XMLName xml.Name
		Value   string `xml:",any,attr"`
	} `xml:",any"`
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
	values := map[string]string{"BYDAY": strings.Join(days, ",")}
	for _, part := range r.Parts {
		values[strings.ToUpper(part.XMLName.Local)] = part.Value
	}
	text := "FREQ=" + cmp.Or(frequencies[r.Frequency], r.Frequency)
	for name := range strings.FieldsSeq("UNTIL COUNT INTERVAL BYDAY BYMONTHDAY BYYEARDAY BYWEEKNO BYMONTH BYSETPOS WKST") {
		if values[name] != "" {
			text += ";" + name + "=" + values[name]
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
