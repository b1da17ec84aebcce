package verify

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/migrate"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testrig"
)

// scene is a small migrated mailbox with one item of each sort.
type scene struct {
	*testrig.Rig
	t       *testing.T
	build   *company.Builder
	store   *swapsim.Store
	box     *zimbrasim.Mailbox
	project string
	// The source's ids.
	mail, contact, series string
}

const attached = "The figures for the third quarter, which nobody is to change."

func newScene(t *testing.T, options swapsim.Options) *scene {
	s := &scene{t: t, build: company.NewBuilder(1, company.Anna), store: swapsim.NewMailbox("anna", 0)}
	s.project = s.store.AddFolder("", "Project", "IPF.Note")
	s.store.AddFolder("", "Empty", "IPF.Note")
	s.mail = s.store.Add(s.project, company.Attach(s.build.Mail(), company.File("figures.bin", attached)))
	contact := s.build.ContactWithPhoto()
	s.contact = s.store.Add(s.store.FolderID("Contacts"), contact)
	s.store.Add(s.store.FolderID("Contacts"), s.build.DistList(company.ContactMember(s.contact, contact)))
	s.series = s.store.Add(s.store.FolderID("Calendar"), company.Attach(s.build.WeeklySince2006(), company.File("agenda.bin", attached)))
	s.store.Add(s.store.FolderID("Tasks"), s.build.Task())
	options.Stores = []*swapsim.Store{s.store}
	s.Rig = testrig.New(t, options, zimbrasim.Options{})
	s.box = s.Mailbox("anna")
	s.Migrate()
	return s
}

func (s *scene) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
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

