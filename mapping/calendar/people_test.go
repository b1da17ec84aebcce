package calendar

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"

	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/address"
	"e4l2zimbra/zimbraclient"
)

func guest(email string, kind, track int64) mapi.Props {
	return mapi.Props{pid.EmailAddress: email, pid.RecipientType: kind, pid.RecipientTrackStatus: track}
}

func meetingOf(organizer string, state, response int64, guests ...mapi.Props) *mapi.Item {
	item := itemOf(review, mapi.Props{pid.SentRepresenting.Address: organizer, pid.AppointmentStateFlags: state, pid.ResponseStatus: response})
	item.Recipients = guests
	return item
}

func wantAttendees(t *testing.T, c *mapitest.CalendarComponent, want ...string) {
	t.Helper()
	var got []string
	for _, a := range c.Props.Values("ATTENDEE") {
		got = append(got, strings.TrimSpace(strings.Join([]string{a.Value, a.Params.Get("ROLE"), a.Params.Get("PARTSTAT"), a.Params.Get("CUTYPE")}, " ")))
	}
	if !slices.Equal(got, want) {
		t.Errorf("attendees are %q, want %q", got, want)
	}
}

func TestTheOrganizersCopyHoldsTheAnswers(t *testing.T) {
	bob, removed := guest("bob@old.example.org", address.To, 3), guest("gone@example.org", address.To, 0)
	bob[pid.RecipientTrackStatusTime], removed[pid.RecipientFlags] = utc("2024-05-01 12:00"), int64(recipientRemoved)
	r := inBerlin(t, meetingOf("ann@old.example.org", stateMeeting, responseOrganized,
		guest("ann@old.example.org", address.To, 0), bob, guest("BOB@example.org", address.To, 0), removed,
		guest("cy@example.org", address.Cc, 0), guest("room@example.org", address.Bcc, 4)))
	wantValues(t, r.main(), "ORGANIZER", "mailto:ann@example.org")
	wantAttendees(t, r.main(), "mailto:bob@example.org REQ-PARTICIPANT ACCEPTED", "mailto:cy@example.org OPT-PARTICIPANT NEEDS-ACTION",
		"mailto:room@example.org NON-PARTICIPANT DECLINED RESOURCE")
	want := []zimbraclient.Reply{
		{Address: "bob@example.org", PartStat: "AC", Time: utc("2024-05-01 12:00")},
		{Address: "room@example.org", PartStat: "DE", Time: utc("2020-05-05 05:05")},
	}
	if !slices.Equal(r.parts[0].Replies, want) {
		t.Errorf("replies are %v, want %v", r.parts[0].Replies, want)
	}
	if message := r.messages[0]; !bytes.Contains(message, []byte("METHOD:PUBLISH")) || bytes.Contains(message, []byte("\nTo:")) {
		t.Error("the message could invite somebody again")
	}
}

func TestAnAttendeesCopyHoldsTheOwnersAnswer(t *testing.T) {
	for response, want := range map[int64]keyword{0: unanswered, 2: {"TENTATIVE", "TE"}, 3: accepted, 4: {"DECLINED", "DE"}, 5: unanswered} {
		r := inBerlin(t, meetingOf("bob@old.example.org", stateMeeting|stateReceived, response, guest("ann@old.example.org", address.To, 0)))
		wantValues(t, r.main(), "ORGANIZER", "mailto:bob@example.org")
		wantAttendees(t, r.main(), "mailto:ann@example.org REQ-PARTICIPANT "+want.ical)
		if part := r.parts[0]; part.Default.PartStat != want.zimbra || part.Replies != nil {
			t.Errorf("response %d gives %s and the replies %v", response, part.Default.PartStat, part.Replies)
		}
	}
}

