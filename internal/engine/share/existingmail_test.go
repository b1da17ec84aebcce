package share_test

import (
	"testing"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/internal/testutil/testrig"
)

func TestFolderOfExistingMailIsShared(t *testing.T) {
	s := scene.WithBernd(t)
	s.Store.SetACL(swapsim.Inbox, map[string]uint32{"bernd": company.Reviewer})
	_, original := s.AddInternetMail()
	s.Receive(original)
	for range 2 {
		s.Migrate()
		inbox, _ := s.Anna.Snapshot().Folder("/Inbox")
		assert.Equal(t, "grants", len(inbox.Grants), 1)
		s.ExpectVerified()
		s.LoseCheckpoint()
	}
}

func TestExistingMailThatHasLeftItsSourceFolderIsNotShared(t *testing.T) {
	scale.FullOnly(t)
	for name, leave := range scale.Table(1, map[string]func(s *scene.Scene, id string){
		"moved":   func(s *scene.Scene, id string) { s.Store.Move(id, swapsim.Sent) },
		"deleted": func(s *scene.Scene, id string) { s.Store.Delete(id) },
	}) {
		t.Run(name, func(t *testing.T) {
			s := scene.WithBernd(t)
			s.AddMail(swapsim.Inbox, "bystander")
			id, original := s.AddInternetMail()
			item := s.Store.Item(id)
			s.Receive(original)
			s.Migrate()
			leave(s, id)
			s.Store.SetACL(swapsim.Inbox, map[string]uint32{"bernd": company.Reviewer})
			for range 2 {
				assert.Equal(t, "withheld", testrig.Findings(s.Migrate(), "grant-withheld"), 1)
				assert.Equal(t, "rights", s.RightsOn("/Inbox"), nil)
			}
			s.Store.Put(swapsim.Inbox, id, item)
			s.Migrate()
			assert.Equal(t, "rights once it is back", s.RightsOn("/Inbox"), []string{"bernd@example.org r"})
			s.ExpectVerified()
		})
	}
}

func TestPrivateExistingMailIsNeitherDoubledNorShared(t *testing.T) {
	const sensitivityTag, private = 0x00360003, 2
	s := scene.WithBernd(t)
	s.Store.SetACL(swapsim.Inbox, map[string]uint32{"bernd": company.Reviewer})
	id, original := s.AddInternetMail()
	s.Store.Edit(id, func(item *bag.Bag) { item.Set(sensitivityTag, private) })
	s.Receive(original)
	for range 2 {
		result := s.Run(migrate.Options{})
		assert.Equal(t, "existing", result.Existing, 1)
		assert.Equal(t, "moves reported", testrig.Findings(result, "existing-mail-not-moved"), 0)
		assert.One(t, s.Anna.Snapshot().Messages)
		inbox, _ := s.Anna.Snapshot().Folder("/Inbox")
		assert.Equal(t, "grants", len(inbox.Grants), 0)
	}
	s.ExpectVerified("grant-withheld 1")
}
