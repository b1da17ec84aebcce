package zimbrasim

import (
	"cmp"
	"strconv"
	"strings"
	"time"
)

// readInv reads <inv> in its iCalendar form or its XML form.
func (c *call) readInv(e *element, task bool) *invite {
	if content := e.child("content"); content != nil {
		return c.readICalendar(content.text())
	}
	zones := zoneSet{}
	for _, tz := range e.all("tz") {
		z := &zone{tz.need("id"), readXMLObservance(tz, "standard", "stdoff"), readXMLObservance(tz, "daylight", "dayoff")}
		if tz.child("daylight") == nil {
			z.daylight = z.standard
		}
		zones[z.id] = z.canonical()
	}
	comp := cmp.Or(e.child("comp"), e)
	inv := &invite{
		task: task, method: "PUBLISH", uid: cmp.Or(comp.get("uid"), e.get("uid")),
		sequence: comp.count("seq", 0), stamp: comp.number("d", c.now().Unix()*1000),
		name: comp.get("name"), location: comp.get("loc"), url: comp.get("url"),
		description: comp.get("desc"), html: comp.get("descHtml"), fragment: comp.get("fr"),
		status: statuses.read(comp, "status"), class: classes.read(comp, "class"),
		priority: comp.get("priority"), allDay: comp.is("allDay"),
	}
	inv.setFreeBusy(freeBusyStates.read(comp, "fb"), transparencies.read(comp, "transp"))
	if task {
		inv.percent = comp.get("percentComplete")
		if completed, ok := comp.lookup("completed"); ok {
			inv.completed = parseMoment(completed, utcZone)
		} else if inv.status == "COMP" {
			inv.completed = momentAt(c.now(), utcZone)
		}
	}
	inv.readXMLTimes(comp, zones)
	inv.readXMLLists(comp)
	return inv
}

func readXMLObservance(tz *element, name, offset string) observance {
	e := tz.child(name)
	o := observance{offset: time.Duration(tz.count(offset, 0)) * time.Minute}
	o.clock = time.Duration(e.count("hour", 0))*time.Hour + time.Duration(e.count("min", 0))*time.Minute
	o.onset = onset{month: e.count("mon", 1), week: e.count("week", 0)}
	if o.week == 0 {
		o.day = e.count("mday", 1)
	} else {
		o.weekday = (e.count("wkday", 1) + 6) % 7
	}
	return o
}

func (s zoneSet) readMoment(e *element, tzid string) moment {
	if e == nil {
		return moment{}
	}
	tzid = cmp.Or(e.get("tz"), tzid)
	if tzid != "" && s.find(tzid) == nil {
		throw(invalid("invalid time zone %q", tzid))
	}
	return parseMoment(e.need("d"), s.find(tzid))
}

func readXMLDuration(e *element) (d time.Duration) {
	for _, unit := range durationUnits {
		d += time.Duration(e.count(unit.name, 0)) * unit.length
	}
	if e.is("neg") {
		return -d
	}
	return d
}

var durationUnits = []struct {
	name   string
	length time.Duration
}{{"w", 7 * oneDay}, {"d", oneDay}, {"h", time.Hour}, {"m", time.Minute}, {"s", time.Second}}

// readXMLTimes takes an all-day event's <e> for its last day.
func (inv *invite) readXMLTimes(comp *element, zones zoneSet) {
	if !inv.task {
		comp.needChild("s")
	}
	inv.start, inv.end = zones.readMoment(comp.child("s"), ""), zones.readMoment(comp.child("e"), "")
	inv.recurrenceID = zones.readMoment(comp.child("exceptId"), "")
	switch {
	case inv.end.dateOnly && !inv.task:
		inv.end = inv.end.add(oneDay)
	case !inv.end.exists() && inv.start.exists() && (!inv.task || comp.child("dur") != nil):
		inv.end = inv.start.add(readXMLDuration(comp.child("dur")))
	}
	recur := comp.child("recur")
	if e := recur.child("add").child("rule"); e != nil && inv.start.exists() {
		inv.rule = readXMLRule(e)
		inv.rule.cut(inv.start)
	}
	for _, exclude := range recur.all("exclude") {
		for _, dates := range exclude.all("dates") {
			for _, value := range dates.all("dtval") {
				inv.excluded = append(inv.excluded, zones.readMoment(value.needChild("s"), dates.get("tz")))
			}
		}
	}
}

// ruleParts pairs a part of an RRULE with its element and attribute.
var ruleParts = []struct{ name, element, attribute string }{
	{"UNTIL", "until", "d"}, {"COUNT", "count", "num"}, {"INTERVAL", "interval", "ival"}, {"BYDAY", "byday", ""},
	{"BYMONTHDAY", "bymonthday", "modaylist"}, {"BYMONTH", "bymonth", "molist"}, {"BYSETPOS", "bysetpos", "poslist"}, {"WKST", "wkst", "day"},
}

func readXMLRule(e *element) *rule {
	text := "FREQ=" + frequencies.word(e.need("freq"))
	for _, part := range ruleParts {
		if child := e.child(part.element); child != nil && part.attribute != "" {
			text += ";" + part.name + "=" + child.need(part.attribute)
		}
	}
	var days []string
	for _, day := range e.child("byday").all("wkday") {
		days = append(days, strconv.Itoa(day.count("ordwk", 0))+day.need("day"))
	}
	if days != nil {
		text += ";BYDAY=" + strings.Join(days, ",")
	}
	r := parseRule(text)
	if e.child("count") != nil && r.count <= 0 {
		throw(invalid("count must be positive"))
	}
	return r
}

// cut writes Zimbra's limit into a rule that came as XML.
func (r *rule) cut(first moment) {
	limit := seriesLimits[r.frequency]
	if r.count > 0 {
		r.count = min(r.count, limit)
		return
	}
	end := first.at(r.advance(first.wall, limit))
	if !first.dateOnly {
		end = momentAt(first.at(r.advance(first.wall, limit-1)).instant(), utcZone)
	}
	if !r.until.exists() || r.untilIn(first.zone) > end.millis() {
		r.until = end
	}
	if first.dateOnly {
		// It becomes a time in UTC, and then loses its time of day (Recurrence.fixupRecurUntil).
		r.until = parseMoment(time.UnixMilli(min(r.untilIn(first.zone), end.millis())).UTC().Format(dateLayout), nil)
	}
}

func (inv *invite) readXMLLists(comp *element) {
	for _, e := range comp.children {
		switch e.name {
		case "or":
			inv.organizer = &Attendee{Address: cmp.Or(e.get("a"), e.get("url")), Name: e.get("d")}
		case "at":
			inv.method = "REQUEST"
			inv.attendees = append(inv.attendees, Attendee{
				Address: cmp.Or(e.get("a"), e.get("url")), Name: e.get("d"), Role: roles.read(e, "role"),
				PartStat: partStats.read(e, "ptst"), UserType: userTypes.read(e, "cutype"), RSVP: cmp.Or(booleans.code(e.get("rsvp")), e.get("rsvp")),
			})
		case "category":
			inv.categories = append(inv.categories, e.text())
		case "comment":
			inv.comments = append(inv.comments, e.text())
		case "xprop":
			inv.xprops = append(inv.xprops, attribute{e.need("name"), e.get("value")})
		case "alarm":
			trigger := e.needChild("trigger")
			inv.alarms = append(inv.alarms, alarm{
				action: e.need("action"), description: e.get("desc"), absolute: zoneSet{}.readMoment(trigger.child("abs"), ""),
				offset: readXMLDuration(trigger.child("rel")), related: trigger.child("rel").get("related"),
			})
		}
	}
}
