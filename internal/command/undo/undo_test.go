package undo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/shareddata"
	"e4l2zimbra/internal/testutil/testrig"
)

func TestUndoRemovesAllAndAMigrationStartsClean(t *testing.T) {
	s := newScene(t)
	s.must(s.box.MarkRead(s.message("/Inbox"), false))
	s.must(s.box.Delete(s.message("/Project")))
	s.must(s.box.DeleteFolder("/Outer/Inner"))
	s.Config = func(c *config.Config) { c.Source.WSDL = s.Dir + "/absent.wsdl" }
	if got := s.undo().Counts; got.Items != 5 || got.Tags != 1 || got.Grants != 1 || got.Mountpoints != 1 || got.KeptItems != 0 {
		t.Errorf("%+v", got)
	}
	s.expectFresh()
	if status, err := report.ReadStatus(s.State()); err != nil || status.Mailboxes[0].State != report.Undone || status.Mailboxes[0].Migrated != 0 {
		t.Errorf("status: %+v, %v", status, err)
	}
	s.Config = nil
	if again := s.Migrate(); again.Migrated != 6 || testrig.Findings(again, "checkpoint-rebuilt") > 0 {
		t.Errorf("%+v", again.Counts)
	}
	s.expect("after the next migration", s.migrated)
}

func TestWhatAUserHasTouchedStaysAndIsNotDoubled(t *testing.T) {
	group := func(s *scene) int { return s.box.Snapshot().Contacts[1].ID }
	for name, c := range scale.Table(1, map[string]struct {
		change func(*scene) error
		want   []string
	}{
		"moved":        {func(s *scene) error { return s.box.Move(s.message("/Inbox"), "/Outer/Inner") }, []string{"kept-folder 2", "kept-moved 1"}},
		"flagged":      {func(s *scene) error { return s.box.Flag(s.message("/Project")) }, []string{"kept-folder 1", "kept-marked 1", "kept-tag 1"}},
		"edited group": {func(s *scene) error { return s.box.EditContact(group(s), map[string]string{"notes": "mine"}) }, []string{"kept-edited 1", "kept-in-group 1"}},
		"copied group": {func(s *scene) error { return s.box.Copy(group(s), "/Emailed Contacts") }, []string{"kept-in-group 1"}},
		"edited part": {func(s *scene) error {
			items := s.box.Snapshot().CalendarItems
			return s.box.EditAppointment(items[slices.IndexFunc(items, func(item zimbrasim.CalendarItem) bool { return strings.Contains(item.UID, "-from-") })].ID, "Mine")
		}, []string{"kept-edited 1"}},
		"copied mail":                    {func(s *scene) error { return s.box.Copy(s.message("/Inbox"), "/Inbox") }, nil},
		"own subfolder":                  {func(s *scene) error { _, err := s.box.CreateFolder("/Outer/Mine", ""); return err }, []string{"kept-folder 1"}},
		"renamed folder":                 {func(s *scene) error { return s.box.RenameFolder("/Outer/Inner", "Mine") }, []string{"kept-folder 2"}},
		"shared folder":                  {func(s *scene) error { return s.box.ShareFolder("/Outer/Inner", "bernd@example.org", "r") }, []string{"kept-folder 2"}},
		"mail marked as deleted in IMAP": {(*scene).addHiddenMail, []string{"kept-folder 2"}},
		"own mail with our tag": {func(s *scene) error {
			id, err := s.box.Receive("Subject: mine\r\n\r\nHello\r\n")
			return errors.Join(err, s.box.Tag(id, "Red"), s.box.Move(id, "/Outer"))
		}, []string{"kept-folder 1", "kept-tag 1"}},
	}) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t)
			s.must(c.change(s))
			before := s.contents()
			if got := kept(s.undo()); !slices.Equal(got, c.want) {
				t.Errorf("kept %v, want %v", got, c.want)
			}
			s.Migrate()
			s.expect("after the next migration", before)
		})
	}
}

func TestAChangeAtTheLastMomentIsNotLost(t *testing.T) {
	s := newScene(t)
	id := s.message("/Inbox")
	var flagged, filed atomic.Bool
	s.Zimbra.Intercept(func(call zimbrasim.Call) zimbrasim.Failure {
		if len(call.Requests) > 2 && call.Requests[0] == "ItemActionRequest" && !flagged.Swap(true) {
			_ = s.box.Flag(id)
		}
		if flagged.Load() && slices.Contains(call.Requests, "FolderActionRequest") && !filed.Swap(true) {
			mine, _ := s.box.Receive("Subject: mine\r\n\r\nHello\r\n")
			_ = s.box.Move(mine, "/Outer/Inner")
		}
		return zimbrasim.Failure{}
	})
	if got, want := kept(s.undo()), []string{"kept-folder 2", "kept-marked 1"}; !slices.Equal(got, want) || len(s.box.Snapshot().Messages) != 2 {
		t.Errorf("kept %v, want %v; %d messages", got, want, len(s.box.Snapshot().Messages))
	}
}