func codes(groups ...[]Group) (codes []string) {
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

func TestEachChangeIsCalledWhatItIs(t *testing.T) {
	const lost = "no-checkpoint 1"
	for name, c := range map[string]struct {
		change      func(*scene)
		deep, clean bool
		want        []string
	}{
		"nothing": {func(*scene) {}, true, true, nil},
		"new at the source": {func(s *scene) {
			s.store.Add(s.project, s.build.Mail())
			s.store.Add(s.store.FolderID("Calendar"), s.build.Appointment())
		},
			false, false, []string{"missing 2"}},
		"deleted": {func(s *scene) { s.must(s.box.Delete(s.message())) }, false, true, []string{"removed-in-zimbra 1"}},
		"deleted, no proof": {func(s *scene) { s.must(s.box.Delete(s.message())); s.loseCheckpoint() },
			false, false, []string{"missing 1", lost}},
		"member deleted": {func(s *scene) { s.must(s.box.Delete(s.person())) }, true, true, []string{"removed-in-zimbra 1"}},
		"copied":         {func(s *scene) { s.must(s.box.Copy(s.message(), "/Inbox")) }, false, false, []string{"copied-in-zimbra 1"}},
		"delivered twice": {func(s *scene) {
			message := s.box.Snapshot().Messages[0]
			attempt := strings.Split(message.Header("X-E4L-Key"), ".")[3]
			_, err := s.box.Receive(strings.Replace(string(message.Bytes()), attempt, "another", 1))
			s.must(err)
		}, false, false, []string{"extra-copy 1"}},
		"moved":   {func(s *scene) { s.must(s.box.Move(s.message(), "/Inbox")) }, false, false, []string{"moved-in-zimbra 1"}},
		"trashed": {func(s *scene) { s.must(s.box.Trash(s.person())) }, false, false, []string{"moved-in-zimbra 1"}},
		"moved, no proof": {func(s *scene) { s.must(s.box.Move(s.message(), "/Inbox")); s.loseCheckpoint() },
			false, false, []string{lost, "wrong-folder 1"}},
		"moved at the source": {func(s *scene) { s.store.Move(s.mail, s.store.FolderID("Inbox")) }, false, false, []string{"wrong-folder 1"}},
		"redated at the source": {func(s *scene) {
			s.store.Delete(s.mail)
			s.store.Put(s.project, s.mail, s.build.Mail())
		}, false, false, []string{"wrong-date 1"}},
		"rescheduled at the source": {func(s *scene) {
			id := s.store.Add(s.store.FolderID("Calendar"), s.build.Appointment())
			s.Migrate()
			s.store.Delete(id)
			s.store.Put(s.store.FolderID("Calendar"), id, s.build.Appointment())
		}, false, false, []string{"wrong-date 1"}},
		"deleted at the source":          {func(s *scene) { s.store.Delete(s.series) }, false, true, []string{"no-longer-at-source 1"}},
		"deleted at the source, retired": {func(s *scene) { s.store.Delete(s.series); s.store.Delete(s.contact); s.Migrate() }, true, true, nil},
		"part deleted":                   {func(s *scene) { s.must(s.box.Delete(s.seriesParts()[1].ID)) }, false, true, []string{"removed-in-zimbra 1"}},
		"main part deleted, no proof": {func(s *scene) { s.must(s.box.Delete(s.seriesParts()[0].ID)); s.loseCheckpoint() },
			false, false, []string{lost, "part-missing 1"}},
		"empty folder deleted": {func(s *scene) { s.must(s.box.DeleteFolder("/Empty")) }, false, true, []string{"removed-in-zimbra 1"}},
		"empty folder is new":  {func(s *scene) { s.store.AddFolder("", "New", "IPF.Note") }, false, false, []string{"folder-missing 1"}},
		"folder renamed":       {func(s *scene) { s.must(s.box.RenameFolder("/Project", "Done")) }, false, true, []string{"folder-renamed-in-zimbra 1"}},
		"folder renamed, no proof": {func(s *scene) { s.must(s.box.RenameFolder("/Project", "Done")); s.loseCheckpoint() },
			false, false, []string{"folder-missing 1", lost, "wrong-folder 1"}},
		"folder trashed": {func(s *scene) {
			folder, _ := s.box.Snapshot().Folder("/Project")
			s.must(s.box.Move(folder.ID, "/Trash"))
		},
			false, false, []string{"folder-moved-in-zimbra 1"}},
		"folder renamed at the source": {func(s *scene) { s.store.RenameFolder(s.project, "Done") }, false, false, []string{"folder-changed-at-source 1"}},
		"folder name was taken, no checkpoint": {func(s *scene) {
			_, err := s.box.CreateFolder("/Taken", "contact")
			s.must(err)
			s.store.Add(s.store.AddFolder("", "Taken", "IPF.Note"), s.build.Mail())
			s.Migrate()
			s.loseCheckpoint()
		}, true, true, []string{lost}},
		"one byte of an attachment":        {func(s *scene) { s.changeAttachment(s.mail) }, true, false, []string{"wrong-content 1"}},
		"one byte of a series' attachment": {func(s *scene) { s.changeAttachment(s.series) }, true, false, []string{"wrong-content 1"}},
		"contact edited": {func(s *scene) { s.must(s.box.EditContact(s.person(), map[string]string{"pager": "1"})) },
			true, false, []string{"edited-in-zimbra 1"}},
		"series edited": {func(s *scene) { s.must(s.box.EditAppointment(s.seriesParts()[1].ID, "Mine")) }, true, false, []string{"edited-in-zimbra 1"}},
		"no mail":       {func(s *scene) { s.store.Delete(s.mail); s.Migrate() }, false, true, []string{"mail-probably-in-imap 1"}},
		"mail filtered out": {func(s *scene) { s.Config = func(c *config.Config) { c.Filter.Kinds = []finding.Kind{finding.Contact} } },
			false, true, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, swapsim.Options{})
			c.change(s)
			expect(t, run(t, s.Rig, c.deep), c.clean, c.want...)
		})
	}
}

