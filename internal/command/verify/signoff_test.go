package verify

import (
	"os"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/deliver"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/zimbraclient"
)

func migrateAgain(s *scene) { s.Migrate() }

func resend(s *scene) { s.Run(migrate.Options{Options: deliver.Options{ResendRemoved: true}}) }

func recheck(s *scene) {
	s.Run(migrate.Options{Options: deliver.Options{RecheckSince: time.Unix(1, 0)}})
}

func (s *scene) retag(id int, flags zimbraclient.Flags, tags ...string) {
	s.request(zimbraclient.Retag{ID: zimbraclient.ID(id), Flags: flags, Tags: tags})
}

// failCalls spoils every call for one object of the source.
func (s *scene) failCalls(object string, kind swapsim.FailureKind) {
	s.Source.Intercept(func(call swapsim.Call) swapsim.Failure {
		if call.Object == object {
			return swapsim.Failure{Do: kind}
		}
		return swapsim.Failure{}
	})
}

func (s *scene) categorize(ids ...string) {
	for _, id := range ids {
		s.store.Edit(id, func(item *bag.Bag) { company.Categorize(item, "Urgent") })
	}
}

func (s *scene) flagAtSource() {
	const flagStatus, open = 0x10900003, 2
	s.store.Edit(s.mail, func(item *bag.Bag) { item.Set(flagStatus, open) })
}

// editMeeting changes one at the source after it has been migrated.
func (s *scene) editMeeting(edit func(*bag.Bag)) {
	id := s.store.Add(swapsim.Calendar, s.build.Meeting(company.Bernd, company.Clara))
	s.Migrate()
	s.store.Edit(id, edit)
}

