package spin_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"e4l2zimbra/internal/engine/itemstate"
)

// chain is the steps of one item, over all the runs of one checkpoint.
type chain []itemstate.Step

func (c chain) String() string {
	var events []string
	for _, step := range c {
		events = append(events, string(step.Event))
	}
	return strings.Join(events, " ")
}

// check requires steps of the model, each starting where the one before ended.
// As in the model, Failed is not remembered, and an item whose update is unsent
// is still Stored as to its old version.
func (c chain) check(model stepSet) error {
	state, recorded := itemstate.Unsent, false
	for i, step := range c {
		if !model[step] {
			return fmt.Errorf("%v: the model lacks step %d, %v", c, i+1, step)
		}
		if step.From != state && (state != itemstate.Unsent || !recorded || step.From != itemstate.Stored) {
			return fmt.Errorf("%v: step %d is %v, but the item is %s", c, i+1, step, state)
		}
		if state = step.To; state == itemstate.Failed {
			state = itemstate.Unsent
		}
		recorded = recorded || state == itemstate.Stored
	}
	return nil
}

func TestChainCheckRefusesBrokenChains(t *testing.T) {
	var (
		intend = itemstate.Step{From: itemstate.Unsent, Event: itemstate.Intend, To: itemstate.Sending}
		ack    = itemstate.Step{From: itemstate.Sending, Event: itemstate.Ack, To: itemstate.Stored}
		lose   = itemstate.Step{From: itemstate.Sending, Event: itemstate.Lose, To: itemstate.InDoubt}
		sweep  = itemstate.Step{From: itemstate.Stored, Event: itemstate.Sweep, To: itemstate.Stored}
	)
	model := modelSteps(t)
	for name, broken := range map[string]chain{
		"sent again when stored":   slices.Repeat(chain{intend, ack}, 2),
		"sent again when in doubt": {intend, lose, intend, ack},
		"sent with no intent":      {ack},
		"swept with no record":     {sweep},
		"not in the model":         {intend, {From: itemstate.Sending, Event: itemstate.Lose, To: itemstate.Unsent}},
	} {
		if broken.check(model) == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}
