package verify

import (
	"testing"

	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/scale"
)

// Whatever migrate has just placed, verify finds in its place.
func TestVerifyAgreesWithMigrate(t *testing.T) {
	addPrivateContact := func(s *scene) { s.store.Add(s.store.FolderID("Contacts"), company.Private(s.build.Contact())) }
	addBelowInbox := func(s *scene) {
		s.store.Add(s.store.AddFolder(s.store.FolderID("Inbox"), "Offers", "IPF.Note"), s.build.Mail())
		s.Migrate()
	}
	for name, c := range scale.Table(3, map[string]struct {
		change func(*scene)
		notes  []string
	}{
		"private contact in a folder that its owner has shared": {func(s *scene) {
			s.must(s.box.ShareFolder("/Contacts", "bernd@example.org", "r"))
			addPrivateContact(s)
		}, []string{"shared-in-zimbra 1"}},
		"private contact in a folder whose share the source has ended": {change: func(s *scene) {
			s.store.SetACL(s.store.FolderID("Contacts"), map[string]uint32{"bernd": company.Reviewer})
			addPrivateContact(s)
			s.Migrate()
			s.store.SetACL(s.store.FolderID("Contacts"), nil)
		}},
		"folder below the Inbox renamed in Zimbra": {func(s *scene) {
			addBelowInbox(s)
			s.must(s.box.RenameFolder("/Inbox/Offers", "Orders"))
		}, []string{"folder-renamed-in-zimbra 1"}},
		"name below the Inbox taken": {change: func(s *scene) {
			_, err := s.box.CreateFolder("/Inbox/Offers", "contact")
			s.must(err)
			addBelowInbox(s)
		}},
		"checkpoint lost, and a share ended at the source": {change: func(s *scene) {
			s.store.SetACL(s.project, acl{"bernd": company.Reviewer})
			s.Migrate()
			s.store.SetACL(s.project, nil)
			s.loseCheckpoint()
		}},
		"checkpoint lost, and a folder shared by its owner": {func(s *scene) {
			s.must(s.box.ShareFolder("/Project", bernd, "r"))
			s.loseCheckpoint()
		}, []string{"shared-in-zimbra 1"}},
		"checkpoint lost, and the name taken by a share of the owner's": {change: func(s *scene) {
			_, err := s.box.CreateFolder("/Team", "")
			s.must(err)
			s.must(s.box.ShareFolder("/Team", bernd, "r"))
			s.store.Add(s.store.PutFolder(swapsim.Folder{Parent: swapsim.Top, Name: "Team", ACL: acl{"bernd": company.Editor}}), s.build.Mail())
			s.Migrate()
			s.loseCheckpoint()
		}},
		"folder trashed, and needed again": {change: func(s *scene) {
			folder, _ := s.box.Snapshot().Folder("/Empty")
			s.must(s.box.Trash(folder.ID))
			s.store.Add(s.empty, s.build.Mail())
		}},
	}) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, swapsim.Options{})
			c.change(s)
			s.Migrate()
			expect(t, run(t, s.Rig, false), true, c.notes...)
			expect(t, run(t, s.Rig, true), true, c.notes...)
		})
	}
}
