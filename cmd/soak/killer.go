//go:build unix

package main

import (
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
)

// phase is how far a run has come, as the servers see it.
type phase int

const (
	starting   phase = iota // Zimbra has seen no call
	recovering              // it has seen no batch of items
	delivering
	phases
)

// batchOutcome is what becomes of the batch at which a run is killed.
type batchOutcome int

const (
	storedInFull batchOutcome = iota // Zimbra stores it for a dead sender
	killedDuring                     // the kill comes a moment later: in the batch, or as its answer is recorded
	neverArrives
	commitsLate // during a later run, perhaps after it has been given up on and sent again
	batchOutcomes
)

var itemWrites = []string{"AddMsgRequest", "CreateContactRequest", "SetAppointmentRequest", "SetTaskRequest"}

// killPlan says when one run dies. It does so at the batch that takes Zimbra past
// a number of items, unless one of the earlier triggers is set and fires.
type killPlan struct {
	position int
	outcome  batchOutcome
	lag      float64 // from 0 to 1: how much later, for the outcomes that have a delay
	lateRuns int     // how many more runs a late batch sits out

	afterDelay      time.Duration
	afterZimbraCall int
	afterSourceCall int

	// atMoves counts the batches of moves and marks. A later pass dies at that one.
	atMoves int
}

func planMoveKill(random *rand.Rand) killPlan {
	return killPlan{atMoves: 1 + random.IntN(4), outcome: batchOutcome(random.IntN(int(batchOutcomes))), lag: random.Float64(), lateRuns: random.IntN(4)}
}

// planKill draws the kill with this index. The positions cover the whole migration.
func planKill(o options, index int) killPlan {
	random := rand.New(rand.NewPCG(o.seed, uint64(index)))
	p := killPlan{
		position: int((float64(index) + random.Float64()) / float64(o.kills) * float64(o.items)),
		outcome:  batchOutcome(random.IntN(int(batchOutcomes))),
		lag:      random.Float64(),
		lateRuns: random.IntN(30),
	}
	switch random.IntN(10) {
	case 0:
		p.afterDelay = time.Duration(1 + random.Int64N(int64(40*time.Millisecond)))
	case 1:
		p.afterDelay = time.Duration(1 + random.Int64N(int64(settleTime)))
	case 2, 3:
		p.afterZimbraCall = 1 + random.IntN(25)
	case 4:
		p.afterSourceCall = 1 + random.IntN(300)
	}
	return p
}

func (p killPlan) lagWithin(most time.Duration) time.Duration {
	return time.Duration(p.lag * float64(most))
}

// killer carries out a plan from within the simulators.
type killer struct {
	killPlan
	total int
	kill  func()
	// release lets a late batch commit.
	release chan struct{}

	mu                       sync.Mutex
	stored                   int
	zimbraCalls, sourceCalls int
	moveBatches              int
	phase                    phase
	fired                    bool
}

func (k *killer) reached() phase {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.phase
}

func (k *killer) onSourceCall(swapsim.Call) swapsim.Failure {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.sourceCalls++
	if k.sourceCalls == k.afterSourceCall {
		k.kill()
	}
	return swapsim.Failure{}
}

func (k *killer) onZimbraCall(call zimbrasim.Call) zimbrasim.Failure {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.phase = max(k.phase, recovering)
	k.zimbraCalls++
	if k.zimbraCalls == k.afterZimbraCall {
		k.kill()
	}
	if k.atMoves > 0 {
		return k.onLaterPassCall(call)
	}
	items := 0
	for _, request := range call.Requests {
		if slices.Contains(itemWrites, request) {
			items++
		}
	}
	if items == 0 {
		return zimbrasim.Failure{}
	}
	k.phase = delivering
	return k.onBatch(items)
}

func (k *killer) onLaterPassCall(call zimbrasim.Call) zimbrasim.Failure {
	if slices.Contains(call.Requests, "ItemActionRequest") {
		k.moveBatches++
		if k.moveBatches == k.atMoves {
			return k.fire(k.outcome)
		}
	}
	return zimbrasim.Failure{}
}

func (k *killer) onBatch(items int) zimbrasim.Failure {
	switch after := k.stored + items; {
	case after >= k.total || !k.fired && k.stored > k.position:
		// The migration is ahead of the kills, which must not run out of work to hit.
		return k.fire(neverArrives)
	case k.fired || after <= k.position:
		k.stored = after
		return zimbrasim.Failure{}
	default:
		k.stored = after
		return k.fire(k.outcome)
	}
}

func (k *killer) fire(f batchOutcome) zimbrasim.Failure {
	k.fired = true
	if f == killedDuring {
		time.AfterFunc(k.lagWithin(15*time.Millisecond), k.kill)
		return zimbrasim.Failure{}
	}
	k.kill()
	switch f {
	case neverArrives:
		return zimbrasim.LoseRequest()
	case commitsLate:
		return zimbrasim.CommitWhen(k.release)
	default:
		return zimbrasim.Failure{}
	}
}
