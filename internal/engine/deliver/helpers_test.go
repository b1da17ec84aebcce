package deliver_test

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/testrig"
)

const (
	subjectTag = 0x0037001F
	titleTag   = 0x3A17001F
)

// scene is Anna's mailbox on both servers.
type scene struct {
	*testrig.Rig
	t     *testing.T
	store *swapsim.Store
	make  *company.Builder
	anna  *zimbrasim.Mailbox
}

func newScene(t *testing.T) *scene { return newSceneWith(t, swapsim.Form{}, zimbrasim.Options{}) }

func newSceneWith(t *testing.T, form swapsim.Form, zimbra zimbrasim.Options, others ...*swapsim.Store) *scene {
	t.Parallel()
	store := swapsim.NewMailbox("anna", swapsim.English)
	rig := testrig.New(t, swapsim.Options{Stores: append(others, store), Form: form}, zimbra)
	return &scene{rig, t, store, company.NewBuilder(7, company.Anna), rig.Mailbox("anna")}
}

func titled(item *bag.Bag, subject string) *bag.Bag {
	return item.Delete(0x0037001E, 0x0E1D001F, 0x003D001F).Set(subjectTag, subject)
}

func (s *scene) addMail(folder, subject string) string {
	return s.store.Add(folder, titled(s.make.Mail(), subject))
}

// addOfEachKind adds one mail, draft, contact, appointment, old series, task and note.
func (s *scene) addOfEachKind() int {
	s.addMail(swapsim.Inbox, "mail")
	s.store.Add(swapsim.Drafts, titled(s.make.Draft(), "draft"))
	s.store.Add(swapsim.Contacts, s.make.ContactWithPhoto())
	s.store.Add(swapsim.Calendar, titled(s.make.Meeting(company.Bernd), "meeting"))
	s.store.Add(swapsim.Calendar, titled(s.make.WeeklySince2006(), "series"))
	s.store.Add(swapsim.Tasks, titled(s.make.Task(), "task"))
	s.store.Add(swapsim.Notes, s.make.Note())
	return 7
}

func (s *scene) messages(subject string) []zimbrasim.Message {
	return slices.DeleteFunc(s.anna.Snapshot().Messages, func(m zimbrasim.Message) bool { return m.Header("Subject") != subject })
}

func (s *scene) message(subject string) zimbrasim.Message {
	s.t.Helper()
	return only(s.t, s.messages(subject))
}

func (s *scene) calendarItems(name string) []zimbrasim.CalendarItem {
	return slices.DeleteFunc(s.anna.Snapshot().CalendarItems, func(item zimbrasim.CalendarItem) bool { return item.Name != name })
}

func (s *scene) contact() zimbrasim.Contact {
	s.t.Helper()
	return only(s.t, s.anna.Snapshot().Contacts)
}

func (s *scene) hasFolder(path string) bool {
	_, exists := s.anna.Snapshot().Folder(path)
	return exists
}

// onWrite plays a trick on the first call that holds a request of this name.
func (s *scene) onWrite(request string, trick func() zimbrasim.Mischief) {
	var played atomic.Bool
	s.Zimbra.Intercept(func(call zimbrasim.Call) zimbrasim.Mischief {
		if slices.Contains(call.Requests, request) && played.CompareAndSwap(false, true) {
			return trick()
		}
		return zimbrasim.Mischief{}
	})
}

func only[T any](t *testing.T, items []T) T {
	t.Helper()
	if len(items) != 1 {
		t.Fatalf("got %d items, want one", len(items))
	}
	return items[0]
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func counts(t *testing.T, result *report.Report, want report.Counts) {
	t.Helper()
	got := result.Counts
	got.Bytes, got.Changed = 0, 0
	equal(t, "counts", got, want)
}

func failedWith(t *testing.T, result *report.Report, code, detail string) {
	t.Helper()
	cause := only(t, result.Failures.Entries).Finding
	if cause.Code != code || cause.Remedy == "" || !strings.Contains(cause.Detail+cause.Remedy, detail) {
		t.Errorf("failure %+v, want %s with %q", cause, code, detail)
	}
}
