package share_test

import (
	"fmt"
	"os"
	"testing"

	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
)

func TestAContactsFilesAreSharedAsItIs(t *testing.T) {
	s := scene.WithBernd(t)
	customers := s.Store.AddFolder(swapsim.Contacts, "Customers", "IPF.Contact")
	s.Store.SetACL(customers, map[string]uint32{"bernd": company.Reviewer})
	s.Store.Add(customers, scene.ContactWith("Kim", "shared"))
	s.Store.Add(customers, company.Private(scene.ContactWith("Lee", "private")))
	s.Store.Add(swapsim.Contacts, scene.ContactWith("Max", "own"))
	for range 2 {
		s.Migrate()
		for name, want := range map[string][]string{"Kim": {"bernd@example.org r"}, "Lee": nil, "Max": nil} {
			assert.Equal(t, "rights on the files of "+name, s.RightsOn(s.FilesOf(name)[0]), want)
		}
		assert.Equal(t, "mountpoints", len(s.Mountpoints("bernd")), 2)
		s.ExpectVerified()
		assert.NoError(t, os.RemoveAll(s.State()))
	}
	s.Store.SetACL(customers, nil)
	s.Migrate()
	assert.Equal(t, "rights once the share has ended", s.RightsOn(s.FilesOf("Kim")[0]), nil)
}

func TestAContactsFilesAreSharedNoFurtherThanTheOwnerLeavesIt(t *testing.T) {
	scale.FullOnly(t)
	for rights, want := range scale.Table(1, map[string][]string{"": nil, "r": {"bernd@example.org r"}}) {
		for _, files := range [][]string{nil, {"early"}} {
			t.Run(fmt.Sprint(rights, files), func(t *testing.T) {
				s := scene.WithBernd(t)
				s.Store.SetACL(swapsim.Contacts, map[string]uint32{"bernd": company.Editor})
				s.Store.Add(swapsim.Contacts, scene.ContactWith("Kim", files...))
				s.Migrate()
				assert.NoError(t, s.Anna.UnshareFolder("/Contacts", "bernd@example.org"))
				if rights != "" {
					assert.NoError(t, s.Anna.ShareFolder("/Contacts", "bernd@example.org", rights))
				}
				s.Store.Add(swapsim.Contacts, scene.ContactWith("Lee", "late"))
				for range 2 {
					s.Migrate()
					assert.Equal(t, "rights on the files", s.RightsOn(s.FilesOf("Lee")[0]), want)
					assert.NoError(t, os.RemoveAll(s.State()))
				}
			})
		}
	}
}

func TestEmptyFolderOfFilesAwaitsNoIMAPMail(t *testing.T) {
	scale.FullOnly(t)
	s := scene.WithBernd(t)
	s.Store.SetACL(swapsim.Contacts, map[string]uint32{"bernd": company.Reviewer})
	s.Store.Add(swapsim.Contacts, company.Private(scene.ContactWith("Kim", "private")))
	s.Migrate()
	assert.Equal(t, "rights", s.RightsOn("/Contact files"), []string{"bernd@example.org r"})
	s.ExpectVerified()
}
