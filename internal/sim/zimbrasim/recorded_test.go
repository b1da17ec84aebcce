package zimbrasim

import (
	"strings"
	"testing"
)

func TestRecordedPairs(t *testing.T) {
	users := []Account{{Address: "small@example.com", Quota: 2000, ContactLimit: 1}}
	for name := range strings.FieldsSeq("admin alice bob carol brief dave erin frank load30 load31 load32") {
		users = append(users, Account{Address: name + "@example.com", Password: "test-password"})
	}
	recording{
		dir: "zimbra", first: 1, last: 143,
		options: Options{Users: users},
		prepare: prepareMailboxPair,
		leftOut: map[int]string{
			52: "REST import is not simulated",
			53: "reads what 52 imported",
			87: "SaveDocument is not simulated",
			88: "SaveDocument is not simulated",
			89: "SaveDocument is not simulated",
			93: "Sync is not simulated",
			94: "Sync is not simulated",
		},
		// The sizes of messages that JavaMail composed, and the change numbers after
		// requests that Zimbra splits into more transactions than the simulator.
		notCompared: map[int][]string{78: {"appt@s"}, 125: {"m@s", "change@token"}, 129: {"change@token"}, 130: {"change@token"}},
	}.replay(t)
}

func recordedMail(subject, id string) string {
	return "From: Carol <carol@example.com>\r\nSubject: " + subject + "\r\nMessage-ID: <" + id + "@example.com>\r\nX-Filler: " +
		strings.Repeat("x", 69) + "\r\n\r\nBody text.\r\n"
}

func monthEnd(uid, day string) string {
	return setAppointment("", `<m><inv><content>`+icalendar("UID:"+uid, "SUMMARY:"+uid, "DESCRIPTION:Agenda",
		"DTSTART;TZID=Europe/Berlin:20260131T090000", "DTEND;TZID=Europe/Berlin:20260131T093000",
		"RRULE:FREQ=MONTHLY;COUNT=4;BYMONTHDAY="+day)+`</content></inv></m>`)
}

func prepareMailboxPair(r *replay, pair int) {
	switch pair {
	case 1:
		r.clock.Store(1798908701)
		for _, n := range []string{"0", "1", "2"} {
			r.standIns["00000000-0000-4000-8000-00000000004"+n] = r.Mailbox("load3" + n + "@example.com").AccountID()
		}
	case 4:
		r.ExpireTokens()
	case 46:
		r.skipTo(51, 311)
	case 56:
		r.skipTo(55, 318)
	case 61:
		r.soap("%s", batch(addMsg(`l="4"`, recordedMail("Hello", "junk")), addMsg(`l="3"`, recordedMail("Hello", "junk"))))
	case 63:
		r.aid = r.upload("", "p.png", "image/png", pngSignature+strings.Repeat("p", 70-len(pngSignature)))
	case 71:
		r.soap(`<CreateFolderRequest><folder name="Second" l="1" view="appointment"/></CreateFolderRequest>`)
	case 77:
		r.aid = r.upload("", "note.txt", "text/plain", "attached text\n")
	case 90:
		r.skipTo(93, 367)
	case 98:
		r.skipTo(6, 261)
	case 99:
		r.skipTo(2, 257)
		lock := &r.Mailbox("erin@example.com").box.lock
		lock.Lock()
		lock.waiters.Store(maxWaiters)
	case 105:
		r.soap("%s", monthEnd("month-31-plain", "31"))
		r.soap("%s", monthEnd("month-last", "-1"))
	case 126:
		r.skipTo(30, 277)
	case 131:
		r.skipTo(41, 279)
	}
}
