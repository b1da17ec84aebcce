//go:build unix

package main

import (
	"fmt"
	"io"
)

// killStats describes the kills. One counts only if the process died of it.
type killStats struct {
	byPhase    [phases]int
	byTenth    [10]int // of the items, stored when the run began
	inDoubt    int
	atMoves    int // kills of later passes
	failedRuns int // runs that failed, crashed or hung
}

func (s *killStats) addKill(during phase, leftBatchInDoubt bool, progress float64) {
	s.byPhase[during]++
	s.byTenth[min(int(progress*10), 9)]++
	if leftBatchInDoubt {
		s.inDoubt++
	}
}

func (s *killStats) kills() int {
	return s.byPhase[starting] + s.byPhase[recovering] + s.byPhase[delivering]
}

func (s *killStats) write(w io.Writer) {
	fmt.Fprintf(w, "%7d kills hit a running migration; in each tenth of it: %v\n", s.kills(), s.byTenth)
	fmt.Fprintf(w, "%7d   during start-up, before any call to Zimbra\n", s.byPhase[starting])
	fmt.Fprintf(w, "%7d   during recovery and listing, before any batch of items\n", s.byPhase[recovering])
	fmt.Fprintf(w, "%7d   during delivery\n", s.byPhase[delivering])
	fmt.Fprintf(w, "%7d kills left a new batch in doubt\n", s.inDoubt)
	fmt.Fprintf(w, "%7d more kills hit a later pass as it moved or marked items\n", s.atMoves)
	fmt.Fprintf(w, "%7d runs failed, crashed or hung\n", s.failedRuns)
}

func (s *killStats) check(wanted options) error {
	switch {
	case s.failedRuns > 0:
		return fmt.Errorf("%d runs failed, crashed or hung", s.failedRuns)
	case s.kills() < wanted.kills:
		return fmt.Errorf("the migration ended after %d of %d kills", s.kills(), wanted.kills)
	case s.atMoves < wanted.moveKills:
		return fmt.Errorf("the later passes had moves for only %d of %d kills", s.atMoves, wanted.moveKills)
	default:
		return nil
	}
}
