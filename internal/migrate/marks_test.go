package migrate_test

import (
	"strings"
	"testing"

	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/swapsim"
)

func TestUpdateKeepsTheUsersFlag(t *testing.T) {
	s := newScene(t)
	s.addOfEachKind()
	s.Migrate()
	flagged := func() (count int) {
		for _, line := range s.Picture("anna") {
			_, rest, _ := strings.Cut(line, " [")
			if flags, _, _ := strings.Cut(rest, "]"); strings.Contains(flags, "f") {
				count++
			}
		}
		return count
	}
	snapshot := s.anna.Snapshot()
	for _, item := range snapshot.CalendarItems {
		must(t, s.anna.Flag(item.ID))
	}
	for _, message := range snapshot.Messages {
		must(t, s.anna.Flag(message.ID))
	}
	must(t, s.anna.Flag(s.contact().ID))
	s.editAll(swapsim.Drafts, swapsim.Contacts, swapsim.Calendar, swapsim.Tasks, swapsim.Notes)
	counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1, Updated: 6})
	equal(t, "flagged items", flagged(), len(snapshot.CalendarItems)+len(snapshot.Messages)+1)
}
