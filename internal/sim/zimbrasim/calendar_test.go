package zimbrasim

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/internal/testutil/assert"
)

func icalendar(lines ...string) string {
	return "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nMETHOD:PUBLISH\r\nBEGIN:VEVENT\r\n" +
		strings.Join(lines, "\r\n") + "\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
}

func setAppointment(attrs, m string, more ...string) string {
	return `<SetAppointmentRequest ` + attrs + `><default ptst="AC">` + m + `</default>` + strings.Join(more, "") + `</SetAppointmentRequest>`
}

const calendarHeader = "Content-Type: text/calendar; method=PUBLISH; charset=utf-8\r\n\r\n"

func mimeEvent(lines ...string) string {
	return "<m><content>" + escape(calendarHeader+icalendar(append(lines, "UID:u1")...)) + "</content></m>"
}

func (s *site) onlyCalendarItem() CalendarItem {
	s.t.Helper()
	items := s.Mailbox(ann).Snapshot().CalendarItems
	if len(items) != 1 {
		s.t.Fatalf("%d calendar items, want 1", len(items))
	}
	return items[0]
}

func TestSeriesExpandAsInZimbra(t *testing.T) {
	for _, test := range []struct{ name, start, rule, want string }{
		{"a short month gives its last day", "20240131", "MONTHLY;BYMONTHDAY=31;COUNT=3", "20240131 20240229 20240331"},
		{"the last weekday", "20240131", "MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1;COUNT=3", "20240131 20240229 20240329"},
		{"the second Sunday in May", "20240512", "YEARLY;BYMONTH=5;BYDAY=2SU;COUNT=2", "20240512 20250511"},
		{"a leap day waits for a leap year", "20200229", "YEARLY;COUNT=2", "20200229 20240229"},
		{"weeks start on Sunday whatever WKST says", "20240102", "WEEKLY;INTERVAL=2;BYDAY=SU,TU;WKST=MO;COUNT=3", "20240102 20240114 20240116"},
		{"a start off the pattern counts", "20240102", "WEEKLY;BYDAY=MO;COUNT=2", "20240102 20240108"},
		{"a date as UNTIL is inclusive", "20240101", "DAILY;UNTIL=20240103", "20240101 20240102 20240103"},
		{"UNTIL at midnight is stretched", "20240101", "DAILY;UNTIL=20240102T000000Z", "20240101 20240102"},
		{"working days", "20240105", "DAILY;BYDAY=MO,TU,WE,TH,FR;COUNT=2", "20240105 20240108"},
	} {
		s := newSite(t, Options{})
		s.soap("%s", setAppointment("", mimeEvent("DTSTART:"+test.start+"T090000Z", "RRULE:FREQ="+test.rule)))
		var days []string
		for _, in := range s.onlyCalendarItem().Instances(date(2020, 1, 1), date(2030, 1, 1)) {
			days = append(days, in.Start.Format(dateLayout))
		}
		expect(t, test.name, strings.Join(days, " "), test.want)
	}
}

func TestLongSeriesAreCut(t *testing.T) {
	s := newSite(t, Options{})
	s.soap("%s", setAppointment("", mimeEvent("DTSTART:20200101T090000Z", "RRULE:FREQ=DAILY")))
	expect(t, "on day 730", len(s.onlyCalendarItem().Instances(date(2020, 1, 730), date(2020, 1, 731))), 1)
	expect(t, "on day 731", len(s.onlyCalendarItem().Instances(date(2020, 1, 731), date(2020, 1, 732))), 0)

	s.soap("%s", setAppointment("", `<m><inv><comp uid="u1"><s d="20200101T090000Z"/><recur><add><rule freq="DAI"/></add></recur></comp></inv></m>`))
	expect(t, "a rule sent as XML", s.onlyCalendarItem().Rule, "FREQ=DAILY;UNTIL=20211230T090000Z")
}

func TestKnownZonesHaveTodaysRules(t *testing.T) {
	for id, want := range map[string]string{
		"America/New_York": "13:00", "Eastern Standard Time": "13:00", "Australia/Sydney": "22:00", "Unknown": "16:00",
	} {
		s := newSite(t, Options{})
		s.soap("%s", setAppointment("", mimeEvent("DTSTART;TZID="+id+":20060320T090000")))
		expect(t, id, s.onlyCalendarItem().Start.UTC().Format("15:04"), want)
	}
}

