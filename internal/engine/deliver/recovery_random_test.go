package deliver_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/internal/testutil/testrig"
)

// everyKind gives two small stores with all kinds of item, true twins, a list
// that points at a contact, a share, an upload, and awkward folders.
func everyKind() []*swapsim.Store {
	anna := company.Mixed(3, 20)
	b := company.NewBuilder(4, company.Anna)
	twin := b.FlaggedMail()
	anna.Add(swapsim.Inbox, twin)
	anna.Add(swapsim.Inbox, twin)
	anna.Add(swapsim.Drafts, b.Draft())
	anna.Add(swapsim.Calendar, b.WeeklySince2006())
	anna.Add(swapsim.Deleted, b.Appointment())
	meeting := scene.Titled(b.Meeting(company.Bernd), "in two calendars")
	anna.Add(swapsim.Calendar, meeting)
	anna.Add(anna.AddFolder(swapsim.Calendar, "Copies", "IPF.Appointment"), meeting)
	contact := b.ContactWithPhoto()
	anna.Add(swapsim.Contacts, b.DistList(company.ContactMember(anna.Add(swapsim.Contacts, contact), contact)))
	anna.Add(swapsim.Contacts, company.Private(b.Contact()))
	anna.SetACL(swapsim.Contacts, map[string]uint32{"bernd": company.Reviewer})
	anna.Add(anna.AddFolder(swapsim.Inbox, "Entwürfe", "IPF.Note"), b.MailWithAttachment(20<<10))
	anna.Add(anna.AddFolder(swapsim.Inbox, "Entwurfe", "IPF.Note"), b.Unknown())
	return []*swapsim.Store{anna, company.MixedFor(company.Bernd, 5, 6)}
}

// sharedSources sends a mailbox, a leaver and a file to Bernd's account, and a file to Anna's.
func sharedSources(t *testing.T) *testrig.Rig {
	rig := testrig.Of(t, company.MixedFor(company.Bernd, 5, 6), company.MixedFor(company.User("edgar"), 5, 6), swapsim.NewMailbox("anna", swapsim.English))
	rig.SetRow("edgar", "bernd", "Earlier/Edgar")
	rig.AddFile("old.pst", company.MixedFor(company.Bernd, 5, 6), "bernd", "Earlier/2004")
	rig.AddFile("anna.pst", everyKind()[0], "anna", "")
	rig.RemoveRow("anna")
	rig.Only = []string{testrig.Address("anna"), testrig.Address("bernd")}
	return rig
}

func usualSources(t *testing.T) *testrig.Rig { return testrig.Of(t, everyKind()...) }

// faultInjector injects a bounded number of seeded faults into both servers and the run.
type faultInjector struct {
	rig *testrig.Rig
	// keepsCheckpoint spares the records of all that a run has sent, as a real kill does.
	keepsCheckpoint bool

	mu        sync.Mutex
	random    *rand.Rand
	left      int
	interrupt context.CancelFunc
	held      []chan struct{}
	// crashState is the state folder as a kill at some instant has left it.
	crashState []byte
}

func (s *faultInjector) injectsNow(oneIn int) bool {
	if s.left == 0 || s.random.IntN(oneIn) != 0 {
		return false
	}
	s.left--
	return true
}

func (s *faultInjector) onSource(swapsim.Call) swapsim.Failure {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.injectsNow(60) {
		return swapsim.Failure{}
	}
	faults := []swapsim.FailureKind{
		swapsim.CutConnection, swapsim.Unavailable, swapsim.HTMLPage, swapsim.Fault, swapsim.FaultWithOK,
		swapsim.Gone, swapsim.CutBody, swapsim.RepeatRows, swapsim.ShortListing, swapsim.MissingAttachment,
	}
	return swapsim.Failure{Do: faults[s.random.IntN(len(faults))], After: s.random.Int64N(3000)}
}

func (s *faultInjector) onZimbra(call zimbrasim.Call) zimbrasim.Failure {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.keepsCheckpoint && s.crashState != nil {
		return zimbrasim.Refuse(http.StatusBadRequest) // a killed run sends nothing more
	}
	if len(s.held) > 0 && s.random.IntN(15) == 0 {
		close(s.held[0])
		s.held = s.held[1:]
	}
	if !s.injectsNow(map[bool]int{true: 3, false: 25}[call.Writes]) {
		return zimbrasim.Failure{}
	}
	if s.random.IntN(4) == 0 {
		s.kill()
	}
	switch fault := s.random.IntN(12); {
	case fault == 0:
		return zimbrasim.LoseRequest()
	case fault == 1:
		return zimbrasim.LoseAnswer()
	case fault == 2:
		return zimbrasim.Refuse([]int{502, 504}[s.random.IntN(2)])
	case fault == 3:
		return zimbrasim.StatusAfterRunning([]int{502, 504}[s.random.IntN(2)])
	case fault <= 5:
		return zimbrasim.FailMember(s.random.IntN(len(call.Requests)), fault == 4)
	case fault <= 7 && call.Writes:
		s.held = append(s.held, make(chan struct{}))
		return zimbrasim.CommitWhen(s.held[len(s.held)-1])
	case fault == 8:
		s.rig.Zimbra.ExpireTokens()
	case fault == 9:
		s.rig.Zimbra.ForgetUploads()
	case fault == 10 && call.Account != "" && call.Account != zimbrasim.AdminName:
		s.rig.Zimbra.SetMaintenance(call.Account, true)
		time.AfterFunc(10*time.Millisecond, func() { s.rig.Zimbra.SetMaintenance(call.Account, false) })
	}
	return zimbrasim.Failure{}
}

