package verify

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/shareddata"
	"e4l2zimbra/internal/testutil/testrig"
	"e4l2zimbra/zimbraclient"
)

func TestEachChangeIsCalledWhatItIs(t *testing.T) {
	const lost = "no-checkpoint 1"
	for name, c := range scale.Table(18, map[string]struct {
		change      func(*scene)
		deep, clean bool
		want        []string
	}{
		"nothing": {func(s *scene) { s.addContacts(); s.addSeries() }, true, true, nil},
		"new at the source": {func(s *scene) {
			s.store.Add(s.project, s.build.Mail())
			s.store.Add(s.store.FolderID("Calendar"), s.build.Appointment())
		},
			false, false, []string{"missing 2"}},
		"deleted": {func(s *scene) { s.must(s.box.Delete(s.message())) }, false, false, []string{"removed-in-zimbra 1"}},
		"deleted, no proof": {func(s *scene) { s.must(s.box.Delete(s.message())); s.loseCheckpoint() },
			false, false, []string{"missing 1", lost}},
		"member deleted": {func(s *scene) { s.addContacts(); s.must(s.box.Delete(s.person())) }, true, false, []string{"removed-in-zimbra 1"}},
		"copied":         {func(s *scene) { s.must(s.box.Copy(s.message(), "/Inbox")) }, false, false, []string{"copied-in-zimbra 1"}},
		"delivered twice": {func(s *scene) {
			message := s.box.Snapshot().Messages[0]
			attempt := strings.Split(message.Header("X-E4L-Key"), ".")[3]
			_, err := s.box.Receive(strings.Replace(string(message.Bytes()), attempt, "another", 1))
			s.must(err)
		}, false, false, []string{"extra-copy 1"}},
		"moved":   {func(s *scene) { s.must(s.box.Move(s.message(), "/Inbox")) }, false, false, []string{"moved-in-zimbra 1"}},
		"trashed": {func(s *scene) { s.addContacts(); s.must(s.box.Trash(s.person())) }, false, false, []string{"trashed-in-zimbra 1"}},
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
		"deleted at the source": {func(s *scene) { s.addSeries(); s.store.Delete(s.series) }, false, true, []string{"no-longer-at-source 1"}},
		"deleted at the source, retired": {func(s *scene) {
			s.addSeries()
			s.addContacts()
			s.store.Delete(s.series)
			s.store.Delete(s.contact)
			s.Migrate()
		}, true, true, nil},
		"first occurrence deleted at the source": {func(s *scene) {
			start := time.Date(2021, time.March, 1, 10, 0, 0, 0, time.UTC)
			s.store.Add(s.store.FolderID("Calendar"), s.build.Series(company.Pattern{Start: start, Length: time.Hour, Count: 5, Deleted: []int{0}}))
			s.Migrate()
		}, true, true, nil},
		"private in a shared folder, no checkpoint": {func(s *scene) {
			shared := s.store.AddFolder("", "Shared", "IPF.Note")
			s.store.SetACL(shared, map[string]uint32{"bernd": company.Reviewer})
			s.store.Add(shared, company.Private(s.build.Mail()))
			s.Migrate()
			s.loseCheckpoint()
		}, false, true, []string{lost}},
		"folder filtered out": {func(s *scene) {
			s.store.Add(s.project, s.build.Mail())
			s.Config = func(c *config.Config) { c.Filter.ExcludeFolders = []string{"Project"} }
		}, false, true, []string{"partly-compared 1"}},
		"main part deleted, no proof": {func(s *scene) { s.addSeries(); s.must(s.box.Delete(s.seriesParts()[0].ID)); s.loseCheckpoint() },
			false, false, []string{lost, "part-missing 1"}},
		"empty folder is new": {func(s *scene) { s.store.AddFolder("", "New", "IPF.Note") }, false, false, []string{"folder-missing 1"}},
		"folder renamed":      {func(s *scene) { s.must(s.box.RenameFolder("/Project", "Done")) }, false, true, []string{"folder-renamed-in-zimbra 1"}},
		"folder renamed, no proof": {func(s *scene) { s.must(s.box.RenameFolder("/Project", "Done")); s.loseCheckpoint() },
			false, false, []string{"folder-missing 1", lost, "wrong-folder 1"}},
		"folder trashed": {func(s *scene) {
			folder, _ := s.box.Snapshot().Folder("/Project")
			s.must(s.box.Move(folder.ID, "/Trash"))
		},
			false, false, []string{"trashed-in-zimbra 2"}},
		"folder moved": {func(s *scene) {
			folder, _ := s.box.Snapshot().Folder("/Project")
			s.must(s.box.Move(folder.ID, "/Inbox"))
		}, false, false, []string{"folder-moved-in-zimbra 1"}},
		"folder shared by its owner, no proof": {func(s *scene) { s.must(s.box.ShareFolder("/Project", "bernd@example.org", "r")); s.loseCheckpoint() },
			false, true, []string{lost, "shared-in-zimbra 1"}},
		"folder renamed at the source": {func(s *scene) { s.store.RenameFolder(s.project, "Done") }, false, false, []string{"folder-changed-at-source 1"}},
		"folder name was taken, no checkpoint": {func(s *scene) {
			_, err := s.box.CreateFolder("/Taken", "contact")
			s.must(err)
			s.store.Add(s.store.AddFolder("", "Taken", "IPF.Note"), s.build.Mail())
			s.Migrate()
			s.loseCheckpoint()
		}, true, true, []string{lost}},
		"one byte of an attachment":        {func(s *scene) { s.changeAttachment(s.mail) }, true, false, []string{"wrong-content 1"}},
		"one byte of a series' attachment": {func(s *scene) { s.addSeries(); s.changeAttachment(s.series) }, true, false, []string{"wrong-content 1"}},
		"contact edited": {func(s *scene) {
			s.addContacts()
			s.must(s.box.EditContact(s.person(), map[string]string{"pager": "1"}))
		},
			true, false, []string{"edited-in-zimbra 1"}},
		"series edited": {func(s *scene) { s.addSeries(); s.must(s.box.EditAppointment(s.seriesParts()[1].ID, "Mine")) }, true, false, []string{"edited-in-zimbra 1"}},
		"no mail":       {func(s *scene) { s.store.Delete(s.mail); s.Migrate() }, false, true, []string{"mail-probably-in-imap 1"}},
		"mail filtered out": {func(s *scene) {
			s.addContacts()
			s.Config = func(c *config.Config) { c.Filter.Kinds = []finding.Kind{finding.Contact} }
		},
			false, true, nil},
	}) {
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
	s.addSeries()
	calendar := s.store.AddFolder("", "Second calendar", "IPF.Appointment")
	if s.store.Move(s.mail, s.store.FolderID("Inbox")) == s.mail {
		t.Fatal("the id has not changed")
	}
	s.store.Move(s.series, calendar)
	expect(t, run(t, s.Rig, false), false, "folder-missing 1", "wrong-folder "+fmt.Sprint(1+len(s.seriesParts())))
	s.Migrate()
	expect(t, run(t, s.Rig, true), true)
	s.must(s.box.Delete(s.message()))
	expect(t, run(t, s.Rig, false), false, "removed-in-zimbra 1")
	s.loseCheckpoint()
	expect(t, run(t, s.Rig, true), false, "missing 1", "no-checkpoint 1")
}

func TestGeneratedItemsPassAndNothingIsWritten(t *testing.T) {
	passesUntouched(t, company.Mixed(1, scale.Count(15, 120)), company.SeriesStore(company.Bernd, 1, scale.Count(1, 3)))
}

func TestRealOutlookItemsPassAndNothingIsWritten(t *testing.T) {
	scale.FullOnly(t)
	stores, err := swapsim.FromBags(shareddata.Dir(t, "outlook"))
	if err != nil {
		t.Fatal(err)
	}
	passesUntouched(t, stores...)
}

func passesUntouched(t *testing.T, stores ...*swapsim.Store) {
	t.Parallel()
	rig := testrig.Of(t, stores...)
	migrated := rig.Run(migrate.Options{})
	before := map[string][]byte{}
	for _, name := range []string{checkpoint.FileName, "report.html", "status.json"} {
		before[name], _ = os.ReadFile(filepath.Join(rig.State(), name))
	}
	var writes atomic.Int32
	rig.Zimbra.Intercept(func(call zimbrasim.Call) zimbrasim.Failure {
		if call.Writes {
			writes.Add(1)
		}
		return zimbrasim.Failure{}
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
	if few, many := calls(1), calls(scale.Count(5, 40)); many != few {
		t.Errorf("%d calls for one mail, %d for several", few, many)
	}
}

func TestOnlyLargeAndEightBitMailTakesADownload(t *testing.T) {
	mails := scale.Count(24, 120)
	rig := testrig.Of(t, company.UsualStore(company.Anna, 1, mails))
	rig.Migrate()
	var downloads atomic.Int32
	rig.Zimbra.Intercept(func(call zimbrasim.Call) zimbrasim.Failure {
		if slices.Contains(call.Requests, "Download") {
			downloads.Add(1)
		}
		return zimbrasim.Failure{}
	})
	expect(t, run(t, rig, true), true)
	if n := int(downloads.Load()); n == 0 || n > mails*3/8 {
		t.Errorf("%d downloads for %d mails", n, mails)
	}
}

func TestAMeetingThatCameByInvitationStandsForOneItem(t *testing.T) {
	s := newScene(t, swapsim.Options{})
	meeting := s.build.Meeting(company.Bernd)
	s.store.Add(s.store.FolderID("Calendar"), meeting)
	s.Migrate()
	// Without both of its stamps, the copy is as an invitation would have left it.
	stored := s.seriesParts()[len(s.seriesParts())-1]
	s.must(s.box.EditAppointment(stored.ID, stored.Name))
	s.request(zimbraclient.SetMetadata{Item: zimbraclient.ID(stored.ID), Section: stamp.Section})
	s.loseCheckpoint()
	expect(t, run(t, s.Rig, true), true, "arrived-by-invitation 1", "no-checkpoint 1")
	s.store.Add(s.store.FolderID("Calendar"), meeting)
	expect(t, run(t, s.Rig, true), false, "arrived-by-invitation 1", "missing 1", "no-checkpoint 1")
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
	s.Zimbra.Intercept(func(call zimbrasim.Call) zimbrasim.Failure {
		if slices.Contains(call.Requests, "GetMsgRequest") {
			_ = s.box.DeleteFolder("/Project")
		}
		return zimbrasim.Failure{}
	})
	if result := run(t, s.Rig, true); result.Clean || result.Unreadable != 1 || len(result.Failures) != 1 {
		t.Errorf("%+v", result)
	}
	s.WriteFile("users.csv", "source,target\nanna,nobody@example.org")
	if result, err := Run(t.Context(), s.Setup(), Options{}); err == nil || result.Clean || result.StoppedMailboxes != 1 {
		t.Errorf("without the account: %+v, %v", result, err)
	}
}