// cutOff ends ctx at the nth write, which Zimbra runs or not. It reports whether there was one.
func (s *scene) cutOff(n int32, runs bool, work func(context.Context)) bool {
	ctx, cancel := context.WithCancel(s.t.Context())
	defer cancel()
	var writes atomic.Int32
	release := make(chan struct{})
	s.Zimbra.Intercept(func(call zimbrasim.Call) zimbrasim.Failure {
		if !call.Writes || writes.Add(1) != n {
			return zimbrasim.Failure{}
		}
		cancel()
		if runs {
			return zimbrasim.CommitWhen(release)
		}
		return zimbrasim.LoseRequest()
	})
	work(ctx)
	s.Zimbra.Intercept(nil)
	close(release)
	s.Zimbra.AwaitLateCommits()
	return writes.Load() >= n
}

func TestAfterAKillAtAnyWriteBothCommandsCarryOn(t *testing.T) {
	for _, runs := range scale.Cases(1, []bool{true, false}) {
		for _, next := range scale.Cases(1, []string{"undo", "migrate"}) {
			t.Run(fmt.Sprint(next, " ", runs), func(t *testing.T) {
				t.Parallel()
				s := newScene(t)
				n := int32(1)
				for ; s.cutOff(n, runs, func(ctx context.Context) { _, _ = Run(ctx, s.Setup(), agree) }); n += int32(scale.Count(4, 1)) {
					if next == "undo" {
						s.undo()
						s.expectFresh()
					}
					s.Migrate()
					s.expect(fmt.Sprint("migrated after a kill at write ", n), s.migrated)
				}
				if n < 8 {
					t.Errorf("only %d writes", n)
				}
			})
		}
	}
}

func TestWhatAnInterruptedMigrationLeftInDoubtGoesToo(t *testing.T) {
	s := unmigrated(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.Zimbra.Intercept(func(call zimbrasim.Call) zimbrasim.Failure {
		if !slices.Contains(call.Requests, "AddMsgRequest") {
			return zimbrasim.Failure{}
		}
		cancel()
		return zimbrasim.LoseAnswer()
	})
	if _, err := s.Try(ctx, migrate.Options{}); err == nil || len(s.box.Snapshot().Messages) == 0 {
		t.Fatalf("nothing is in doubt: %v", err)
	}
	s.Zimbra.Intercept(nil)
	s.undo()
	s.expectFresh()
}

func TestNothingIsWrittenUnlessConfirmedAndBegun(t *testing.T) {
	s := newScene(t)
	writes := s.countWrites()
	var plan *Result
	if _, err := Run(t.Context(), s.Setup(), func(shown *Result) bool { plan = shown; return false }); !errors.Is(err, ErrDeclined) || plan.Items != 6 {
		t.Errorf("%v, %+v", err, plan)
	}
	s.Only = []string{"bernd"}
	if note := s.undo().Mailboxes[0].Note; note.Rule != neverBegun || writes.Load() > 0 {
		t.Errorf("%v, %d writes", note, writes.Load())
	}
}

func TestAnAccountMadeAnewIsOnlyForgotten(t *testing.T) {
	s := newScene(t)
	other := unmigrated(t)
	other.Config = func(c *config.Config) { c.State, c.Source.WSDL = s.State(), s.SourceURL+swapsim.WSDLPath }
	writes := other.countWrites()
	other.Only = nil
	if _, err := Run(t.Context(), other.Setup(), agree); triage.Sort(err).Rule != account.OtherTarget {
		t.Errorf("--all on another Zimbra: %v", err)
	}
	other.Only = []string{"anna"}
	if note := other.undo().Mailboxes[0].Note; note.Rule != accountGone || writes.Load() > 0 {
		t.Errorf("%v, %d writes", note, writes.Load())
	}
	other.Migrate()
	other.expect("in the new account", s.migrated)
}

func TestTheRecordedAccountIsUndoneWhateverTheListSaysNow(t *testing.T) {
	s := newScene(t)
	s.WriteFile("users.csv", "source,target\nanna,other@example.org\nbernd,bernd@example.org")
	s.undo()
	s.expectFresh()
}

func TestRealOutlookItemsAllGo(t *testing.T) {
	scale.FullOnly(t)
	stores, err := swapsim.FromBags(shareddata.Dir(t, "outlook"))
	assert.NoError(t, err)
	rig := testrig.Of(t, stores...)
	fresh, migrated := rig.Contents(stores[0].Name), rig.Migrate().Migrated
	if result, err := Run(t.Context(), rig.Setup(), agree); err != nil || result.Items != migrated {
		t.Errorf("%+v, %v; migrated %d", result, err, migrated)
	}
	if diff := cmp.Diff(fresh, rig.Contents(stores[0].Name)); diff != "" {
		t.Error(diff)
	}
}

func TestWhatARebuiltCheckpointCannotProveStays(t *testing.T) {
	s := newScene(t)
	s.must(os.Remove(filepath.Join(s.State(), checkpoint.FileName)))
	if _, err := Run(t.Context(), s.Setup(), agree); triage.Sort(err).Rule != noCheckpoint {
		t.Errorf("without a checkpoint: %v", err)
	}
	s.Migrate()
	if got := kept(s.undo()); !slices.Equal(got, []string{"kept-unproven 6"}) {
		t.Errorf("kept %v", got)
	}
	// The grant and its mountpoint are provably ours, since the folder's metadata names them.
	var want []string
	for _, line := range s.migrated {
		if !strings.Contains(line, "/anna - Project") {
			want = append(want, strings.Replace(line, "{usr bernd@example.org r}", "", 1))
		}
	}
	s.expect("after undo", want)
}
