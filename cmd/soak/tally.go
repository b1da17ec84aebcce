//go:build unix

package main

import (
	"fmt"
	"io"
)

// tally describes the kills. One counts only if the process died of it.
type tally struct {
	byPhase [phases]int
	byTenth [10]int // of the items, stored when the run began
	inDoubt int
	atMoves int // kills of later passes
	mishaps int // runs that failed, crashed or hung
}

func (t *tally) addKill(during phase, leftDoubt bool, progress float64) {
	t.byPhase[during]++
	t.byTenth[min(int(progress*10), 9)]++
	if leftDoubt {
		t.inDoubt++
	}
}

func (t *tally) kills() int {
	return t.byPhase[starting] + t.byPhase[recovering] + t.byPhase[delivering]
}

func (t *tally) write(w io.Writer) {
	fmt.Fprintf(w, "%7d kills hit a running migration; in each tenth of it: %v\n", t.kills(), t.byTenth)
	fmt.Fprintf(w, "%7d   during start-up, before any call to Zimbra\n", t.byPhase[starting])
	fmt.Fprintf(w, "%7d   during recovery and listing, before any batch of items\n", t.byPhase[recovering])
	fmt.Fprintf(w, "%7d   during delivery\n", t.byPhase[delivering])
	fmt.Fprintf(w, "%7d kills left a new batch in doubt\n", t.inDoubt)
	fmt.Fprintf(w, "%7d more kills hit a later pass as it moved or marked items\n", t.atMoves)
	fmt.Fprintf(w, "%7d runs failed, crashed or hung\n", t.mishaps)
}

func (t *tally) check(wanted options) error {
	switch {
	case t.mishaps > 0:
		return fmt.Errorf("%d runs failed, crashed or hung", t.mishaps)
	case t.kills() < wanted.kills:
		return fmt.Errorf("the migration ended after %d of %d kills", t.kills(), wanted.kills)
	case t.atMoves < wanted.moveKills:
		return fmt.Errorf("the later passes had moves for only %d of %d kills", t.atMoves, wanted.moveKills)
	default:
		return nil
	}
}
