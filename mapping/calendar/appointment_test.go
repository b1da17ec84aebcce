package calendar

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	tz "e4l2zimbra/mapi/timezone/timezonetest"
)

var review = between("2024-06-03 08:00", "2024-06-03 09:00")

func madeIn(rules ...tz.Rule) mapi.Props {
	return mapi.Props{pid.StartTimeZone: mapi.BlobOf(tz.Definition("Some Standard Time", rules...))}
}

func TestAllDayEventsKeepTheirDates(t *testing.T) {
	makers := []string{"Pacific/Honolulu", "America/Los_Angeles", "UTC", "Europe/Berlin", "Asia/Kolkata", "Asia/Tokyo", "Pacific/Auckland"}
	for _, maker := range append(makers, "Pacific/Pago_Pago", "Pacific/Kiritimati") {
		for _, configured := range []string{"Europe/Berlin", "America/New_York", maker} {
			if !slices.Contains(makers, maker) && configured != maker {
				continue // only its zone tells a midnight at the date line from the next
			}
			// The clocks change on these days in Europe.
			start := time.Date(2024, 3, 30, 0, 0, 0, 0, contextIn(t, maker).Zone)
			item := itemOf(mapi.Props{
				pid.AppointmentSubType: true, pid.AppointmentStartWhole: start.UTC(), pid.AppointmentEndWhole: start.AddDate(0, 0, 2).UTC(),
			})
			t.Run(maker+" in "+configured, func(t *testing.T) {
				wantValues(t, run(t, Appointment, item, contextIn(t, configured)).main(), "DTSTART", "20240330", "DTEND", "20240401")
			})
		}
	}
}

func TestTimedEventsKeepTheirInstants(t *testing.T) {
	for _, test := range []struct {
		name, place, start, wall string
		zone                     mapi.Props
	}{
		{"old rules of the configured zone", "America/New_York", "2006-03-20 15:00", "20060320T100000", nil},
		{"summer time that is no more", "Europe/Moscow", "2006-07-03 06:00", "20060703T100000", nil},
		{"before 1970", "Europe/Berlin", "1965-07-03 09:00", "19650703T100000", nil},
		{"the rule of its year", "UTC", "2006-03-20 15:00", "20060320T100000", madeIn(tz.NewYork2006, tz.NewYork2007)},
		{"a later rule", "UTC", "2008-03-20 14:00", "20080320T100000", madeIn(tz.NewYork2006, tz.NewYork2007)},
		{"southern summer", "UTC", "2024-01-09 21:00", "20240110T100000", madeIn(tz.Auckland)},
		{"the hour that comes twice", "Europe/Berlin", "2024-10-27 01:30", "20241027T013000Z", nil},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := run(t, Appointment, itemOf(between(test.start, test.start), test.zone), contextIn(t, test.place))
			r.wantStarts(t, test.start)
			wantValues(t, r.main(), "DTSTART", test.wall)
			if id := r.main().Props.Get("DTSTART").Params.Get("TZID"); id == test.place || id == "Some Standard Time" {
				t.Errorf("the TZID %q is one that Zimbra may know", id)
			}
		})
	}
}

func TestAFlightEndsInItsOwnZone(t *testing.T) {
	arrival := mapi.Props{pid.EndTimeZone: mapi.BlobOf(tz.Definition("Tokyo Standard Time", tz.Tokyo))}
	r := inBerlin(t, itemOf(between("2024-06-03 08:00", "2024-06-03 20:00"), madeIn(tz.Berlin), arrival))
	wantValues(t, r.main(), "DTSTART", "20240603T100000", "DTEND", "20240604T050000")
}