// kill ends the run. It winds down and records more than a killed process would,
// so its checkpoint is put back as it is now. To Zimbra, what it still sends is
// the work of a run whose records were lost: worse than any real kill.
func (s *faultInjector) kill() {
	if s.keepsCheckpoint {
		s.interrupt()
	}
	if s.crashState == nil && s.random.IntN(3) > 0 {
		s.crashState, _ = os.ReadFile(filepath.Join(s.rig.State(), checkpoint.FileName))
	}
	s.interrupt()
}

func (s *faultInjector) run(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	s.mu.Lock()
	s.interrupt, s.crashState, s.left = interrupt, nil, 5
	s.mu.Unlock()
	_, _ = s.rig.Try(ctx, migrate.Options{})

	s.mu.Lock()
	defer s.mu.Unlock()
	path := filepath.Join(s.rig.State(), checkpoint.FileName)
	switch outcome := s.random.IntN(12); {
	case s.crashState != nil:
		assert.NoError(t, os.WriteFile(path, s.crashState, 0o600))
	case s.keepsCheckpoint:
	case outcome == 0:
		assert.NoError(t, os.Remove(path))
	case outcome == 1:
		assert.NoError(t, os.Truncate(path, 9000))
	}
}

func (s *faultInjector) end() {
	s.rig.Source.Intercept(nil)
	s.rig.Zimbra.Intercept(nil)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, release := range s.held {
		close(release)
	}
	s.held = nil
	s.rig.Zimbra.AwaitLateCommits()
}

var (
	twinUID    = regexp.MustCompile(`\S+ in two calendars`)
	listMember = regexp.MustCompile(`(?:I"[^"]*" <|C)(contact\d+@[a-z.]+)>?`)
)

// comparableContents leaves out the two things that a failed item may change for another.
// If the main calendar's copy of a meeting fails, its twin gets the UID that the
// attendees share. If a contact fails, a list holds its address until the next
// pass, or for good if the checkpoint is lost in between.
func comparableContents(rig *testrig.Rig, checkpointLost bool) (lines []string) {
	for _, store := range []string{"anna", "bernd"} {
		for _, line := range rig.Contents(store) {
			if checkpointLost {
				line = listMember.ReplaceAllString(line, "$1")
			}
			lines = append(lines, store+" "+twinUID.ReplaceAllString(line, "twin"))
		}
	}
	slices.Sort(lines)
	return lines
}

func TestRandomFaultSchedules(t *testing.T) { playSchedules(t, scale.Count(1, 200), usualSources) }

func TestRandomFaultSchedulesOfASharedAccount(t *testing.T) {
	playSchedules(t, scale.Count(1, 60), sharedSources)
}

func playSchedules(t *testing.T, count int, newRig func(*testing.T) *testrig.Rig) {
	clean := newRig(t)
	clean.Migrate()
	want := map[bool][]string{false: comparableContents(clean, false), true: comparableContents(clean, true)}

	// Most of a schedule is waiting, so more run at once than there are cores.
	turns := make(chan struct{}, 6)
	var all sync.WaitGroup
	for seed := range uint64(count) {
		turns <- struct{}{}
		all.Go(func() {
			defer func() { <-turns }()
			t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
				random := rand.New(rand.NewPCG(seed, 1))
				rig := newRig(t)
				rig.Config = func(cfg *config.Config) { cfg.Target.SettleTime = 20 * time.Millisecond }
				s := &faultInjector{rig: rig, random: random}
				rig.Source.Intercept(s.onSource)
				rig.Zimbra.Intercept(s.onZimbra)
				for range 1 + random.IntN(3) {
					s.run(t)
				}
				s.end()
				lost := testrig.Findings(rig.Migrate(), "checkpoint-rebuilt") > 0
				assert.Equal(t, "Zimbra", comparableContents(rig, lost), want[lost])
			})
		})
	}
	all.Wait()
}
