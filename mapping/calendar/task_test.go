package calendar

import (
	"testing"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	rt "e4l2zimbra/mapi/recurrence/recurrencetest"
)

func TestTasks(t *testing.T) {
	due := mapi.Props{pid.TaskDueDate: utc("2024-01-08")}
	pattern := func(blob rt.Blob) mapi.Props { return mapi.Props{pid.TaskRecurrence: mapi.BlobOf(blob.Task())} }
	countedDown := mondays("2024-01-01", 2)
	countedDown.End = utc("2024-01-15")
	fortnightly := rt.Blob{Frequency: rt.Weekly, Type: rt.Week, Period: 2, Days: 1 << time.Monday, Start: utc("2024-01-01")}
	for name, test := range map[string]struct {
		item  *mapi.Item
		want  []string
		found []finding.Rule
	}{
		"bare":              {item: itemOf(), want: []string{"DTSTART", "", "DUE", "", "STATUS", "NEEDS-ACTION", "COMPLETED", ""}},
		"only due":          {item: itemOf(due), want: []string{"DTSTART", "", "DUE", "20240108"}},
		"at local midnight": {item: itemOf(mapi.Props{pid.TaskDueDate: utc("2024-01-07 23:00")}), want: []string{"DUE", "20240108"}},
		"only a start": {
			itemOf(mapi.Props{pid.TaskStartDate: utc("2024-01-02"), pid.TaskDueDate: utc("4501-01-01")}),
			[]string{"DTSTART", "20240102", "DUE", "20240102"}, []finding.Rule{taskWithoutDue},
		},
		"due before its start": {
			item: itemOf(due, mapi.Props{pid.TaskStartDate: utc("2024-02-01")}), want: []string{"DUE", "20240108", "DESCRIPTION", "Start date: 2024-02-01"},
		},
		"under way": {item: itemOf(mapi.Props{pid.TaskStatus: int64(1), pid.PercentComplete: 0.29}), want: []string{"PERCENT-COMPLETE", "29"}},
		"done on no day": {
			item: itemOf(mapi.Props{pid.TaskComplete: true}), want: []string{"STATUS", "COMPLETED", "PERCENT-COMPLETE", "100", "COMPLETED", "20200505T050500Z"},
		},
		"with details": {
			item: itemOf(mapi.Props{pid.TaskOwner: "Ann", pid.TaskEstimatedEffort: int64(480), pid.TaskActualEffort: int64(45), pid.Companies: []any{"A", "B"}}),
			want: []string{"DESCRIPTION", `Owner: Ann\nTotal work: 8 hours\nActual work: 45 minutes\nCompanies: A\; B`},
		},
		"recurring": {
			itemOf(due, pattern(countedDown)),
			[]string{"DTSTART", "20240108", "RRULE", "FREQ=WEEKLY;UNTIL=20240115;INTERVAL=1;BYDAY=MO"}, []finding.Rule{recurringTask},
		},
		"moved within its week": {
			itemOf(mapi.Props{pid.TaskDueDate: utc("2024-01-17")}, pattern(fortnightly)),
			[]string{"DUE", "20240117", "RRULE", "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO"}, []finding.Rule{recurringTask},
		},
		"moved into a week that is skipped": {
			itemOf(due, pattern(fortnightly)),
			[]string{"DUE", "20240108", "RRULE", "", "DESCRIPTION", "Repeats every 2 weeks on Monday"}, []finding.Rule{movedTask},
		},
		"a finished instance": {item: itemOf(due, pattern(countedDown), mapi.Props{pid.TaskDeadOccurrence: true}), want: []string{"RRULE", ""}},
		"regenerating": {
			itemOf(due, pattern(rt.Blob{Frequency: rt.Monthly, Type: rt.Month, Period: 3, Sliding: true, Start: utc("2024-01-08")})),
			[]string{"RRULE", "", "DESCRIPTION", `Repeats every 3 months\, counted from each completion`}, []finding.Rule{regeneratingTask},
		},
		"damaged pattern": {
			itemOf(due, mapi.Props{pid.TaskRecurrence: mapi.BlobOf([]byte{1})}), []string{"DUE", "20240108"}, []finding.Rule{damagedRecurrence},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := run(t, Task, test.item, contextIn(t, "Europe/Berlin"))
			wantValues(t, r.main(), test.want...)
			r.wantFindings(t, test.found...)
			if !r.parts[0].Task {
				t.Error("it is no task")
			}
		})
	}
}

func TestTaskNamesItsPeople(t *testing.T) {
	item := itemOf(mapi.Props{pid.DisplayBcc: "Olga", pid.Contacts: []any{"Lou"}, pid.ContactLinkName: "Lou"})
	item.Recipients = []mapi.Props{{pid.DisplayName: "Dee"}, guest("cy@example.org", 2, 0), guest("olga@example.org", 3, 0)}
	wantValues(t, run(t, Task, item, contextIn(t, "UTC")).main(),
		"DESCRIPTION", `Assigned to: Dee\nUpdate list: cy@example.org\nTold of completion: Olga\nContacts: Lou`)
	item = itemOf(mapi.Props{pid.ContactLinkName: "Lou"})
	wantValues(t, run(t, Task, item, contextIn(t, "UTC")).main(), "DESCRIPTION", "Contacts: Lou")
}

func TestTaskStatuses(t *testing.T) {
	for status, want := range []string{"not-started", "in-progress", "complete", "waiting", "deferred"} {
		r := run(t, Task, itemOf(mapi.Props{pid.TaskStatus: int64(status)}), contextIn(t, "UTC"))
		mapitest.CheckInvites(t, r.messages, mapitest.Want{Kind: "task", Status: want})
	}
}

func TestTaskDaysHoldInEveryZone(t *testing.T) {
	for _, place := range []string{"Pacific/Pago_Pago", "America/Los_Angeles", "Pacific/Kiritimati"} {
		ctx := contextIn(t, place)
		r := run(t, Task, itemOf(mapi.Props{pid.TaskStatus: int64(2), pid.TaskDueDate: utc("2024-01-08"), pid.TaskDateCompleted: utc("2024-01-09")}), ctx)
		done, err := r.main().Time("COMPLETED")
		check(t, err)
		wantValues(t, r.main(), "DUE", "20240108")
		if done.Day() != 9 || done.In(ctx.Zone).Day() != 9 {
			t.Errorf("completed at %v in %s", done, place)
		}
	}
}

func TestOnlyComingTaskRemindersRing(t *testing.T) {
	for at, trigger := range map[string]string{"2020-01-01 08:00": "20200101T080000Z", "2027-03-01 08:00": "20270301T080000Z"} {
		ctx := contextIn(t, "UTC")
		r := run(t, Task, itemOf(mapi.Props{pid.ReminderSet: true, pid.ReminderTime: utc(at)}), ctx)
		wantValues(t, &mapitest.CalendarComponent{Component: r.main().Children[0]}, "TRIGGER", trigger)
		if r.parts[0].Silent != utc(at).Before(ctx.Cut) {
			t.Errorf("a reminder at %s is silent: %v", at, r.parts[0].Silent)
		}
	}
}