// Each difference blocks the sign-off until it is accepted, or its remedy is followed.
func TestEachDifferenceHasARemedyAndCanBeAccepted(t *testing.T) {
	for name, c := range scale.Table(8, map[string]struct {
		damage, remedy func(*scene)
		want           string
	}{
		"all items deleted": {func(s *scene) {
			s.addSeries()
			s.addContacts()
			held := s.box.Snapshot()
			s.must(s.box.Delete(s.message()))
			for _, contact := range held.Contacts {
				s.must(s.box.Delete(contact.ID))
			}
			for _, entry := range held.CalendarItems {
				s.must(s.box.Delete(entry.ID))
			}
		}, resend, "removed-in-zimbra 5"},
		"folder deleted":       {func(s *scene) { s.must(s.box.DeleteFolder("/Project")) }, resend, "removed-in-zimbra 2"},
		"empty folder deleted": {func(s *scene) { s.must(s.box.DeleteFolder("/Empty")) }, resend, "removed-in-zimbra 1"},
		"part of a series deleted": {func(s *scene) { s.addSeries(); s.must(s.box.Delete(s.seriesParts()[1].ID)) }, func(s *scene) {
			for _, part := range s.seriesParts() {
				s.must(s.box.Delete(part.ID))
			}
			resend(s)
		}, "removed-in-zimbra 1"},
		"in Junk": {func(s *scene) { s.must(s.box.Move(s.message(), "/Junk")) },
			func(s *scene) { s.must(s.box.Move(s.message(), "/Project")) }, "trashed-in-zimbra 1"},
		"deleted over IMAP": {func(s *scene) { s.retag(s.message(), "x") }, func(s *scene) { s.retag(s.message(), "") }, "trashed-in-zimbra 1"},
		"override to Trash taken back": {func(s *scene) {
			s.Config = func(c *config.Config) { c.Overrides.Folders = []config.Override{{From: "Project", To: "Trash"}} }
			s.Migrate()
			expect(s.t, run(s.t, s.Rig, false), true)
			s.Config = nil
			s.store.Add(s.project, s.build.Mail())
			s.Migrate()
			s.store.Move(s.mail, s.empty)
		}, migrateAgain, "wrong-folder 1"},
		"folder renamed on both sides": {func(s *scene) {
			s.store.RenameFolder(s.project, "Done")
			s.must(s.box.RenameFolder("/Project", "Mine"))
			s.Migrate()
		}, func(s *scene) { s.must(s.box.RenameFolder("/Mine", "Done")) }, "folder-changed-on-both-sides 1"},
		"folder shared over a private item": {func(s *scene) {
			s.store.Add(s.project, company.Private(s.build.Mail()))
			s.Migrate()
			s.must(s.box.ShareFolder("/Project", "bernd@example.org", "r"))
		}, migrateAgain, "private-item-shared 1"},
		"private item moved into a share": {func(s *scene) {
			s.must(s.box.ShareFolder("/Inbox", "bernd@example.org", "r"))
			s.store.Add(s.project, company.Private(s.build.Mail()))
			s.Migrate()
			s.must(s.box.Move(s.box.Snapshot().Messages[1].ID, "/Inbox"))
		}, func(s *scene) { s.must(s.box.Move(s.box.Snapshot().Messages[1].ID, "/Project")) }, "private-item-shared 1"},
		"contact edited": {func(s *scene) {
			s.addContacts()
			s.contact = s.store.Add(s.store.FolderID("Contacts"), s.build.Contact())
			s.Migrate()
			s.must(s.box.EditContact(s.box.Snapshot().Contacts[2].ID, map[string]string{"pager": "1"}))
		}, func(s *scene) { s.must(s.box.Delete(s.box.Snapshot().Contacts[2].ID)); resend(s) }, "edited-in-zimbra 1"},

		"unread at the source":      {func(s *scene) { s.store.SetRead(s.mail, false) }, migrateAgain, "wrong-flags 1"},
		"flagged at the source":     {(*scene).flagAtSource, recheck, "wrong-flags 1"},
		"categorized at the source": {func(s *scene) { s.addSeries(); s.addContacts(); s.categorize(s.mail, s.contact, s.series) }, recheck, "wrong-tags 3"},
		"flag lost in Zimbra": {func(s *scene) { s.flagAtSource(); recheck(s); s.retag(s.message(), "") },
			func(s *scene) { s.retag(s.message(), "f") }, "marked-in-zimbra 1"},
		"tag lost in Zimbra": {func(s *scene) { s.addSeries(); s.categorize(s.series); s.Migrate(); s.retag(s.seriesParts()[1].ID, "") },
			func(s *scene) { s.retag(s.seriesParts()[1].ID, "", "Urgent") }, "marked-in-zimbra 1"},
		"unread in Zimbra": {func(s *scene) { s.must(s.box.MarkRead(s.message(), false)) },
			func(s *scene) { s.must(s.box.MarkRead(s.message(), true)) }, "marked-in-zimbra 1"},
		"tagged in Zimbra": {func(s *scene) { s.addContacts(); s.must(s.box.Tag(s.person(), "Mine")) }, func(s *scene) { s.retag(s.person(), "") }, "marked-in-zimbra 1"},

		"reminder changed at the source": {func(s *scene) {
			const reminderDelta = 0x8501
			s.editMeeting(func(meeting *bag.Bag) { meeting.SetNamed(bag.Common, reminderDelta, bag.Int32, 45) })
		}, migrateAgain, "wrong-content 1"},
		"attendee dropped at the source": {func(s *scene) {
			s.editMeeting(func(meeting *bag.Bag) { meeting.Recipients = meeting.Recipients[:len(meeting.Recipients)-1] })
		}, migrateAgain, "wrong-content 1"},

		"store not in the list": {func(s *scene) {
			s.Only = nil
			s.WriteFile("users.csv", "source,target\nanna,anna@example.org")
		}, func(s *scene) { s.Config = func(c *config.Config) { c.Exclude = []string{"bernd"} } }, "store-left-out 1"},
		"filter that lets nothing pass": {func(s *scene) {
			s.Config = func(c *config.Config) { c.Filter.Kinds = []finding.Kind{finding.Journal} }
		}, func(s *scene) { s.Config = nil }, "nothing-compared 1"},
		"item unlisted, but not said to be gone": {func(s *scene) {
			s.addSeries()
			s.store.Delete(s.series)
			s.failCalls(s.series, swapsim.Fault)
		}, func(s *scene) { s.Source.Intercept(nil); s.Migrate() }, "not-listed-at-source 1"},
		"item damaged at the source": {func(s *scene) { s.addContacts(); s.failCalls(s.contact, swapsim.Gone) },
			func(s *scene) { s.Source.Intercept(nil) }, "listed-but-missing 1"},
	}) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, swapsim.Options{})
			c.damage(s)
			code, count, _ := strings.Cut(c.want, " ")
			var notes []string
			if code == privateItemShared.Code {
				notes = []string{"shared-in-zimbra 1"}
			}
			expect(t, s.accepting("extra-copy"), false, append([]string{c.want}, notes...)...)
			accepted := s.accepting("extra-copy", code)
			expect(t, accepted, true, notes...)
			for _, text := range s.texts(accepted) {
				if want := "Verified with accepted exceptions: " + code + " (" + count + ")"; !strings.Contains(text, want) {
					t.Errorf("%q is not in\n%s", want, text)
				}
			}
			c.remedy(s)
			expect(t, run(t, s.Rig, true), true, notes...)
		})
	}
}

func (s *scene) accepting(codes ...string) *Result {
	s.t.Helper()
	result, err := Run(s.t.Context(), s.Setup(), Options{Deep: true, Accept: codes})
	s.must(err)
	return result
}