func TestMeetingWithExceptionAndAttachment(t *testing.T) {
	s := newSite(t, Options{})
	people := []string{"ORGANIZER:mailto:" + ann, `ATTENDEE;CN="Bob, B.";PARTSTAT=TENTATIVE:mailto:` + bob}
	series := icalendar(append(people, "UID:u1", `SUMMARY:Plan\, again`, "X-KEY:k", "DTSTART;TZID=Europe/Berlin:20240101T090000",
		"DURATION:PT1H", "RRULE:FREQ=WEEKLY;COUNT=4", "EXDATE;TZID=Europe/Berlin:20240108T090000")...)
	file := "Content-Type: image/png; name=a.png\r\nContent-Transfer-Encoding: base64\r\n\r\nUE5H"
	aid := s.upload("", "m.eml", "message/rfc822", multipartOf("multipart/mixed", calendarHeader+series, file))
	moved := []string{"RECURRENCE-ID:20240115T080000Z", "DTSTART:20240116T120000Z"}
	request := setAppointment("", `<m aid="`+aid+`"/>`, "<except>%s</except>", `<replies><reply at="`+bob+`" ptst="DE" seq="0" d="5"/></replies>`)

	stranger := mimeEvent(append(moved, "ORGANIZER:mailto:"+bob)...)
	expect(t, "another organizer", s.soap(request, stranger).value("Code"), " service.INVALID_REQUEST")
	id := s.soap(request, mimeEvent(append(moved, people...)...)).value("SetAppointmentResponse@calItemId")

	got := s.soap(`<GetAppointmentRequest uid="u1" includeContent="1"/>`)
	for query, want := range map[string]string{
		"comp@name": "Plan, again ", "xprop@value": "k", "at@d": "Bob, B. Bob, B.", "reply@ptst": "DE", "mp@filename": "a.png", "appt@f": "a",
	} {
		expect(t, query, got.value(query), want)
	}
	found := s.soap(`<SearchRequest types="appointment" calExpandInstStart="0" calExpandInstEnd="1800000000000"><query>inid:10</query></SearchRequest>`)
	expect(t, "instances", found.value("inst@ridZ"), "20240101T080000Z 20240115T080000Z 20240122T080000Z")
	expect(t, "attachment", s.get(fmt.Sprintf("?id=%s-%s&part=2", id, got.values("inv@id")[0])), "PNG")
	expect(t, "attachment in the snapshot", string(s.onlyCalendarItem().Attachments[0].Bytes()), "PNG")
	for _, line := range []string{"TZID:Europe/Berlin", "EXDATE;TZID=Europe/Berlin:20240108T090000", moved[0], `SUMMARY:Plan\, again`} {
		expect(t, line, strings.Contains(s.get("?fmt=ics&id="+id), line+"\r\n"), true)
	}
	expect(t, "mails sent", s.Mailbox(ann).Snapshot().MailsSent, 0)
}

func TestInvitesThatAreNotStored(t *testing.T) {
	event := mimeEvent("DTSTART:20240101T090000Z")
	for m, want := range map[string]string{
		strings.Replace(event, "method=PUBLISH;", "", 1):                                        "service.FAILURE",
		strings.Replace(event, "METHOD:PUBLISH", "METHOD:REPLY", 1):                             "",
		mimeEvent("DTSTART:20240101T090000Z", "STATUS:CANCELLED"):                               "service.FORBIDDEN",
		mimeEvent("DTSTART:2024"):                                                               "service.PARSE_ERROR",
		mimeEvent("DTSTART:20240101", "RRULE:FREQ=DAILY;COUNT=1", "EXDATE;VALUE=DATE:20240101"): "service.FORBIDDEN",
	} {
		s := newSite(t, Options{})
		expect(t, m, strings.TrimSpace(s.soap("%s", setAppointment(`tn="New"`, m)).value("Code")), want)
		expect(t, "items", len(s.Mailbox(ann).Snapshot().CalendarItems), 0)
	}
}