func TestPropertiesBecomeFields(t *testing.T) {
	for _, test := range []struct {
		props mapi.Props
		want  []string
	}{
		{nil, []string{"CLASS", "PUBLIC", "TRANSP", "OPAQUE", "DTSTAMP", "20200505T050500Z", StampProperty, "STAMP", "ORGANIZER", ""}},
		{mapi.Props{pid.Private: true}, []string{"CLASS", "PRIVATE"}},
		{mapi.Props{pid.Sensitivity: int64(2)}, []string{"CLASS", "PRIVATE"}},
		{mapi.Props{pid.Sensitivity: int64(3)}, []string{"CLASS", "CONFIDENTIAL"}},
		{mapi.Props{pid.BusyStatus: int64(0)}, []string{"TRANSP", "TRANSPARENT", "X-MICROSOFT-CDO-INTENDEDSTATUS", "FREE"}},
		{mapi.Props{pid.BusyStatus: int64(3)}, []string{"TRANSP", "OPAQUE", "X-MICROSOFT-CDO-INTENDEDSTATUS", "OOF"}},
		{mapi.Props{pid.Importance: int64(2)}, []string{"PRIORITY", "1"}},
		{mapi.Props{pid.Importance: int64(0)}, []string{"PRIORITY", "9"}},
		{
			mapi.Props{pid.Body: "Agenda", pid.AppointmentColor: int64(4), pid.Mileage: "12 km", {Set: pid.SetPublicStrings, Name: "Seats"}: int64(8)},
			[]string{"DESCRIPTION", `Agenda\n\nLabel: Vacation\nMileage: 12 km\nSeats: 8`},
		},
	} {
		wantValues(t, inBerlin(t, itemOf(review, test.props)).main(), test.want...)
	}
}

func TestBodiesTagsAndFilesArrive(t *testing.T) {
	item := itemOf(review, mapi.Props{pid.HTML: mapi.BlobOf([]byte("<p>An <b>agenda</b></p>")), pid.Billing: "<A&B>", pid.Keywords: []any{"Red", "Sales"}})
	item.Attachments = []mapi.Attachment{fileOf("other.ics", "BEGIN:VCALENDAR")}
	r := inBerlin(t, item)
	mapitest.CheckInvites(t, r.messages, mapitest.Want{BodyPhrases: []string{"An agenda", "Billing information: <A&B>"}, Categories: []string{"Red", "Sales"}})
	wantFiles(t, r.main(), "other.ics")
	if !slices.Equal(r.parts[0].Tags, []string{"Red", "Sales"}) {
		t.Errorf("tags are %q", r.parts[0].Tags)
	}
}

func TestNoPastReminderFires(t *testing.T) {
	for lead, trigger := range map[int64]string{0: "-PT0M", 1080: "-PT1080M", -5: "PT5M", 0x5AE980E1: "-PT15M"} {
		r := inBerlin(t, itemOf(review, mapi.Props{pid.ReminderSet: true, pid.ReminderDelta: lead}))
		wantValues(t, &mapitest.CalendarComponent{Component: r.main().Children[0]}, "ACTION", "DISPLAY", "TRIGGER", trigger)
		if !r.parts[0].Silent {
			t.Error("a past event is not silent")
		}
	}
	coming := inBerlin(t, itemOf(between("2027-02-01 08:00", "2027-02-01 09:00"), mapi.Props{pid.ReminderDelta: int64(15)}))
	if coming.parts[0].Silent || len(coming.main().Children) != 0 {
		t.Error("a coming event is silent, or has the reminder that was switched off")
	}
}

func TestSourceTextCannotAddALine(t *testing.T) {
	const text = "a\r\nATTENDEE:mailto:x@example.org\nEND:VEVENT\rX-ADDED:\";,\\"
	item := itemOf(review, mapi.Props{
		pid.Subject: text, pid.Location: text, pid.Body: text, pid.Keywords: []any{text}, pid.SentRepresenting.Name: text,
		pid.StartTimeZone: mapi.BlobOf(tz.Definition(text, tz.Berlin)),
	})
	item.Recipients = []mapi.Props{{pid.DisplayName: text, pid.EmailAddress: text}}
	item.Attachments = []mapi.Attachment{fileOf(text, "data")}
	r := inBerlin(t, item)
	ics, _ := r.export(t)
	for start, want := range map[string]int{"ATTENDEE": 1, "END:VEVENT": 1, "X-ADDED": 0} {
		if got := bytes.Count(ics, []byte("\n"+start)) + bytes.Count(ics, []byte("\r"+start)); got != want {
			t.Errorf("%d lines start with %s, want %d", got, start, want)
		}
	}
	r.wantStarts(t, "2024-06-03 08:00")
}

