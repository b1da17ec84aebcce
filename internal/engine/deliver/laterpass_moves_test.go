package deliver_test

import (
	"strings"
	"testing"
	"time"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/internal/testutil/testrig"
)

func TestUsersOwnMoveIsNeverOverwritten(t *testing.T) {
	changes := map[string]func(s *scene.Scene, id string){
		"moved":   func(s *scene.Scene, id string) { s.Store.Move(id, swapsim.Deleted) },
		"deleted": func(s *scene.Scene, id string) { s.Store.Delete(id) },
	}
	for name, change := range scale.Table(1, changes) {
		for when, outcome := range scale.Table(1, map[string]zimbrasim.Failure{"at the last instant": {}, "during a 503": zimbrasim.Refuse(503)}) {
			t.Run(name+" "+when, func(t *testing.T) {
				s := scene.New(t)
				ids := []string{s.AddMail(swapsim.Inbox, "before"), s.AddMail(swapsim.Inbox, "mine"), s.AddMail(swapsim.Inbox, "after")}
				s.AddMail(swapsim.Inbox, "bystander")
				s.Migrate()
				for _, id := range ids {
					change(s, id)
				}
				mine := s.Message("mine").ID
				s.OnRequest(itemAction, func() zimbrasim.Failure {
					if err := s.Anna.Move(mine, "/Sent"); err != nil {
						t.Error(err)
					}
					return outcome
				})
				result := s.Migrate()
				assert.Equal(t, "changed and conflicts", []int{result.Updated + result.Retired, result.Conflicts}, []int{2, 1})
				assert.Equal(t, "the user's place", s.Message("mine").Folder, "/Sent")
				if s.Message("before").Folder == "/Inbox" || s.Message("after").Folder == "/Inbox" {
					t.Error("the conflict has held up other moves")
				}
			})
		}
	}
}

func TestMovesFollow(t *testing.T) {
	for name, form := range scale.Table(1, map[string]swapsim.Form{"same id": {}, "new id": {MoveChangesID: true}}) {
		t.Run(name, func(t *testing.T) {
			s := scene.NewWith(t, form, zimbrasim.Options{})
			archive := s.Store.AddFolder(swapsim.Top, "Archive", "IPF.Note")
			twin := scene.Titled(s.Make.Mail(), "twin")
			moved, both := s.AddMail(swapsim.Inbox, "moved"), s.AddMail(swapsim.Inbox, "moved on both sides")
			s.Store.Add(swapsim.Inbox, twin)
			meeting := s.Store.Add(swapsim.Calendar, scene.Titled(s.RingsTomorrow(), "meeting"))
			s.Migrate()
			before := s.Message("moved").ID
			assert.NoError(t, s.Anna.Move(s.Message("moved on both sides").ID, "/Sent"))
			moved = s.Store.Move(moved, archive)
			s.Store.Move(both, archive)
			s.Store.Move(meeting, swapsim.Deleted)
			s.Store.Add(archive, twin)

			scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 1, AlreadyMigrated: 1, Updated: 2, Conflicts: 1})
			assert.Equal(t, "moved", []any{s.Message("moved").Folder, s.Message("moved").ID}, []any{"/Archive", before})
			assert.Equal(t, "the user's place", s.Message("moved on both sides").Folder, "/Sent")
			assert.Equal(t, "twins", len(s.Messages("twin")), 2)
			if item := assert.One(t, s.CalendarItems("meeting")); !strings.HasPrefix(item.Folder, "/Deleted Items/") || !item.NextAlarm.IsZero() {
				t.Errorf("the deleted meeting is in %s and rings at %v", item.Folder, item.NextAlarm)
			}

			s.Store.Move(moved, swapsim.Inbox)
			s.Migrate()
			assert.Equal(t, "moved back", s.Message("moved").Folder, "/Inbox")
			s.LoseCheckpoint()
			assert.Equal(t, "migrated after a rebuild", s.Migrate().Migrated, 0)
		})
	}
}

func TestMovedMailThatIsNotReadIsNotRetired(t *testing.T) {
	for name, hide := range scale.Table(1, map[string]func(s *scene.Scene, id string){
		"filtered": func(s *scene.Scene, _ string) { s.Config = func(cfg *config.Config) { cfg.Filter.Since = time.Now() } },
		"failed": func(s *scene.Scene, id string) {
			s.FailSourceCalls(func(call swapsim.Call) bool { return call.Object == id }, swapsim.Failure{Do: swapsim.Fault})
		},
	}) {
		t.Run(name, func(t *testing.T) {
			s := scene.NewWith(t, swapsim.Form{MoveChangesID: true}, zimbrasim.Options{})
			id := s.AddMail(swapsim.Inbox, "old")
			s.Migrate()
			hide(s, s.Store.Move(id, swapsim.Sent))
			assert.Equal(t, "findings", testrig.Findings(s.Run(migrate.Options{}), "deletions-not-followed"), 1)
			assert.Equal(t, "folder", s.Message("old").Folder, "/Inbox")
		})
	}
}

func TestCopyIsNotTakenForAMoveOnAFault(t *testing.T) {
	scale.FullOnly(t)
	s := scene.New(t)
	mail := scene.Titled(s.Make.Mail(), "twin")
	id := s.Store.Add(swapsim.Inbox, mail)
	s.Migrate()
	s.Store.Add(swapsim.Sent, mail)
	s.Omit(id, oddFault)
	scene.ExpectCounts(t, s.Run(migrate.Options{}), report.Counts{Failed: 2})
	assert.Equal(t, "folder", s.Message("twin").Folder, "/Inbox")
	s.Source.Intercept(nil)
	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 1, Migrated: 1})
}
