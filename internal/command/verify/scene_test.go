package verify

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/testrig"
	"e4l2zimbra/zimbraclient"
)

// scene is a small migrated mailbox with a mail and a task. The tests that need
// contacts or a series add them, since these take most of the time.
type scene struct {
	*testrig.Rig
	t     *testing.T
	build *company.Builder
	store *swapsim.Store
	box   *zimbrasim.Mailbox
	// The source's ids.
	project, empty, mail, contact, series string
}

const attached = "The figures for the third quarter, which nobody is to change."

func newScene(t *testing.T, options swapsim.Options) *scene {
	s := &scene{t: t, build: company.NewBuilder(1, company.Anna), store: swapsim.NewMailbox("anna", 0)}
	s.project = s.store.AddFolder("", "Project", "IPF.Note")
	s.empty = s.store.AddFolder("", "Empty", "IPF.Note")
	s.mail = s.store.Add(s.project, company.Attach(s.build.Mail(), company.File("figures.bin", attached)))
	s.store.SetRead(s.mail, true)
	s.store.Add(s.store.FolderID("Tasks"), s.build.Task())
	options.Stores = []*swapsim.Store{s.store, swapsim.NewMailbox("bernd", 0)}
	s.Rig = testrig.New(t, options, zimbrasim.Options{})
	s.Only, s.box = []string{"anna"}, s.Mailbox("anna")
	s.Migrate()
	return s
}

// addContacts migrates a contact, and a list that has it as a member.
func (s *scene) addContacts() {
	contact := s.build.ContactWithPhoto()
	s.contact = s.store.Add(swapsim.Contacts, contact)
	s.store.Add(swapsim.Contacts, s.build.DistList(company.ContactMember(s.contact, contact)))
	s.Migrate()
}

// addSeries migrates a series that is stored in several parts.
func (s *scene) addSeries() {
	s.series = s.store.Add(swapsim.Calendar, company.Attach(s.build.WeeklySince2006(), company.File("agenda.bin", attached)))
	s.Migrate()
}

func (s *scene) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// request acts in the mailbox as a client would.
func (s *scene) request(request zimbraclient.Request) { s.requestAs(0, request) }

// requestAs acts in the mailbox of that row of the list.
func (s *scene) requestAs(row int, request zimbraclient.Request) {
	s.t.Helper()
	setup := s.Setup()
	setup.Patience.Waiting = func(string) func() { return func() {} }
	server, err := account.Connect(s.t.Context(), setup.Config, setup.Patience)
	s.must(err)
	zimbra, err := server.Mailbox(s.t.Context(), setup.Config.Mailboxes[row])
	s.must(err)
	_, err = zimbra.RunOne(s.t.Context(), request)
	s.must(err)
}

func (s *scene) message() int { return s.box.Snapshot().Messages[0].ID }

func (s *scene) person() int { return s.box.Snapshot().Contacts[0].ID }

func (s *scene) seriesParts() []zimbrasim.CalendarItem {
	return slices.DeleteFunc(s.box.Snapshot().CalendarItems, func(item zimbrasim.CalendarItem) bool { return item.Task })
}

func (s *scene) loseCheckpoint() { s.must(os.Remove(filepath.Join(s.State(), checkpoint.FileName))) }

func (s *scene) changeAttachment(id string) {
	s.store.Edit(id, func(item *bag.Bag) {
		name := map[string]string{s.mail: "figures.bin", s.series: "agenda.bin"}[id]
		item.Attachments = item.Attachments[:len(item.Attachments)-1]
		company.Attach(item, company.File(name, strings.Replace(attached, "third", "thirt", 1)))
	})
}

func run(t testing.TB, rig *testrig.Rig, deep bool) *Result {
	t.Helper()
	result, err := Run(t.Context(), rig.Setup(), Options{Deep: deep})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func codes(groups ...Groups) (codes []string) {
	for _, group := range slices.Concat(groups...) {
		codes = append(codes, fmt.Sprint(group.Code, " ", group.Count))
	}
	slices.Sort(codes)
	return codes
}

func expect(t *testing.T, result *Result, clean bool, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, codes(result.Differences, result.Failures, result.Remarks)); diff != "" || result.Clean != clean {
		var summary strings.Builder
		result.WriteSummary(&summary)
		t.Errorf("clean = %v, want %v; findings (-want +got):\n%s\n%s", result.Clean, clean, diff, &summary)
	}
	if c := result.Counts; c.Source != c.Verified+c.Different+c.Unreadable+c.Removed+c.Skipped {
		t.Errorf("the counts do not add up: %+v", c)
	}
}