func TestBadTimesDoNotCostTheItem(t *testing.T) {
	r := inBerlin(t, itemOf(mapi.Props{pid.CreationTime: utc("2019-02-03 04:05")}))
	r.wantStarts(t, "2019-02-03 04:05")
	r.wantFindings(t, missingStart)

	r = inBerlin(t, itemOf(mapi.Props{pid.AppointmentEndWhole: utc("2024-06-03 09:00"), pid.AppointmentDuration: int64(30)}))
	r.wantStarts(t, "2024-06-03 08:30")
	r.wantFindings(t, missingStart)

	r = inBerlin(t, itemOf(between("2024-06-03 09:00", "2024-06-01 09:00")))
	wantValues(t, r.main(), "DTEND", "20240603T110000")
	r.wantFindings(t, endBeforeStart)

	inBerlin(t, &mapi.Item{}).wantStarts(t, "2027-01-02 00:00")
}

func TestADamagedZoneIsAttached(t *testing.T) {
	raw := tz.Definition("Tokyo Standard Time", tz.Tokyo)[:60]
	r := inBerlin(t, itemOf(review, mapi.Props{pid.StartTimeZone: mapi.BlobOf(raw)}))
	r.wantStarts(t, "2024-06-03 08:00")
	r.wantFindings(t, damagedZone)
	if files := r.main().Content.Files; len(files) != 1 || !bytes.Equal(files[0].Data, raw) {
		t.Errorf("files are %v, want the raw zone", files)
	}
}

func TestSharedUID(t *testing.T) {
	id := func(date, data string) mapi.Blob {
		return mapi.BlobOf([]byte("\x04\x00\x00\x00\x82\x00\xe0\x00\x74\xc5\xb7\x10\x1a\x82\xe0\x08" + date + strings.Repeat("\x00", 20) + data))
	}
	const none, june3 = "\x00\x00\x00\x00", "\x07\xe8\x06\x03"
	hex := "040000008200E00074C5B7101A82E008" + strings.Repeat("00", 24) + "AB"
	uidOf := func(props ...mapi.Props) string { return inBerlin(t, itemOf(append(props, review)...)).entry.SharedUID }
	for got, want := range map[*string]string{
		new(uidOf()): "",
		new(uidOf(mapi.Props{pid.CleanGlobalObjectID: mapi.BlobOf([]byte("short"))})):                            "",
		new(uidOf(mapi.Props{pid.CleanGlobalObjectID: id(none, "\xab")})):                                        hex,
		new(uidOf(mapi.Props{pid.GlobalObjectID: id(june3, "\xab")}, repeating(mondays("2024-06-03", 2)))):       hex,
		new(uidOf(mapi.Props{pid.GlobalObjectID: id(june3, "\xab"), pid.CleanGlobalObjectID: id(none, "\xab")})): hex + "-on-20240603",
		new(uidOf(mapi.Props{pid.GlobalObjectID: id(none, foreignMark+"Abc@example.org\x00")})):                  "Abc@example.org",
	} {
		if *got != want {
			t.Errorf("the UID is %q, want %q", *got, want)
		}
	}
	seen := map[string]bool{}
	for _, data := range []string{strings.Repeat("x", 200), foreignMark + strings.Repeat("x", 256), foreignMark + "u ", foreignMark + "ü", foreignMark + "u"} {
		uid := strings.ToLower(uidOf(mapi.Props{pid.GlobalObjectID: id(none, data)}))
		if seen[uid] || len(uid) > maxUID || fmt.Sprintf("%+q", strings.TrimSpace(uid)) != `"`+uid+`"` {
			t.Errorf("the UID %q is taken or not legal", uid)
		}
		seen[uid] = true
	}
}

type brokenDisk struct{}

func (brokenDisk) ReadAt([]byte, int64) (int, error) { return 0, io.ErrClosedPipe }

func TestAnUnreadableBodyFailsTheItem(t *testing.T) {
	unreadable := func(id pid.ID) *mapi.Item { return itemOf(mapi.Props{id: mapi.NewBlob(brokenDisk{}, 0, 9)}) }
	for name, test := range map[string]struct {
		mapItem mapFunc
		item    *mapi.Item
	}{
		"the text of an event":      {Appointment, unreadable(pid.Body)},
		"the HTML of a task":        {Task, unreadable(pid.HTML)},
		"the text of an occurrence": {Appointment, daily(itemOf(), unreadable(pid.Body))},
	} {
		if _, err := test.mapItem(test.item, contextIn(t, "UTC"), new(finding.List)); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}
