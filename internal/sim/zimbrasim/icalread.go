package zimbrasim

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-ical"
)

const maxICalendarText = 32 << 20

func badICalendar(problem any) *Fault {
	return fault("service.PARSE_ERROR", "parse error: Unable to parse iCalendar data: %v", problem)
}

// zoneSet has the zones that a request defines, by the ids that it gives them.
type zoneSet map[string]*zone

func (s zoneSet) find(id string) *zone { return cmp.Or(s[id], knownZone(id)) }

// readICalendar uses only the first event or task.
func (c *call) readICalendar(text string) *invite {
	calendar := decodeICalendar(text)
	zones := zoneSet{}
	for _, child := range calendar.Children {
		if child.Name == ical.CompTimezone {
			zones[textOf(child, "TZID")] = readVTimezone(child).canonical()
		}
	}
	for _, child := range calendar.Children {
		if child.Name == ical.CompEvent || child.Name == ical.CompToDo {
			inv := &invite{task: child.Name == ical.CompToDo, method: cmp.Or(textOf(calendar, "METHOD"), "PUBLISH")}
			inv.readTexts(child)
			inv.readTimes(child, zones)
			inv.readPeople(child)
			inv.readState(child, c.now())
			return inv
		}
	}
	panic(systemFailure("java.lang.IndexOutOfBoundsException: the calendar has no event or task"))
}

