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

// fate is what becomes of the batch at which a run is killed.
type fate int

const (
	runsOn       fate = iota // Zimbra stores it for a dead sender
	killedDuring             // the kill comes a moment later: in the batch, or as its answer is recorded
	neverArrives
	commitsLate // during a later run, perhaps after it has been given up on and sent again
	fates
)

var itemWrites = []string{"AddMsgRequest", "CreateContactRequest", "SetAppointmentRequest", "SetTaskRequest"}

// plan says when one run dies. It does so at the batch that takes Zimbra past
// a number of items, unless one of the earlier triggers is set and fires.
type plan struct {
	position int
	fate     fate
	lag      float64 // from 0 to 1: how much later, for the fates that have a delay
	lateRuns int     // how many more runs a late batch sits out

	afterDelay      time.Duration
	afterZimbraCall int
	afterSourceCall int

	// atMoves counts the batches of moves and marks. A later pass dies at that one.
	atMoves int
}

func planMoveKill(random *rand.Rand) plan {
	return plan{atMoves: 1 + random.IntN(4), fate: fate(random.IntN(int(fates))), lag: random.Float64(), lateRuns: random.IntN(4)}
}

// planKill draws the kill with this index. The positions cover the whole migration.
func planKill(o options, index int) plan {
	random := rand.New(rand.NewPCG(o.seed, uint64(index)))
	p := plan{
		position: int((float64(index) + random.Float64()) / float64(o.kills) * float64(o.items)),
		fate:     fate(random.IntN(int(fates))),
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

func (p plan) lagWithin(most time.Duration) time.Duration {
	return time.Duration(p.lag * float64(most))
}

// ambush carries out a plan from within the simulators.
type ambush struct {
	plan
	total int
	kill  func()
	// release lets a late batch commit.
	release chan struct{}

	mu                       sync.Mutex
	stored                   int
	zimbraCalls, sourceCalls int
	moveBatches              int
	phase                    phase
	sprung                   bool
}

func (a *ambush) reached() phase {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.phase
}

func (a *ambush) onSourceCall(swapsim.Call) swapsim.Mischief {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.sourceCalls++; a.sourceCalls == a.afterSourceCall {
		a.kill()
	}
	return swapsim.Mischief{}
}

func (a *ambush) onZimbraCall(call zimbrasim.Call) zimbrasim.Mischief {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.phase = max(a.phase, recovering)
	if a.zimbraCalls++; a.zimbraCalls == a.afterZimbraCall {
		a.kill()
	}
	if a.atMoves > 0 {
		return a.onLaterPassCall(call)
	}
	items := 0
	for _, request := range call.Requests {
		if slices.Contains(itemWrites, request) {
			items++
		}
	}
	if items == 0 {
		return zimbrasim.Mischief{}
	}
	a.phase = delivering
	return a.onBatch(items)
}

func (a *ambush) onLaterPassCall(call zimbrasim.Call) zimbrasim.Mischief {
	if slices.Contains(call.Requests, "ItemActionRequest") {
		a.moveBatches++
		if a.moveBatches == a.atMoves {
			return a.spring(a.fate)
		}
	}
	return zimbrasim.Mischief{}
}

func (a *ambush) onBatch(items int) zimbrasim.Mischief {
	switch after := a.stored + items; {
	case after >= a.total || !a.sprung && a.stored > a.position:
		// The migration is ahead of the kills, which must not run out of work to hit.
		return a.spring(neverArrives)
	case a.sprung || after <= a.position:
		a.stored = after
		return zimbrasim.Mischief{}
	default:
		a.stored = after
		return a.spring(a.fate)
	}
}

func (a *ambush) spring(f fate) zimbrasim.Mischief {
	a.sprung = true
	if f == killedDuring {
		time.AfterFunc(a.lagWithin(15*time.Millisecond), a.kill)
		return zimbrasim.Mischief{}
	}
	a.kill()
	switch f {
	case neverArrives:
		return zimbrasim.LoseRequest()
	case commitsLate:
		return zimbrasim.CommitWhen(a.release)
	default:
		return zimbrasim.Mischief{}
	}
}
