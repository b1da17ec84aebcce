package mapitest

import (
	"cmp"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-ical"
	"github.com/teambition/rrule-go"
)

// CheckICS reports each way in which an exported appointment or task falls
// short of a want. The files that it links to are looked up in files.
func CheckICS(t testing.TB, raw []byte, files fs.FS, want Want) {
	t.Helper()
	calendar, err := ParseICS(raw, files)
	checkCalendar(t, calendar, err, want)
}

// CheckInvites does the same for the MIME messages of all invites of all parts.
func CheckInvites(t testing.TB, messages [][]byte, want Want) {
	t.Helper()
	calendar, err := ParseInvites(messages...)
	checkCalendar(t, calendar, err, want)
}

func checkCalendar(t testing.TB, calendar *Calendar, err error, want Want) {
	t.Helper()
	if err != nil {
		t.Errorf("the calendar cannot be read: %v", err)
		return
	}
	for _, fault := range CalendarFaults(calendar, want) {
		t.Error(fault)
	}
}

// CalendarFaults lists each way in which a calendar falls short of a want.
func CalendarFaults(calendar *Calendar, want Want) []string {
	c := &calendarCheck{}
	if startDate, err := time.Parse(time.DateOnly, want.StartDate); err == nil && !want.Start.IsZero() {
		c.offset = startDate.Sub(want.Start)
	}
	var first *CalendarComponent
	for _, component := range calendar.Components {
		if component.Value("RECURRENCE-ID") != "" {
			continue
		}
		c.details(component, want)
		if first == nil || component.Value("DTSTART") < first.Value("DTSTART") {
			first = component
		}
	}
	switch {
	case first == nil:
		c.fault("there is no event or task")
	case first.Name == "VTODO":
		c.kind(classes["task"], want)
		c.task(first, want)
	default:
		c.kind(classes["appointment"], want)
		opening := openingOccurrence(first, want)
		c.times(first, opening)
		c.zone(first, opening)
		c.series(calendar, want)
	}
	return c.faults
}

// openingOccurrence lets a series whose first occurrence is deleted start with the first that is not.
func openingOccurrence(got *CalendarComponent, want Want) Want {
	start, _ := got.Time("DTSTART") // a bad one is reported as a wrong time
	if start.Equal(want.Start) || !slices.ContainsFunc(want.Deleted, want.Start.Equal) {
		return want
	}
	var kept []time.Time
	for _, exception := range want.Exceptions {
		kept = append(kept, exception.OriginalStart)
	}
	for _, occurrence := range want.Occurrences {
		if !slices.ContainsFunc(want.Exceptions, func(exception Want) bool { return exception.Start.Equal(occurrence.Start) }) {
			kept = append(kept, occurrence.Start)
		}
	}
	first := slices.MinFunc(kept, time.Time.Compare)
	want.Start, want.End = first, first.Add(want.End.Sub(want.Start))
	return want
}

type calendarCheck struct {
	mailCheck
	offset time.Duration // of the zone in which all-day wants are midnights
}

var (
	busyNames       = map[string]string{"FREE": "free", "TENTATIVE": "tentative", "BUSY": "busy", "OOF": "out-of-office", "WORKINGELSEWHERE": "working-elsewhere"}
	importanceNames = map[string]string{"1": "high", "0": "normal", "5": "normal", "9": "low"}
	statusNames     = map[string]string{
		"NEEDS-ACTION": "not-started", "IN-PROCESS": "in-progress", "COMPLETED": "complete",
		"X-ZIMBRA-STATUS-WAITING": "waiting", "X-ZIMBRA-STATUS-DEFERRED": "deferred",
	}
)

