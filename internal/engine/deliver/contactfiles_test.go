package deliver_test

import (
	"fmt"
	"os"
	"testing"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/command/undo"
	"e4l2zimbra/internal/command/verify"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/mapitest"
)

const accessFile = "\x00\x01\x00\x00Standard Jet DB\x00"

func contactWith(name string, files ...string) *bag.Bag {
	const displayName = 0x3001001F
	contact := bag.New().Set(0x001A001F, "IPM.Contact").Set(displayName, name)
	for _, data := range files {
		company.Attach(contact, company.File("orders.mdb", data))
	}
	return contact
}

// filesOf gives the folder of a contact's message, and then its files.
func (s *scene) filesOf(name string) []string {
	s.t.Helper()
	stored := s.message(name)
	message, err := mapitest.ParseMail(stored.Bytes())
	must(s.t, err)
	found := []string{stored.Folder}
	for _, file := range message.Files {
		found = append(found, string(file.Data))
	}
	return found
}

func (s *scene) wantSignOff() {
	s.t.Helper()
	for _, deep := range []bool{false, true} {
		result, err := verify.Run(s.t.Context(), s.Setup(), verify.Options{Deep: deep})
		must(s.t, err)
		if !result.Clean {
			s.t.Errorf("deep %v: %+v %+v", deep, result.Differences, result.Failures)
		}
	}
}

func TestAContactsFilesFollowItInAMessage(t *testing.T) {
	s := newScene(t)
	fresh := s.Picture("anna")
	id := s.store.Add(swapsim.Contacts, contactWith("Kim", accessFile, ""))
	counts(t, s.Migrate(), report.Counts{Migrated: 1})
	equal(t, "files on the contact", len(s.contact().Files), 0)
	equal(t, "files", s.filesOf("Kim"), []string{"/Contact files", accessFile, ""})
	counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1})
	s.wantSignOff()

	s.store.Put(swapsim.Contacts, id, contactWith("Kim", "newer"))
	counts(t, s.Migrate(), report.Counts{Updated: 1})
	equal(t, "newer files", s.filesOf("Kim"), []string{"/Contact files", "newer"})

	s.store.Put(swapsim.Contacts, id, contactWith("Kim"))
	counts(t, s.Migrate(), report.Counts{Updated: 1})
	equal(t, "removed files", s.filesOf("Kim"), []string{"/Deleted at source", "newer"})
	s.wantSignOff()

	_, err := undo.Run(t.Context(), s.Setup(), func(*undo.Result) bool { return true })
	must(t, err)
	equal(t, "after undo", s.Picture("anna"), fresh)
}

func TestVerifyMissesAContactsFiles(t *testing.T) {
	s := newScene(t)
	s.store.Add(swapsim.Contacts, contactWith("Kim", "data"))
	s.Migrate()
	must(t, s.anna.Delete(s.message("Kim").ID))
	result, err := verify.Run(t.Context(), s.Setup(), verify.Options{})
	must(t, err)
	equal(t, "clean", result.Clean, false)
}

func TestAContactsFilesAreSharedAsItIs(t *testing.T) {
	s := sharing(t)
	customers := s.store.AddFolder(swapsim.Contacts, "Customers", "IPF.Contact")
	s.store.SetACL(customers, map[string]uint32{"bernd": company.Reviewer})
	s.store.Add(customers, contactWith("Kim", "shared"))
	s.store.Add(customers, company.Private(contactWith("Lee", "private")))
	s.store.Add(swapsim.Contacts, contactWith("Max", "own"))
	for range 2 {
		s.Migrate()
		for name, want := range map[string][]string{"Kim": {"bernd@example.org r"}, "Lee": nil, "Max": nil} {
			equal(t, "rights on the files of "+name, s.rightsOn(s.filesOf(name)[0]), want)
		}
		equal(t, "mountpoints", len(s.mountpoints("bernd")), 2)
		s.wantSignOff()
		must(t, os.RemoveAll(s.State()))
	}
	s.store.SetACL(customers, nil)
	s.Migrate()
	equal(t, "rights once the share has ended", s.rightsOn(s.filesOf("Kim")[0]), nil)
}

func TestFilesOfAContactThatAFilterLeavesOutAreNoDifference(t *testing.T) {
	s := newScene(t)
	s.addMail(swapsim.Inbox, "mail")
	s.store.Add(swapsim.Contacts, contactWith("Kim", "data"))
	s.Migrate()
	s.Config = func(cfg *config.Config) { cfg.Filter.Kinds = []finding.Kind{finding.Mail} }
	s.expectVerified()
}

func TestAContactsFilesAreSharedNoFurtherThanTheOwnerLeavesIt(t *testing.T) {
	for rights, want := range map[string][]string{"": nil, "r": {"bernd@example.org r"}} {
		for _, files := range [][]string{nil, {"early"}} {
			t.Run(fmt.Sprint(rights, files), func(t *testing.T) {
				s := sharing(t)
				s.store.SetACL(swapsim.Contacts, map[string]uint32{"bernd": company.Editor})
				s.store.Add(swapsim.Contacts, contactWith("Kim", files...))
				s.Migrate()
				must(t, s.anna.UnshareFolder("/Contacts", "bernd@example.org"))
				if rights != "" {
					must(t, s.anna.ShareFolder("/Contacts", "bernd@example.org", rights))
				}
				s.store.Add(swapsim.Contacts, contactWith("Lee", "late"))
				for range 2 {
					s.Migrate()
					equal(t, "rights on the files", s.rightsOn(s.filesOf("Lee")[0]), want)
					must(t, os.RemoveAll(s.State()))
				}
			})
		}
	}
}

func TestEmptyFolderOfFilesAwaitsNoIMAPMail(t *testing.T) {
	s := sharing(t)
	s.store.SetACL(swapsim.Contacts, map[string]uint32{"bernd": company.Reviewer})
	s.store.Add(swapsim.Contacts, company.Private(contactWith("Kim", "private")))
	s.Migrate()
	equal(t, "rights", s.rightsOn("/Contact files"), []string{"bernd@example.org r"})
	s.expectVerified()
}

func TestAContactWithFilesIsOneDeletion(t *testing.T) {
	s := newScene(t)
	s.addMail(swapsim.Inbox, "bystander")
	var ids []string
	for i := range 4 {
		ids = append(ids, s.store.Add(swapsim.Contacts, contactWith(fmt.Sprint("Kim ", i), "data")))
	}
	s.Migrate()
	for _, id := range ids {
		s.store.Delete(id)
	}
	counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1, Retired: 4})
	equal(t, "files", s.filesOf("Kim 0"), []string{"/Deleted at source", "data"})
}