var (
	plainEscapes = strings.NewReplacer(`\\`, `\`, `\,`, ",", `\;`, ";")
	lineEscapes  = strings.NewReplacer(`\n`, "\r\n", `\N`, "\r\n")
)

// unescape takes two passes, as ZCalendar.unescape does, so `\\n` is a line break too.
func unescape(value string) string {
	return lineEscapes.Replace(plainEscapes.Replace(strings.Trim(value, " \t")))
}

func textOf(component *ical.Component, name string) string {
	if prop := component.Props.Get(name); prop != nil {
		return unescape(prop.Value)
	}
	return ""
}

// notXProps are the X- properties that Zimbra knows, and so does not keep as they are.
var notXProps = []string{"X-ALT-DESC", "X-MICROSOFT-CDO-ALLDAYEVENT", "X-MICROSOFT-CDO-INTENDEDSTATUS", "X-MICROSOFT-DISALLOW-COUNTER"}

func (inv *invite) readTexts(component *ical.Component) {
	inv.uid = textOf(component, "UID")
	inv.location = textOf(component, "LOCATION")
	inv.url = textOf(component, "URL")
	inv.name = strings.Join(strings.FieldsFunc(textOf(component, "SUMMARY"), func(r rune) bool { return r == '\r' || r == '\n' }), " ")
	inv.description = textOf(component, "DESCRIPTION")
	inv.fragment = fragment(inv.description)
	if alternative := component.Props.Get("X-ALT-DESC"); alternative != nil && strings.EqualFold(alternative.Params.Get("FMTTYPE"), "text/html") {
		inv.html = unescape(alternative.Value)
	}
	for _, prop := range component.Props.Values("CATEGORIES") {
		inv.categories = append(inv.categories, splitEscaped(prop.Value)...)
	}
	inv.hasAttachments = slices.ContainsFunc(component.Props.Values("ATTACH"), func(prop ical.Prop) bool {
		return prop.Value != "" && prop.Params.Get("VALUE") == "BINARY"
	})
	for _, name := range slices.Sorted(maps.Keys(component.Props)) {
		for _, prop := range component.Props[name] {
			switch value := unescape(prop.Value); {
			case value == "":
			case name == "COMMENT":
				inv.comments = append(inv.comments, value)
			case strings.HasPrefix(name, "X-") && !slices.Contains(notXProps, name):
				inv.xprops = append(inv.xprops, attribute{name, value})
			}
		}
	}
}

// momentOf reads a time with an unknown TZID in the account's zone.
func momentOf(component *ical.Component, name string, zones zoneSet) moment {
	prop := component.Props.Get(name)
	if prop == nil || prop.Value == "" {
		return moment{}
	}
	return parseMoment(prop.Value, zones.find(prop.Params.Get("TZID")))
}

func durationOf(prop *ical.Prop) time.Duration {
	d, err := prop.Duration()
	if err != nil {
		throw(badICalendar(err))
	}
	return d
}

// readTimes ignores RDATE, as Zimbra does by default.
func (inv *invite) readTimes(component *ical.Component, zones zoneSet) {
	inv.stamp = momentOf(component, "DTSTAMP", zones).millis()
	inv.start, inv.end = momentOf(component, "DTSTART", zones), momentOf(component, "DTEND", zones)
	if inv.task {
		inv.end = momentOf(component, "DUE", zones)
	} else if prop := component.Props.Get("DURATION"); prop != nil && inv.start.exists() {
		inv.end = inv.start.add(durationOf(prop))
	}
	inv.recurrenceID = momentOf(component, "RECURRENCE-ID", zones)
	inv.allDay = strings.EqualFold(textOf(component, "X-MICROSOFT-CDO-ALLDAYEVENT"), "TRUE")
	if prop := component.Props.Get("RRULE"); prop != nil {
		inv.rule = parseRule(prop.Value)
		inv.rule.weekStart = "" // ZRecur.toString, by which a rule is stored, leaves it out
		if !cmp.Or(inv.start, inv.end).exists() {
			throw(invalid("recurrence used without DTSTART"))
		} else if !inv.start.exists() {
			inv.start = inv.end
			inv.start = inv.end.add(-inv.minimalLength())
		}
	}
	for _, prop := range component.Props.Values("EXDATE") {
		for text := range strings.SplitSeq(prop.Value, ",") {
			inv.excluded = append(inv.excluded, parseMoment(text, zones.find(prop.Params.Get("TZID"))))
		}
	}
	for _, child := range component.Children {
		if trigger := child.Props.Get("TRIGGER"); child.Name == ical.CompAlarm && trigger != nil {
			a := alarm{action: textOf(child, "ACTION"), description: textOf(child, "DESCRIPTION"), related: trigger.Params.Get("RELATED")}
			if trigger.Params.Get("VALUE") == "DATE-TIME" {
				a.absolute = parseMoment(trigger.Value, utcZone)
			} else {
				a.offset = durationOf(trigger)
			}
			inv.alarms = append(inv.alarms, a)
		}
	}
}

func (inv *invite) readPeople(component *ical.Component) {
	read := func(prop *ical.Prop) Attendee {
		address := prop.Value
		if scheme, rest, _ := strings.Cut(address, ":"); strings.EqualFold(scheme, "mailto") {
			address = rest
		}
		get := prop.Params.Get
		return Attendee{
			Address: address, Name: get("CN"), Role: roles.code(get("ROLE")), PartStat: partStats.code(get("PARTSTAT")),
			UserType: userTypes.code(get("CUTYPE")), RSVP: booleans.code(get("RSVP")),
		}
	}
	if prop := component.Props.Get("ORGANIZER"); prop != nil && prop.Value != "" {
		inv.organizer = new(read(prop))
	}
	for _, prop := range component.Props.Values("ATTENDEE") {
		inv.attendees = append(inv.attendees, read(&prop))
	}
}

func (inv *invite) readState(component *ical.Component, now time.Time) {
	inv.sequence = parseInt(cmp.Or(textOf(component, "SEQUENCE"), "0"))
	inv.class, inv.priority = classes.code(textOf(component, "CLASS")), textOf(component, "PRIORITY")
	inv.status = statuses.code(textOf(component, "STATUS"))
	if inv.status == "INPR" {
		inv.status = cmp.Or(statuses.code(component.Props.Get("STATUS").Params.Get("X-ZIMBRA-STATUS")), inv.status)
	}
	inv.setFreeBusy(freeBusyStates.code(textOf(component, "X-MICROSOFT-CDO-INTENDEDSTATUS")), transparencies.code(textOf(component, "TRANSP")))
	if !inv.task {
		return
	}
	inv.percent, inv.completed = textOf(component, "PERCENT-COMPLETE"), momentOf(component, "COMPLETED", nil)
	if inv.status == "COMP" || inv.percent == "100" || inv.completed.exists() {
		inv.status = "COMP"
		inv.percent = "100"
		inv.completed = cmp.Or(inv.completed, momentAt(now, utcZone))
	}
}

// setFreeBusy lets the free/busy state override the transparency.
func (inv *invite) setFreeBusy(state, transparency string) {
	inv.freeBusy = state
	if state == "F" || state == "" && transparency == "T" {
		inv.freeBusy, inv.transparency = "F", "T"
	}
}

// readVTimezone keeps only the latest STANDARD and the latest DAYLIGHT.
func readVTimezone(component *ical.Component) *zone {
	latest := map[string]*ical.Component{}
	for _, child := range component.Children {
		if earlier := latest[child.Name]; earlier == nil || textOf(child, "DTSTART") >= textOf(earlier, "DTSTART") {
			latest[child.Name] = child
		}
	}
	standard := cmp.Or(latest[ical.CompTimezoneStandard], latest[ical.CompTimezoneDaylight])
	if standard == nil {
		throw(systemFailure("java.lang.IllegalArgumentException: VTIMEZONE has neither STANDARD nor DAYLIGHT"))
	}
	z := &zone{textOf(component, "TZID"), readObservance(standard), readObservance(cmp.Or(latest[ical.CompTimezoneDaylight], standard))}
	if z.standard.onset == z.daylight.onset {
		z.daylight = z.standard
	}
	return z
}

func readObservance(component *ical.Component) observance {
	offset, err := time.Parse("-0700", (textOf(component, "TZOFFSETTO") + "     ")[:len("-0700")])
	if err != nil {
		throw(badICalendar(err))
	}
	_, seconds := offset.Zone()
	start := parseMoment(textOf(component, "DTSTART"), utcZone).wall
	o := observance{name: textOf(component, "TZNAME"), offset: time.Duration(seconds) * time.Second, clock: clockOf(start)}
	o.onset = onset{month: int(start.Month()), day: start.Day()}
	if prop := component.Props.Get("RRULE"); prop != nil {
		r := parseRule(prop.Value)
		if r.months != nil {
			o.month = r.months[0]
		}
		if r.days != nil {
			o.onset = onset{month: o.month, week: cmp.Or(r.days[0].ordinal, 1), weekday: int(r.days[0].weekday)}
		} else if r.monthDays != nil {
			o.day = r.monthDays[0]
		}
	}
	return o
}