func TestAttendeesAlwaysHaveAnOrganizer(t *testing.T) {
	const received = stateMeeting | stateReceived
	for _, test := range []struct {
		stored string
		state  int64
		want   string
	}{
		{"", 0, "ann@example.org"},
		{"a.sample@unlisted.example.org", stateMeeting, "ann@example.org"},
		{"bob@old.example.org", stateMeeting, "bob@example.org"},
		{"dee@other.example.org", received, "dee@other.example.org"},
		{"/o=Old/cn=Recipients/cn=dee", received, "@" + address.PlaceholderDomain},
		{"", received, "@" + address.PlaceholderDomain},
	} {
		r := inBerlin(t, meetingOf(test.stored, test.state, 0, guest("cy@example.org", address.To, 0)))
		if got := r.main().Value("ORGANIZER"); !strings.HasSuffix(got, test.want) {
			t.Errorf("%q in state %d gives the organizer %q, want %q", test.stored, test.state, got, test.want)
		}
		if placeholder := test.want[0] == '@'; placeholder != (len(r.found) > 0) {
			t.Errorf("%q in state %d has the findings %v", test.stored, test.state, r.found)
		}
	}
}

func TestNoAttendeeVanishes(t *testing.T) {
	dee := mapi.Props{pid.DisplayName: "'Dee'", pid.EmailAddress: "dee@example.org"}
	for want, test := range map[string]struct {
		lists mapi.Props
		rows  []mapi.Props
	}{
		"Eve; Olga": {mapi.Props{pid.ToAttendeesString: "Ann; Eve", pid.DisplayTo: "Eve", pid.DisplayCc: "Olga"}, nil},
		"Eve; Room": {mapi.Props{pid.AllAttendeesString: "dee; Eve", pid.ResourceAttendees: "Room"}, []mapi.Props{dee}},
	} {
		item := meetingOf("ann@example.org", stateMeeting, responseOrganized, test.rows...)
		maps.Copy(item.Props, test.lists)
		item.Props[pid.SentRepresenting.Name] = "Ann"
		if got := inBerlin(t, item).main().Text("DESCRIPTION"); got != "Attendees without an address: "+want {
			t.Errorf("the notes are %q, want the names %s", got, want)
		}
	}

	untyped := meetingOf("ann@example.org", stateMeeting, responseOrganized, guest("cy@example.org", 0, 0), guest("dee@example.org", 0, 4))
	wantAttendees(t, inBerlin(t, untyped).main(),
		"mailto:cy@example.org REQ-PARTICIPANT NEEDS-ACTION", "mailto:dee@example.org REQ-PARTICIPANT DECLINED")
}

func TestACancelledMeetingIsNoOrderToDelete(t *testing.T) {
	item := meetingOf("bob@example.org", stateMeeting|stateReceived|stateCancelled, 3)
	item.Props[pid.ReminderSet] = true
	r := inBerlin(t, item)
	wantValues(t, r.main(), "STATUS", "TENTATIVE", "TRANSP", "TRANSPARENT", "DESCRIPTION", "This meeting was cancelled.")
	r.wantFindings(t, cancelledMeeting)
	if ics, _ := r.export(t); !bytes.Contains(ics, []byte("STATUS:CANCELLED")) || bytes.Contains(ics, []byte("VALARM")) {
		t.Errorf("the export is not cancelled, or rings:\n%s", ics)
	}
}

func TestAttendeesWhoShareAnAddressAreNamed(t *testing.T) {
	named := func(name string) mapi.Props {
		row := guest("office@example.net", address.To, 0)
		row[pid.DisplayName] = name
		return row
	}
	r := inBerlin(t, meetingOf("ann@old.example.org", stateMeeting, responseOrganized, named("Kim"), named("kim"), named("Lee")))
	wantAttendees(t, r.main(), "mailto:office@example.net REQ-PARTICIPANT NEEDS-ACTION")
	if notes := r.main().Text("DESCRIPTION"); notes != "Attendees who share an address with another: Lee <office@example.net>" {
		t.Errorf("the notes are %q", notes)
	}
	r.wantFindings(t, sharedAddress)
}