func TestAMoveThatChangesTheIDIsFollowed(t *testing.T) {
	s := newScene(t, swapsim.Options{Form: swapsim.Form{MoveChangesID: true}})
	calendar := s.store.AddFolder("", "Second calendar", "IPF.Appointment")
	if s.store.Move(s.mail, s.store.FolderID("Inbox")) == s.mail {
		t.Fatal("the id has not changed")
	}
	s.store.Move(s.series, calendar)
	expect(t, run(t, s.Rig, false), false, "folder-missing 1", "wrong-folder "+fmt.Sprint(1+len(s.seriesParts())))
	s.Migrate()
	expect(t, run(t, s.Rig, true), true)
	s.must(s.box.Delete(s.message()))
	expect(t, run(t, s.Rig, false), true, "removed-in-zimbra 1")
	s.loseCheckpoint()
	expect(t, run(t, s.Rig, true), false, "missing 1", "no-checkpoint 1")
}

func TestTheSampleCompanyPassesAndNothingIsWritten(t *testing.T) {
	stores, _ := company.Demo(1)
	rig := testrig.Of(t, stores...)
	migrated := rig.Run(migrate.Options{})
	before := map[string][]byte{}
	for _, name := range []string{checkpoint.FileName, "report.html", "status.json"} {
		before[name], _ = os.ReadFile(filepath.Join(rig.State(), name))
	}
	var writes atomic.Int32
	rig.Zimbra.Intercept(func(call zimbrasim.Call) zimbrasim.Mischief {
		if call.Writes {
			writes.Add(1)
		}
		return zimbrasim.Mischief{}
	})
	for _, deep := range []bool{false, true} {
		result := run(t, rig, deep)
		if len(result.Differences) > 0 || result.Verified != migrated.Migrated || result.Skipped != migrated.Skipped || result.Unreadable != migrated.Failed {
			t.Errorf("deep %v: %+v\n%+v\nmigrated %+v", deep, result.Counts, result.Differences, migrated.Counts)
		}
	}
	for name, content := range before {
		if now, err := os.ReadFile(filepath.Join(rig.State(), name)); err != nil || !slices.Equal(now, content) {
			t.Errorf("%s has changed: %v", name, err)
		}
	}
	if writes.Load() > 0 {
		t.Errorf("%d writes to Zimbra", writes.Load())
	}
}

func TestMailThatIsFoundCostsNoSourceCall(t *testing.T) {
	calls := func(mails int) int {
		rig := testrig.Of(t, company.UsualStore(company.Anna, 1, mails))
		rig.Migrate()
		rig.Source.ResetStats()
		expect(t, run(t, rig, false), true)
		return rig.Source.Stats().Total()
	}
	if few, many := calls(1), calls(40); many != few {
		t.Errorf("%d calls for 1 mail, %d for 40", few, many)
	}
}

func TestAHeldCheckpointIsDoneWithout(t *testing.T) {
	s := newScene(t, swapsim.Options{})
	file, err := checkpoint.Open(s.State(), "migrate")
	s.must(err)
	defer file.Close()
	expect(t, run(t, s.Rig, true), true, "no-checkpoint 1")
}

func TestWhatCannotBeReadIsNoPass(t *testing.T) {
	s := newScene(t, swapsim.Options{})
	s.Zimbra.Intercept(func(call zimbrasim.Call) zimbrasim.Mischief {
		if slices.Contains(call.Requests, "Download") {
			_ = s.box.DeleteFolder("/Project")
		}
		return zimbrasim.Mischief{}
	})
	if result := run(t, s.Rig, true); result.Clean || result.Unreadable != 1 || len(result.Failures) != 1 {
		t.Errorf("%+v", result)
	}
	s.WriteFile("users.csv", "source,target\nanna,nobody@example.org")
	if result, err := Run(t.Context(), s.Setup(), Options{}); err == nil || result.Clean || result.StoppedMailboxes != 1 {
		t.Errorf("without the account: %+v, %v", result, err)
	}
}

func BenchmarkUsualMail(b *testing.B) {
	const mails = 20_000
	rig := testrig.Of(b, company.UsualStore(company.Anna, 1, mails))
	b.Logf("migrate took %.1f s", rig.Migrate().Seconds)
	for name, deep := range map[string]bool{"plain": false, "deep": true} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if result := run(b, rig, deep); result.Verified != mails {
					b.Fatalf("%+v", result.Counts)
				}
			}
		})
	}
}