// texts gives the page and what is printed.
func (s *scene) texts(result *Result) []string {
	var summary strings.Builder
	result.WriteSummary(&summary)
	page, err := os.ReadFile(result.Path)
	s.must(err)
	return []string{string(page), summary.String()}
}

func TestOnlyTheCodeOfADifferenceIsAccepted(t *testing.T) {
	for _, code := range []string{"", "all", "removed", readByUser.Code, "target-silent"} {
		if err := (Options{Accept: []string{removed.Code, code}}).Check(); err == nil || !strings.Contains(err.Error(), trashed.Code) {
			t.Errorf("%q: %v", code, err)
		}
	}
}

func TestAFolderThatCannotBeListedIsNeverAccepted(t *testing.T) {
	s := newScene(t, swapsim.Options{})
	s.failCalls(s.project, swapsim.Gone)
	expect(t, s.accepting(AcceptableCodes()...), false, "partly-compared 1", "source-not-found 1")
}

func TestAStoreThatLooksEmptyIsNoPass(t *testing.T) {
	s := newScene(t, swapsim.Options{})
	bernd := s.Source.Store("bernd")
	s.Only = nil
	expect(t, run(t, s.Rig, false), false, "folder-missing 5")
	s.Migrate()
	expect(t, run(t, s.Rig, false), true)
	mail := bernd.Add(bernd.FolderID("Inbox"), s.build.Mail())
	s.Migrate()
	bernd.Delete(mail)
	expect(t, run(t, s.Rig, false), false, "no-longer-at-source 1", "nothing-compared 1")
	s.Config = func(c *config.Config) { c.Filter.ExcludeFolders = []string{"Deleted Items"} }
	expect(t, run(t, s.Rig, false), false, "nothing-compared 1", "partly-compared 2")
}

func TestAFilterHidesNoFolderThatTheSourceFailsToList(t *testing.T) {
	s := newScene(t, swapsim.Options{})
	s.addSeries()
	s.Config = func(c *config.Config) { c.Filter.ExcludeFolders = []string{"Deleted Items"} }
	s.store.Move(s.series, swapsim.Deleted)
	s.store.DeleteFolder(s.project)
	expect(t, run(t, s.Rig, false), true, "no-longer-at-source 1", "partly-compared 1")
	s.failCalls(s.mail, swapsim.Fault)
	expect(t, run(t, s.Rig, false), false, "not-listed-at-source 1", "partly-compared 1")
}

func TestReadingInZimbraIsNoDifference(t *testing.T) {
	s := newScene(t, swapsim.Options{})
	s.store.SetRead(s.mail, false)
	s.Migrate()
	s.must(s.box.MarkRead(s.message(), true))
	expect(t, run(t, s.Rig, true), true, "read-in-zimbra 1")
}

func TestMailPassesAfterTheZoneIsCorrected(t *testing.T) {
	s := newScene(t, swapsim.Options{})
	s.store.Add(s.project, s.build.MeetingRequest(s.build.Meeting(company.Bernd)))
	s.Migrate()
	zone, err := time.LoadLocation("America/New_York")
	s.must(err)
	s.Config = func(c *config.Config) { c.Source.Zone = zone }
	s.Migrate()
	expect(t, run(t, s.Rig, true), true, "written-in-earlier-zone 1")
	s.changeAttachment(s.mail)
	expect(t, run(t, s.Rig, true), false, "written-in-earlier-zone 1", "wrong-content 1")
}

func TestThePageNamesBothServersAndEveryFilter(t *testing.T) {
	s := newScene(t, swapsim.Options{})
	s.Config = func(c *config.Config) {
		c.Exclude, c.Mailboxes[0].Kinds = []string{"trainee"}, []finding.Kind{finding.Mail, finding.Journal}
		c.Filter.Folders, c.Filter.ExcludeFolders = []string{"Project", "Calender"}, []string{"Notes"}
		c.Filter.Kinds = []finding.Kind{finding.Mail, finding.Task}
		c.Filter.Since, c.Filter.Until = time.Date(1990, 1, 2, 0, 0, 0, 0, time.UTC), time.Date(2090, 3, 4, 0, 0, 0, 0, time.UTC)
	}
	for _, text := range s.texts(run(t, s.Rig, false)) {
		for _, want := range []string{
			strings.TrimPrefix(s.SourceURL, "http://"), strings.TrimPrefix(s.TargetURL, "http://"), "--mailbox", "trainee",
			"mail, journal", "Project, Calender", "match nothing", "filter.exclude_folders", "mail, task", "1990-01-02", "2090-03-04",
		} {
			if !strings.Contains(text, want) {
				t.Errorf("%q is not in\n%s", want, text)
			}
		}
	}
}
