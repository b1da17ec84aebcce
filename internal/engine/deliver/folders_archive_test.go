package deliver_test

import (
	"slices"
	"strings"
	"testing"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/command/verify"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/internal/testutil/testrig"
)

// withLeaver gives Anna's account Edgar's store, which has one mail.
func withLeaver(t *testing.T, into string) (s *scene.Scene, edgar *swapsim.Store) {
	edgar = swapsim.NewMailbox("edgar", swapsim.English)
	edgar.Add(swapsim.Inbox, company.NewBuilder(2, company.Edgar).Mail().Set(0x0037001F, "Edgar's"))
	s = scene.NewWith(t, swapsim.Form{}, zimbrasim.Options{}, edgar, swapsim.NewMailbox("bernd", swapsim.English))
	s.SetRow("edgar", "anna", into)
	return s, edgar
}

func TestAnArchiveAndAFolderOfItsNameStayApart(t *testing.T) {
	for _, order := range []string{"anna edgar", "edgar anna", "edgar unlisted"} {
		t.Run(order, func(t *testing.T) {
			s, _ := withLeaver(t, "Staff/Edgar")
			staff := s.Store.AddFolder(swapsim.Top, "Staff", "")
			s.Store.SetACL(staff, map[string]uint32{"bernd": company.Reviewer})
			s.AddMail(s.Store.AddFolder(s.Store.AddFolder(staff, "Edgar", ""), "Inbox", ""), "Anna's")
			s.Only = strings.Fields(order)[:1]
			s.Migrate()
			s.Only = nil
			if order == "edgar unlisted" {
				s.RemoveRow("edgar")
				s.Config = func(cfg *config.Config) { cfg.Exclude = append(cfg.Exclude, "edgar") }
			}
			s.Migrate()
			s.ExpectVerified()
			assert.Equal(t, "folders", []string{s.Message("Anna's").Folder, s.Message("Edgar's").Folder}, []string{"/Staff/Edgar (2)/Inbox", "/Staff/Edgar/Inbox"})
			assert.Equal(t, "rights", [][]string{s.RightsOn("/Staff"), s.RightsOn("/Staff/Edgar/Inbox")}, [][]string{{"bernd@example.org r"}, nil})
		})
	}
}

func TestALaterArchiveMovesNothing(t *testing.T) {
	s, _ := withLeaver(t, "Old")
	s.RemoveRow("edgar")
	s.Store.AddFolder(swapsim.Top, "Old", "")
	s.Store.AddFolder(swapsim.Inbox, "New", "")
	s.Migrate()
	before := s.Contents("anna")

	s.SetRow("edgar", "anna", "old")
	expectStops := func(want ...string) {
		t.Helper()
		var stops []string
		result, _ := s.Try(t.Context(), migrate.Options{})
		for _, mailbox := range result.Mailboxes {
			if mailbox.Stop != nil {
				stops = append(stops, mailbox.Stop.Code+": "+mailbox.Stop.Detail)
			}
		}
		assert.Equal(t, "stops", stops, want)
		assert.Equal(t, "contents", s.Contents("anna"), before)
	}
	expectStops("into-taken: old belongs to anna")
	expectStops("into-taken: old belongs to anna")
	s.LoseCheckpoint()
	const doubt = "into-taken: old, named in row 4, exists, and the checkpoint no longer says whose it is"
	expectStops(doubt, doubt)
	s.RemoveRow("edgar")
	expectStops()

	// Her own new folder gives way, although she has had another of that name.
	s.SetRow("edgar", "anna", "New")
	s.AddMail(s.Store.AddFolder(swapsim.Top, "New", ""), "Anna's")
	s.Migrate()
	s.ExpectVerified()
	assert.Equal(t, "folders", []string{s.Message("Anna's").Folder, s.Message("Edgar's").Folder}, []string{"/New (2)", "/New/Inbox"})
}