func (c *calendarCheck) details(got *CalendarComponent, want Want) {
	c.equal("SUMMARY", collapse(got.Text("SUMMARY")), collapse(want.Subject))
	c.equal("LOCATION", got.Text("LOCATION"), want.Location)
	c.equal("busy status", busyNames[got.Value("X-MICROSOFT-CDO-BUSYSTATUS")], want.Busy)
	c.equal("importance", importanceNames[got.Value("PRIORITY")], want.Importance)
	categories, _ := cmp.Or(got.Props.Get("CATEGORIES"), &ical.Prop{}).TextList() // bad ones are missed below
	for _, category := range want.Categories {
		if !slices.Contains(categories, category) {
			c.fault("CATEGORIES is %q, want %q in it", categories, category)
		}
	}
	if want.ReminderMinutes != nil && want.Kind != "task" {
		c.reminder(got, *want.ReminderMinutes)
	}
	for _, person := range want.Required {
		c.required(got, person)
	}
	for _, content := range []*Mail{{Text: got.Text("DESCRIPTION"), HTML: got.Text("X-ALT-DESC")}, got.Content} {
		c.Mail = content
		c.bodies(want)
	}
	if want.Attachments != nil {
		wants := slices.Clone(want.Attachments)
		for i := range wants {
			if got.Content.Header == nil {
				wants[i].ContentID = "" // a file beside a calendar has none
			}
		}
		c.attachments(wants)
	}
}

func (c *calendarCheck) reminder(got *CalendarComponent, minutes int) {
	if len(got.Children) != 1 {
		c.fault("%d alarms, want 1", len(got.Children))
		return
	}
	alarm := &CalendarComponent{Component: got.Children[0]}
	c.equal("the alarm's ACTION", alarm.Value("ACTION"), "DISPLAY")
	if lead, err := cmp.Or(alarm.Props.Get("TRIGGER"), &ical.Prop{}).Duration(); err != nil || lead != time.Duration(-minutes)*time.Minute {
		c.fault("TRIGGER is %q, want %d minutes before", alarm.Value("TRIGGER"), minutes)
	}
}

func (c *calendarCheck) required(got *CalendarComponent, want Person) {
	organizers := got.Props.Values("ORGANIZER")
	if len(organizers) != 1 {
		c.fault("%d organizers, want 1", len(organizers))
	}
	matches := func(person ical.Prop) bool {
		if role := person.Params.Get("ROLE"); role != "" && role != "REQ-PARTICIPANT" {
			return false
		}
		if want.Email != "" {
			return strings.EqualFold(person.Value, "mailto:"+want.Email)
		}
		return want.Name == "" || person.Params.Get("CN") == want.Name
	}
	if !slices.ContainsFunc(slices.Concat(organizers, got.Props.Values("ATTENDEE")), matches) {
		c.fault("%v is not a required attendee", want)
	}
}

// at compares a time. A date is near its local midnight in summer and winter.
func (c *calendarCheck) at(got time.Time, isDate bool, want time.Time) bool {
	if isDate {
		return got.Sub(want.Add(c.offset)).Abs() <= 2*time.Hour
	}
	return got.Equal(want)
}

func (c *calendarCheck) day(got *CalendarComponent, name, want string) {
	moment, err := got.Time(name)
	if err != nil {
		c.fault("%s: %v", name, err)
	}
	c.equal(name, moment.Format(time.DateOnly), want)
}

func (c *calendarCheck) times(got *CalendarComponent, want Want) {
	allDay := len(got.Value("DTSTART")) == len("20060102")
	if want.AllDay != nil && allDay != *want.AllDay {
		c.fault("all day is %v", allDay)
	}
	for name, wanted := range map[string]time.Time{"DTSTART": want.Start, "DTEND": want.End} {
		if moment, err := got.Time(name); err != nil || !wanted.IsZero() && !c.at(moment, allDay, wanted) {
			c.fault("%s is %v (%v), want %v", name, moment, err, wanted)
		}
	}
	if allDay {
		c.day(got, "DTSTART", want.StartDate)
		c.day(got, "DTEND", want.EndDate)
	} else if start := got.Props.Get("DTSTART"); start != nil {
		if name, _, isOurs := strings.Cut(start.Params.Get("TZID"), " (rule "); isOurs {
			c.equal("zone", name, want.TimeZone)
		}
	}
}

