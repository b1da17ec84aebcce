package calendar

import (
	"strings"
	"testing"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/address"
	"e4l2zimbra/mapping/model"
)

// edgarsArchive is filed in Ann's account, as is Fritz's.
func edgarsArchive(t *testing.T) *model.Context {
	ctx := contextIn(t, "Europe/Berlin")
	ctx.Archive = &address.Mailbox{Name: "Edgar", Address: "edgar@example.org"}
	ctx.Directory = address.NewDirectory([]address.Person{
		{Source: "ann", Target: "ann@example.org", Aliases: []string{"ann@old.example.org"}},
		{Source: "bob", Target: "bob@example.org"},
		{Source: "fritz", Aliases: []string{"fritz@example.org"}, Archived: true},
	}, nil)
	return ctx
}

func TestAnArchiveNeverMakesTheAccountAnOrganizer(t *testing.T) {
	const received = stateMeeting | stateReceived
	for _, test := range []struct {
		stored          string
		state           int64
		organizer, note string
	}{
		{"edgar@example.org", stateMeeting, "edgar.example.org@unresolved.invalid", "Organizer: edgar@example.org"},
		{"", stateMeeting, "edgar.example.org@unresolved.invalid", "Organizer: Edgar <edgar@example.org>"},
		{"ann@old.example.org", stateMeeting, "ann.example.org@unresolved.invalid", "Organizer: ann@example.org"},
		{"ann@example.org", received, "ann.example.org@unresolved.invalid", "Organizer: ann@example.org"},
		{"fritz@example.org", received, "fritz.example.org@unresolved.invalid", "Organizer: fritz@example.org"},
		{"bob@example.org", stateMeeting, "bob@example.org", ""},
		{"dee@other.example.org", received, "dee@other.example.org", ""},
	} {
		r := run(t, Appointment, meetingOf(test.stored, test.state, 0, guest("cy@example.org", address.To, 3)), edgarsArchive(t))
		wantValues(t, r.main(), "ORGANIZER", "mailto:"+test.organizer)
		wantAttendees(t, r.main(), "mailto:cy@example.org REQ-PARTICIPANT ACCEPTED")
		if notes := r.main().Value("DESCRIPTION"); !strings.Contains(notes, test.note) || r.found.Has(archivedMeeting) != (test.note != "") {
			t.Errorf("%q has the notes %q and the findings %v", test.stored, notes, r.found)
		}
	}
}

func TestAnArchivesAnswerIsNotTheOwners(t *testing.T) {
	meeting := meetingOf("bob@example.org", stateMeeting|stateReceived, 4, guest("ann@example.org", address.To, 0), guest("edgar@example.org", address.To, 0))
	wantAttendees(t, run(t, Appointment, meeting, edgarsArchive(t)).main(),
		"mailto:ann@example.org REQ-PARTICIPANT NEEDS-ACTION", "mailto:edgar@example.org REQ-PARTICIPANT DECLINED")
}

func TestAnArchiveHasNoRemindersAndNoSharedUIDs(t *testing.T) {
	item := itemOf(review, mapi.Props{pid.ReminderSet: true, pid.ReminderTime: utc("2030-01-01"), pid.GlobalObjectID: mapi.BlobOf(make([]byte, 56))})
	for archived, ctx := range map[bool]*model.Context{false: contextIn(t, "UTC"), true: edgarsArchive(t)} {
		for _, mapItem := range []mapFunc{Appointment, Task} {
			if rings := strings.Contains(string(run(t, mapItem, item, ctx).messages[0]), "BEGIN:VALARM"); rings == archived {
				t.Errorf("archived: %v, rings: %v", archived, rings)
			}
		}
		if uid := run(t, Appointment, item, ctx).entry.SharedUID; (uid == "") != archived {
			t.Errorf("archived: %v, shared UID: %q", archived, uid)
		}
	}
}