func TestAnArchiveHasNoSharesAndNoDelegates(t *testing.T) {
	s, edgar := withLeaver(t, "Inbox/Edgar")
	s.Store.SetACL(swapsim.Calendar, map[string]uint32{"bernd": company.Reviewer, "edgar": company.Editor})
	edgar.SetACL(swapsim.Inbox, map[string]uint32{"bernd": company.Reviewer, "edgar": company.Editor})
	const tagAuthorAddress = 0x0065001F
	edgar.Add(swapsim.Sent, s.Make.SentMail().Set(tagAuthorAddress, company.Bernd.Address).Set(0x0042001F, company.Bernd.Name))
	dry, err := migrate.DryRun(t.Context(), s.Setup())
	assert.NoError(t, err)
	for _, result := range []*report.Report{dry, s.Migrate()} {
		var counts []int
		for _, code := range []string{"share-of-archive", "share-grantee-archived", "share-unknown-grantee", "sent-as-delegate"} {
			counts = append(counts, testrig.Findings(result, code))
		}
		assert.Equal(t, "findings", counts, []int{1, 1, 0, 0})
	}
	s.ExpectVerified()
	shares := s.Shares()
	assert.Equal(t, "mountpoints", s.Mountpoints("bernd"), []string{"/Calendar"})
	assert.Equal(t, "rights", slices.Concat(s.RightsOn("/Calendar"), s.RightsOn("/Inbox/Edgar/Inbox")), []string{"bernd@example.org r"})

	s.Only = []string{"edgar"}
	s.Undo()
	assert.Equal(t, "shares without the archive", s.Shares(), shares)
}

func TestAnArchiveKeepsItsAddedFoldersWithoutACheckpoint(t *testing.T) {
	s, edgar := withLeaver(t, "Calendar/Edgar")
	build := company.NewBuilder(3, company.Edgar)
	edgar.Add(swapsim.Contacts, company.Attach(build.Contact(), company.File("cv.txt", "text")))
	edgar.Add(swapsim.Inbox, build.Task())
	edgar.Add(swapsim.Top, build.Mail())
	deleted := edgar.Add(swapsim.Calendar, build.Appointment())
	s.Migrate()
	edgar.Delete(deleted)
	s.Migrate()
	for _, path := range []string{"Contact files", "Inbox/Tasks", "Top of mailbox", "Deleted at source/Appointments"} {
		assert.Equal(t, path, s.HasFolder("/Calendar/Edgar/"+path), true)
	}
	before := s.Contents("anna")
	s.LoseCheckpoint()
	s.Migrate()
	s.ExpectVerified()
	assert.Equal(t, "contents", s.Contents("anna"), before)
}

func TestAnArchiveDoesNotMoveWithTheOwnersFolder(t *testing.T) {
	for _, change := range []string{"renamed", "moved", "deleted", "deleted to Trash", "renamed, after the user has renamed the archive"} {
		t.Run(change, func(t *testing.T) {
			s, _ := withLeaver(t, "Staff/Edgar")
			if change == "deleted to Trash" {
				s.Config = func(cfg *config.Config) {
					cfg.Overrides.Folders = []config.Override{{From: "Deleted Items", To: "Trash"}}
				}
			}
			staff := s.Store.AddFolder(swapsim.Top, "Staff", "")
			plans := s.Store.AddFolder(staff, "Plans", "")
			s.Store.SetACL(staff, map[string]uint32{"bernd": company.Reviewer})
			s.Store.SetACL(plans, map[string]uint32{"bernd": company.Reviewer})
			s.AddMail(staff, "Anna's")
			s.Migrate()
			inbox, rights := "/Staff/Edgar/Inbox", 2
			differences := []string{"folder-holds-archive"}
			switch change {
			case "renamed":
				s.Store.RenameFolder(staff, "People")
			case "moved":
				s.Store.MoveFolder(staff, swapsim.Inbox)
			case "deleted", "deleted to Trash":
				s.Store.MoveFolder(staff, swapsim.Deleted)
				rights = 0
				differences = append(differences, "grant-withheld")
			default:
				assert.NoError(t, s.Anna.RenameFolder("/Staff/Edgar", "Ed"))
				s.Store.RenameFolder(staff, "People")
				inbox = "/Staff/Ed/Inbox"
			}
			assert.Equal(t, "reported", testrig.Findings(s.Migrate(), "folder-holds-archive"), 1)
			assert.Equal(t, "folder", s.Message("Edgar's").Folder, inbox)
			assert.Equal(t, "rights", len(s.RightsOn("/Staff"))+len(s.RightsOn("/Staff/Plans")), rights)
			result, err := verify.Run(t.Context(), s.Setup(), verify.Options{})
			assert.NoError(t, err)
			var codes []string
			for _, difference := range result.Differences {
				codes = append(codes, difference.Code)
			}
			assert.Equal(t, "differences", slices.Sorted(slices.Values(codes)), differences)

			assert.Equal(t, "removed", undoOnly(s, "anna"), 1)
			assert.Equal(t, "folder after undo", s.Message("Edgar's").Folder, inbox)
			assert.Equal(t, "rights after undo", s.RightsOn("/Staff"), nil)
		})
	}
}