func (c *calendarCheck) series(calendar *Calendar, want Want) {
	if want.Occurrences == nil {
		return
	}
	instances, err := calendar.Instances(want.Start.AddDate(100, 0, 0))
	if err != nil || len(instances) < len(want.Occurrences) {
		c.fault("%d occurrences (%v), want at least %d", len(instances), err, len(want.Occurrences))
		return
	}
	for i, wanted := range want.Occurrences {
		if got := instances[i]; !c.at(got.Start, got.AllDay, wanted.Start) || !c.at(got.End, got.AllDay, wanted.End) {
			c.fault("occurrence %d is %v to %v, want %v", i+1, got.Start, got.End, wanted)
		}
	}
	if want.OccurrenceCount != 0 && len(instances) != want.OccurrenceCount {
		c.fault("%d occurrences, want %d", len(instances), want.OccurrenceCount)
	}
	if last := instances[len(instances)-1].Start; want.Endless == last.Before(want.Start.AddDate(90, 0, 0)) {
		c.fault("the series runs until %v, want it endless: %v", last, want.Endless)
	}
	c.rule(instances, want)
	planned := func(original time.Time) int {
		return slices.IndexFunc(instances, func(got Instance) bool { return c.at(got.Original, instances[0].AllDay, original) })
	}
	for _, deleted := range want.Deleted {
		if planned(deleted) >= 0 {
			c.fault("the occurrence of %v is not deleted", deleted)
		}
	}
	for _, exception := range want.Exceptions {
		i := planned(exception.OriginalStart)
		if i < 0 || instances[i].Component.Value("RECURRENCE-ID") == "" {
			c.fault("the occurrence of %v is not changed", exception.OriginalStart)
			continue
		}
		c.times(instances[i].Component, exception)
		c.details(instances[i].Component, exception)
	}
}

// rule wants the days of the rule to be those of the occurrences, deleted ones included.
func (c *calendarCheck) rule(instances []Instance, want Want) {
	if want.Rule == "" {
		return
	}
	options, err := rrule.StrToROption(want.Rule)
	place, placeErr := time.LoadLocation(places[want.TimeZone])
	if err != nil || placeErr != nil {
		c.fault("the wanted rule cannot be read: %v", cmp.Or(err, placeErr))
		return
	}
	var got, wanted []string
	for _, deleted := range want.Deleted {
		got = append(got, deleted.In(place).Format(time.DateOnly))
	}
	for _, instance := range instances {
		if !instance.AllDay {
			instance.Original = instance.Original.In(place)
		}
		got = append(got, instance.Original.Format(time.DateOnly))
	}
	// A single day fits any rule.
	if frequency, _, _ := strings.Cut(want.Rule, ";"); len(got) == 1 && !strings.Contains(instances[0].Component.Value("RRULE"), frequency) {
		c.fault("the rule lacks %s", frequency)
	}
	slices.Sort(got)
	options.Dtstart = want.Start.In(place)
	options.Count = len(got)
	rule, err := rrule.NewRRule(*options)
	if err == nil {
		for _, start := range rule.All() {
			wanted = append(wanted, start.Format(time.DateOnly))
		}
	}
	if !slices.Equal(got, wanted) {
		c.fault("the occurrences are not those of %s (%v)", want.Rule, err)
	}
}

func (c *calendarCheck) task(got *CalendarComponent, want Want) {
	c.day(got, "DTSTART", want.StartDate)
	c.day(got, "DUE", want.DueDate)
	c.day(got, "COMPLETED", want.CompletedDate)
	status := cmp.Or(got.Props.Get("STATUS"), &ical.Prop{})
	c.equal("STATUS", statusNames[cmp.Or(status.Params.Get("X-ZIMBRA-STATUS"), status.Value)], want.Status)
	if want.Percent != nil {
		c.equal("PERCENT-COMPLETE", got.Value("PERCENT-COMPLETE"), strconv.Itoa(*want.Percent))
	}
}
