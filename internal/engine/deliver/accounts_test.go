package deliver_test

import (
	"os"
	"testing"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/deliver"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/testrig"
)

// twoStores is Anna, who shares a folder with Bernd, and Bernd with one mail.
func twoStores(t *testing.T) *scene {
	bernd := swapsim.NewMailbox("bernd", swapsim.English)
	bernd.Add(swapsim.Inbox, titled(company.NewBuilder(8, company.Bernd).Mail(), "Bernd's"))
	s := newSceneWith(t, swapsim.Form{}, zimbrasim.Options{}, bernd)
	s.store.SetACL(swapsim.Calendar, map[string]uint32{"bernd": company.Reviewer})
	s.store.Add(swapsim.Calendar, s.make.Appointment())
	return s
}

// dropStoreFromClaim leaves the account as commit e64f995 did, which wrote only the cut date.
func (s *scene) dropStoreFromClaim() {
	s.t.Helper()
	zimbra := s.connect("anna")
	claim, err := deliver.ReadClaim(s.t.Context(), zimbra)
	must(s.t, err)
	must(s.t, deliver.Claim{Cut: claim.Cut}.Write(s.t.Context(), zimbra))
}

func (s *scene) expectStop(code string) {
	s.t.Helper()
	result, err := s.Try(s.t.Context(), migrate.Options{})
	if result == nil {
		s.t.Fatal(err)
	}
	if stop := only(s.t, result.Mailboxes).Stop; stop == nil || stop.Code != code {
		s.t.Fatalf("stopped by %v, want %s", stop, code)
	}
}

func TestSecondStoreIsRefusedAndChangesNothing(t *testing.T) {
	for name, arrange := range map[string]func(*scene){
		"claimed":             func(s *scene) { s.Migrate() },
		"mail with stamps":    func(s *scene) { s.addMail(swapsim.Sent, "mail"); s.Migrate(); s.dropStoreFromClaim() },
		"nothing but a diary": func(s *scene) { s.Migrate(); s.dropStoreFromClaim() },
	} {
		t.Run(name, func(t *testing.T) {
			s := twoStores(t)
			arrange(s)
			before, other := s.anna.Snapshot().Change, t.TempDir()
			s.WriteFile("users.csv", "source,target\nbernd,anna@example.org\n")
			s.Config = func(cfg *config.Config) { cfg.State = other }
			for range 2 {
				s.expectStop(deliver.OtherStore.Code)
			}
			equal(t, "change number", s.anna.Snapshot().Change, before)
		})
	}
}

func TestLostCheckpointOfAnUnclaimedAccountIsNoSecondStore(t *testing.T) {
	s := twoStores(t)
	gone := s.addMail(swapsim.Sent, "gone since")
	s.addMail(swapsim.Inbox, "mail")
	s.Migrate()
	s.dropStoreFromClaim()
	s.store.Delete(gone)
	before := s.Picture("anna")
	must(t, os.Remove(s.checkpointPath()))
	counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 3})
	equal(t, "Zimbra", s.Picture("anna"), before)
	equal(t, "store", s.anna.Snapshot().Folders[0].Metadata["e4l2zimbra"]["store"], "anna")
}

func TestMistypedStoreClaimsNothing(t *testing.T) {
	s := newScene(t)
	s.addMail(swapsim.Inbox, "mail")
	s.WriteFile("users.csv", "source,target\nana,anna@example.org\n")
	if result, err := s.Try(t.Context(), migrate.Options{}); err == nil && result.Clean() {
		t.Fatal("a store that does not exist was migrated")
	}
	s.WriteFile("users.csv", "source,target\nanna,anna@example.org\n")
	counts(t, s.Migrate(), report.Counts{Migrated: 1})
}

func TestKeptItemsDoNotBlockTheCorrectedRows(t *testing.T) {
	const swapped, right = "source,target\nanna,bernd@example.org\nbernd,anna@example.org\n", "source,target\nanna,anna@example.org\nbernd,bernd@example.org\n"
	for name, listAtUndo := range map[string]string{"list corrected after undo": swapped, "list corrected before": right} {
		t.Run(name, func(t *testing.T) {
			s := twoStores(t)
			s.addMail(swapsim.Inbox, "Anna's")
			s.WriteFile("users.csv", swapped)
			s.Migrate()
			for _, box := range []*zimbrasim.Mailbox{s.anna, s.Mailbox("bernd")} {
				must(t, box.Flag(only(t, box.Snapshot().Messages).ID))
			}
			s.WriteFile("users.csv", listAtUndo)
			equal(t, "kept", s.undo().KeptItems, 2)

			s.WriteFile("users.csv", right)
			result := s.Migrate()
			counts(t, result, report.Counts{Migrated: 3})
			equal(t, "cautions", testrig.Findings(result, "checkpoint-rebuilt"), 0)
			must(t, os.Remove(s.checkpointPath()))
			counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 3})
			s.message("Anna's")
			s.message("Bernd's")
		})
	}
}

func TestStoreThatReturnsToItsKeptItemsDoesNotDoubleThem(t *testing.T) {
	s := twoStores(t)
	s.addMail(swapsim.Inbox, "kept")
	s.Only = []string{"anna"}
	for _, account := range []string{"anna", "bernd"} {
		s.WriteFile("users.csv", "source,target\nanna,"+testrig.Address(account)+"\n")
		s.Migrate()
		must(t, s.anna.Flag(s.message("kept").ID))
		s.undo()
	}
	s.WriteFile("users.csv", "source,target\nanna,anna@example.org\n")
	counts(t, s.Migrate(), report.Counts{Migrated: 1, AlreadyMigrated: 1})
	s.message("kept")
}

func TestSecondUndoLeavesTheNextStoresClaim(t *testing.T) {
	s := twoStores(t)
	const wrong, right = "source,target\nbernd,anna@example.org\n", "source,target\nanna,anna@example.org\n"
	s.WriteFile("users.csv", wrong)
	s.Migrate()
	must(t, s.anna.Flag(s.message("Bernd's").ID))
	s.undo()
	s.WriteFile("users.csv", right)
	s.Migrate()

	must(t, s.anna.Delete(s.message("Bernd's").ID))
	before := s.Picture("anna")
	s.WriteFile("users.csv", wrong)
	s.undo()
	equal(t, "Zimbra", s.Picture("anna"), before)
	s.expectStop(deliver.OtherStore.Code)
	s.WriteFile("users.csv", right)
	counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1})
}