func TestAlarmsAndTheUsersEdit(t *testing.T) {
	s := newSite(t, Options{Now: func() time.Time { return date(2024, 1, 10) }})
	event := mimeEvent("DTSTART:20240101T090000Z", "RRULE:FREQ=WEEKLY", "X-KEY:k", "BEGIN:VALARM", "ACTION:DISPLAY", "TRIGGER:-PT1H", "END:VALARM")
	s.soap("%s", setAppointment("", event))
	before := s.onlyCalendarItem()
	expect(t, "first alarm", before.NextAlarm, date(2024, 1, 15).Add(8*time.Hour))

	assert.NoError(t, s.Mailbox(ann).DismissAlarm(before.ID, before.NextAlarm))
	expect(t, "after dismissing", s.onlyCalendarItem().NextAlarm, before.NextAlarm.AddDate(0, 0, 7))
	expect(t, "rev after dismissing", s.onlyCalendarItem().Rev, before.Rev)

	assert.NoError(t, s.Mailbox(ann).EditAppointment(before.ID, "Edited"))
	edited := s.onlyCalendarItem()
	expect(t, "edited", fmt.Sprint(edited.Name, edited.XProps, edited.Rule, edited.Rev > before.Rev), "Editedmap[]FREQ=WEEKLYtrue")

	s.soap("%s", setAppointment(`noNextAlarm="1"`, event))
	expect(t, "silenced", s.onlyCalendarItem().NextAlarm.IsZero(), true)
}

func TestTextIsUnescapedTwice(t *testing.T) {
	s := newSite(t, Options{})
	s.soap("%s", setAppointment("", mimeEvent("DTSTART:20240101T090000Z", `DESCRIPTION: C:\\old\nC:\\new `)))
	expect(t, "description", s.onlyCalendarItem().Description, "C:\\old\r\nC:\r\new")
}

func TestItemsThatAnUpdateTakesAway(t *testing.T) {
	s := newSite(t, Options{})
	s.soap("%s", setAppointment("", mimeEvent("DTSTART:20240101T090000Z")))
	s.soap("%s", setAppointment("", mimeEvent("DTSTART:20240101T090000Z", "STATUS:CANCELLED")))
	expect(t, "a cancelled one", s.onlyCalendarItem().Folder, "/Trash")

	s = newSite(t, Options{})
	for _, want := range []int{1, 0} {
		s.soap("%s", setAppointment("", mimeEvent("DTSTART:19650101T090000Z")))
		expect(t, "items from before 1970", len(s.Mailbox(ann).Snapshot().CalendarItems), want)
	}
}

func TestExceptionsKeepFilesOnlyIfMarkedAndFirst(t *testing.T) {
	exception := func(day string, more ...string) string {
		event := icalendar(append(more, "UID:u1", "RECURRENCE-ID:"+day+"T090000Z", "DTSTART:"+day+"T100000Z")...)
		message := multipartOf("multipart/mixed", calendarHeader+event, "Content-Type: image/png\r\n\r\nPNG")
		return "<except><m><content>" + escape(message) + "</content></m></except>"
	}
	plain, marked := exception("20240102"), exception("20240103", "ATTACH;ENCODING=BASE64;VALUE=BINARY:AA==")
	for exceptions, want := range map[string]int{plain: 0, marked: 1, plain + marked: 0, marked + plain: 2} {
		s := newSite(t, Options{})
		s.soap("%s", setAppointment("", mimeEvent("DTSTART:20240101T090000Z", "RRULE:FREQ=DAILY"), exceptions))
		files := 0
		for _, stored := range s.onlyCalendarItem().Exceptions {
			files += len(stored.Attachments)
		}
		expect(t, exceptions, files, want)
	}
}

func TestASearchWithoutDatesMissesAnAppointmentWhoseReminderWasDismissed(t *testing.T) {
	s := newSite(t, Options{Now: func() time.Time { return date(2030, 1, 1) }})
	s.soap("%s", setAppointment("", mimeEvent("DTSTART:20300301T090000Z", "DTEND:20300301T100000Z",
		"BEGIN:VALARM", "ACTION:DISPLAY", "TRIGGER:-PT15M", "END:VALARM")))
	hits := func(attrs string) int {
		return len(s.soap(`<SearchRequest types="appointment" %s><query>inid:10</query></SearchRequest>`, attrs).values("appt@id"))
	}
	expect(t, "hits with the reminder", hits(""), 1)
	assert.NoError(t, s.Mailbox(ann).DismissAlarm(s.onlyCalendarItem().ID, date(2030, 3, 2)))
	expect(t, "hits without it", hits(""), 0)
	expect(t, "hits with dates", hits(fmt.Sprintf(`calExpandInstStart="1" calExpandInstEnd="%d"`, date(2031, 1, 1).UnixMilli())), 1)
}
