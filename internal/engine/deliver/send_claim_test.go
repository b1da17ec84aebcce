package deliver_test

import (
	"testing"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/internal/testutil/testrig"
)

// twoStores is Anna, who shares a folder with Bernd, and Bernd with one mail.
func twoStores(t *testing.T) *scene.Scene {
	bernd := swapsim.NewMailbox("bernd", swapsim.English)
	bernd.Add(swapsim.Inbox, scene.Titled(company.NewBuilder(8, company.Bernd).Mail(), "Bernd's"))
	s := scene.NewWith(t, swapsim.Form{}, zimbrasim.Options{}, bernd)
	s.Store.SetACL(swapsim.Calendar, map[string]uint32{"bernd": company.Reviewer})
	s.Store.Add(swapsim.Calendar, s.Make.Appointment())
	return s
}

// dropStoreFromClaim leaves the account as commit e64f995 did, which wrote only the cut date.
func dropStoreFromClaim(s *scene.Scene) {
	s.T.Helper()
	zimbra := s.Connect("anna")
	claim, err := zimbra.ReadClaim(s.T.Context())
	assert.NoError(s.T, err)
	assert.NoError(s.T, zimbra.WriteClaim(s.T.Context(), account.Claim{Cut: claim.Cut}))
}

func expectStop(s *scene.Scene, code string) {
	s.T.Helper()
	result, err := s.Try(s.T.Context(), migrate.Options{})
	if result == nil {
		s.T.Fatal(err)
	}
	if stop := assert.One(s.T, result.Mailboxes).Stop; stop == nil || stop.Code != code {
		s.T.Fatalf("stopped by %v, want %s", stop, code)
	}
}

func TestSecondStoreIsRefusedAndChangesNothing(t *testing.T) {
	for name, arrange := range scale.Table(1, map[string]func(*scene.Scene){
		"claimed":          func(s *scene.Scene) { s.Migrate() },
		"mail with stamps": func(s *scene.Scene) { s.AddMail(swapsim.Sent, "mail"); s.Migrate(); dropStoreFromClaim(s) },
		"only a calendar":  func(s *scene.Scene) { s.Migrate(); dropStoreFromClaim(s) },
	}) {
		t.Run(name, func(t *testing.T) {
			s := twoStores(t)
			arrange(s)
			before := s.Anna.Snapshot().Change
			other := t.TempDir()
			s.WriteFile("users.csv", "source,target\nbernd,anna@example.org\n")
			s.Config = func(cfg *config.Config) { cfg.State = other }
			for range 2 {
				expectStop(s, account.OtherStore.Code)
			}
			assert.Equal(t, "change number", s.Anna.Snapshot().Change, before)
		})
	}
}

func TestLostCheckpointOfAnUnclaimedAccountIsNoSecondStore(t *testing.T) {
	scale.FullOnly(t)
	s := twoStores(t)
	gone := s.AddMail(swapsim.Sent, "gone since")
	s.AddMail(swapsim.Inbox, "mail")
	s.Migrate()
	dropStoreFromClaim(s)
	s.Store.Delete(gone)
	before := s.Contents("anna")
	s.LoseCheckpoint()
	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 3})
	assert.Equal(t, "Zimbra", s.Contents("anna"), before)
	assert.Equal(t, "store", s.Anna.Snapshot().Folders[0].Metadata["e4l2zimbra"]["store"], "anna")
}

func TestMistypedStoreClaimsNothing(t *testing.T) {
	s := scene.New(t)
	s.AddMail(swapsim.Inbox, "mail")
	s.WriteFile("users.csv", "source,target\nana,anna@example.org\n")
	if result, err := s.Try(t.Context(), migrate.Options{}); err == nil && result.Clean() {
		t.Fatal("a store that does not exist was migrated")
	}
	s.WriteFile("users.csv", "source,target\nanna,anna@example.org\n")
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 1})
}

func TestKeptItemsDoNotBlockTheCorrectedRows(t *testing.T) {
	const swapped, right = "source,target\nanna,bernd@example.org\nbernd,anna@example.org\n", "source,target\nanna,anna@example.org\nbernd,bernd@example.org\n"
	for name, listAtUndo := range scale.Table(1, map[string]string{"list corrected after undo": swapped, "list corrected before": right}) {
		t.Run(name, func(t *testing.T) {
			s := twoStores(t)
			s.AddMail(swapsim.Inbox, "Anna's")
			s.WriteFile("users.csv", swapped)
			s.Migrate()
			for _, box := range []*zimbrasim.Mailbox{s.Anna, s.Mailbox("bernd")} {
				assert.NoError(t, box.Flag(assert.One(t, box.Snapshot().Messages).ID))
			}
			s.WriteFile("users.csv", listAtUndo)
			assert.Equal(t, "kept", s.Undo().KeptItems, 2)

			s.WriteFile("users.csv", right)
			result := s.Migrate()
			scene.ExpectCounts(t, result, report.Counts{Migrated: 3})
			assert.Equal(t, "cautions", testrig.Findings(result, "checkpoint-rebuilt"), 0)
			s.LoseCheckpoint()
			scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 3})
			s.Message("Anna's")
			s.Message("Bernd's")
		})
	}
}

func TestStoreThatReturnsToItsKeptItemsDoesNotDoubleThem(t *testing.T) {
	scale.FullOnly(t)
	s := twoStores(t)
	s.AddMail(swapsim.Inbox, "kept")
	s.Only = []string{"anna"}
	for _, account := range []string{"anna", "bernd"} {
		s.WriteFile("users.csv", "source,target\nanna,"+testrig.Address(account)+"\n")
		s.Migrate()
		assert.NoError(t, s.Anna.Flag(s.Message("kept").ID))
		s.Undo()
	}
	s.WriteFile("users.csv", "source,target\nanna,anna@example.org\n")
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 1, AlreadyMigrated: 1})
	s.Message("kept")
}

func TestSecondUndoLeavesTheNextStoresClaim(t *testing.T) {
	scale.FullOnly(t)
	s := twoStores(t)
	const wrong, right = "source,target\nbernd,anna@example.org\n", "source,target\nanna,anna@example.org\n"
	s.WriteFile("users.csv", wrong)
	s.Migrate()
	assert.NoError(t, s.Anna.Flag(s.Message("Bernd's").ID))
	s.Undo()
	s.WriteFile("users.csv", right)
	s.Migrate()

	assert.NoError(t, s.Anna.Delete(s.Message("Bernd's").ID))
	before := s.Contents("anna")
	s.WriteFile("users.csv", wrong)
	s.Undo()
	assert.Equal(t, "Zimbra", s.Contents("anna"), before)
	expectStop(s, account.OtherStore.Code)
	s.WriteFile("users.csv", right)
	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1})
}
