package spin_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/engine/deliver"
	"e4l2zimbra/internal/engine/itemstate"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/testrig"
)

// outcome decides what happens to one batch, given the place of its first item among the members.
type outcome func(item int) zimbrasim.Failure

func always(failure zimbrasim.Failure) outcome {
	return func(int) zimbrasim.Failure { return failure }
}

func fails(stored bool) outcome {
	return func(item int) zimbrasim.Failure { return zimbrasim.FailMember(item, stored) }
}

var succeeds = always(zimbrasim.Failure{})

func isItem(request string) bool {
	return slices.Contains([]string{
		"AddMsgRequest", "CreateContactRequest", "ModifyContactRequest", "SetAppointmentRequest", "SetTaskRequest",
	}, request)
}

// migration runs the real engine on one store, and keeps its trace.
type migration struct {
	*testrig.Rig
	t     *testing.T
	store *swapsim.Store
	// heldBack lets the late batches go.
	heldBack chan struct{}

	mu     sync.Mutex
	chains map[finding.Key]chain
	// past holds the chains of lost checkpoints.
	past     []chain
	outcomes []outcome
	cancel   context.CancelFunc
	// atKill is the checkpoint as it was when this run was killed.
	atKill []byte
}

func newMigration(t *testing.T, store *swapsim.Store) *migration {
	m := &migration{Rig: testrig.Of(t, store), t: t, store: store, heldBack: make(chan struct{}), chains: map[finding.Key]chain{}}
	m.Zimbra.Intercept(func(call zimbrasim.Call) zimbrasim.Failure {
		m.mu.Lock()
		defer m.mu.Unlock()
		next := succeeds
		item := slices.IndexFunc(call.Requests, isItem)
		if item >= 0 && len(m.outcomes) > 0 {
			next, m.outcomes = m.outcomes[0], m.outcomes[1:]
		}
		return next(item)
	})
	return m
}

func (m *migration) trace(key finding.Key, step itemstate.Step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.atKill == nil {
		m.chains[key] = append(m.chains[key], step)
	}
}

// run migrates once. The first batches have these outcomes, and later ones succeed.
func (m *migration) run(outcomes ...outcome) {
	m.t.Helper()
	ctx, cancel := context.WithCancel(m.t.Context())
	defer cancel()
	m.mu.Lock()
	m.outcomes, m.cancel = outcomes, cancel
	m.mu.Unlock()

	result, err := m.Try(ctx, migrate.Options{Options: deliver.Options{Trace: m.trace}})
	if err != nil && ctx.Err() == nil {
		m.t.Fatal(err)
	}
	// A step that the table lacks is not traced; it stops the mailbox.
	if ctx.Err() == nil && result.StoppedMailboxes > 0 {
		m.t.Errorf("the mailbox stopped: %+v", result.Failures.Entries)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.atKill != nil {
		m.must(os.WriteFile(m.checkpointPath(), m.atKill, 0o600))
		m.atKill = nil
	}
}

func (m *migration) must(errs ...error) {
	m.t.Helper()
	if err := errors.Join(errs...); err != nil {
		m.t.Error(err)
	}
}

func (m *migration) checkpointPath() string { return filepath.Join(m.State(), checkpoint.FileName) }

// late cuts the connection, and holds the batch back until commitLate.
func (m *migration) late(int) zimbrasim.Failure { return zimbrasim.CommitWhen(m.heldBack) }

// stalled does the same with a batch whose first item has passed the fence.
func (m *migration) stalled(item int) zimbrasim.Failure {
	return zimbrasim.StallBefore(item, m.heldBack)
}

func (m *migration) commitLate() {
	close(m.heldBack)
	m.Zimbra.AwaitLateCommits()
	m.heldBack = make(chan struct{})
}

// afterLate lets the late batches overtake this one.
func (m *migration) afterLate(then outcome) outcome {
	return func(item int) zimbrasim.Failure {
		m.commitLate()
		return then(item)
	}
}

// interrupted is Ctrl-C while the batch is on its way.
func (m *migration) interrupted(then outcome) outcome {
	return func(item int) zimbrasim.Failure {
		m.cancel()
		return then(item)
	}
}

// killed discards whatever the run records or traces from here on. It suits a
// run with one batch, since nothing else then writes to the checkpoint.
func (m *migration) killed(then outcome) outcome {
	return func(item int) zimbrasim.Failure {
		var err error
		m.atKill, err = os.ReadFile(m.checkpointPath())
		m.must(err)
		return m.interrupted(then)(item)
	}
}

func (m *migration) loseCheckpoint() {
	m.must(os.Remove(m.checkpointPath()))
	m.past = m.allChains()
	clear(m.chains)
}

func (m *migration) allChains() []chain {
	all := slices.Clone(m.past)
	for _, steps := range m.chains {
		all = append(all, steps)
	}
	return all
}

func (m *migration) checkTrace() {
	m.t.Helper()
	model := modelSteps(m.t)
	for _, steps := range m.allChains() {
		m.must(steps.check(model))
	}
}

// checkResult compares Zimbra with what one clean run gives, apart from copies that the user made.
func (m *migration) checkResult(usersCopies int) {
	m.t.Helper()
	clean := testrig.Of(m.t, m.store)
	clean.Migrate()
	got := m.Contents(m.store.Name)
	want := clean.Contents(m.store.Name)
	if len(got) != len(want)+usersCopies || !slices.Equal(slices.Compact(slices.Clone(got)), slices.Compact(slices.Clone(want))) {
		m.t.Errorf("with %d copies of the user's, -clean run +this one:\n%s", usersCopies, cmp.Diff(want, got))
	}
}
