package deliver

import (
	"context"
	"reflect"
	"slices"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/zimbraclient"
)

var keptChanging = finding.Rule{Code: "kept-changing", Severity: finding.Failed,
	Summary: "The item changed in Zimbra each time that it was about to be moved or marked.",
	Remedy:  "Run the same command again."}

// adjustmentStep is the requests that take one adjustment a step further.
type adjustmentStep struct {
	change   *adjustment
	requests []zimbraclient.Request
}

// applyOneStep reads the items' states, records its intents, and takes one step of
// each adjustment. Zimbra refuses a step whose item has changed in any way since
// then, so neither a retry nor a batch that commits late can undo what the
// user or a later pass has done. It gives the adjustments that need another step.
func (a *adjuster) applyOneStep(ctx context.Context, changes []*adjustment) (open []*adjustment, _ error) {
	token, err := a.zimbra.ChangeNumber(ctx)
	if err != nil {
		return nil, err
	}
	steps, err := a.planSteps(ctx, changes)
	if err != nil {
		return nil, err
	}
	if err := a.recordIntents(steps); err != nil {
		return nil, err
	}
	done, fault, err := a.runSteps(ctx, zimbraclient.Guard{Token: token}, steps)
	if err != nil {
		return nil, err
	}
	for i, step := range steps {
		change := step.change
		switch {
		case i < done:
			if change.moves && change.changesMarks() {
				open = append(open, change)
			}
			change.moves = false
		case i > done:
			open = append(open, change)
		default:
			a.countFault(change, fault)
			if change.tries < triage.Tries {
				open = append(open, change)
			}
		}
	}
	return open, nil
}

func (a *adjuster) planSteps(ctx context.Context, changes []*adjustment) (steps []adjustmentStep, _ error) {
	items := make([]*checkpoint.Item, len(changes))
	for i, change := range changes {
		items[i] = change.had
	}
	states, err := a.zimbra.StatesOf(ctx, items...)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		requests, err := a.nextStep(ctx, change, states)
		switch {
		case triage.Stops(err):
			return nil, err
		case err != nil:
			change.fail(err)
		case len(requests) > 0:
			steps = append(steps, adjustmentStep{change, requests})
			if change.line.Outcome == report.AlreadyMigrated {
				change.line.Outcome = report.Updated
			}
		}
	}
	return steps, nil
}

// recordIntents lets the next run tell our changes from the user's.
func (a *adjuster) recordIntents(steps []adjustmentStep) error {
	var records []checkpoint.Change
	for _, step := range steps {
		had := step.change.had
		record := *step.change.want
		intent := &checkpoint.Move{Placement: record.Placement, Retired: record.Retired}
		if !reflect.DeepEqual(intent, had.Moving) {
			had.Moving = intent
			keepBaseline(&record, had)
			records = append(records, a.records.Items.Put(step.change.key, &record))
		}
	}
	return a.records.Commit(records...)
}

// runSteps gives the number of steps that have run, and the fault of the next.
func (a *adjuster) runSteps(ctx context.Context, guard zimbraclient.Guard, steps []adjustmentStep) (done int, fault, _ error) {
	for done < len(steps) {
		var requests []zimbraclient.Request
		var stepOf []int
		for next := done; next < len(steps) && len(requests) < account.BatchMembers; next++ {
			requests = append(requests, steps[next].requests...)
			stepOf = append(stepOf, slices.Repeat([]int{next}, len(steps[next].requests))...)
		}
		a.milestones.NoteWrite()
		results, err := a.zimbra.RunGuarded(ctx, guard, requests...)
		if err != nil {
			return done, nil, err
		}
		if i := slices.IndexFunc(results, func(result zimbraclient.Result) bool { return result.Err != nil }); i >= 0 {
			return stepOf[i], results[i].Err, nil
		}
		done = stepOf[len(stepOf)-1] + 1
	}
	return done, nil, nil
}

// countFault fails the adjustment, unless its item's next state may explain the fault.
func (a *adjuster) countFault(change *adjustment, fault error) {
	change.tries++
	switch {
	case zimbraclient.IsFault(fault, zimbraclient.CodeModifyConflict):
		fault = keptChanging.With("Zimbra id %d", change.had.Copies[0].ID)
	case account.IsGoneOrNoFolder(fault):
		a.folders.markStale()
	default:
		change.tries = triage.Tries
	}
	if change.tries == triage.Tries {
		change.fail(fault)
	}
}

// finishMoves carries out the intents that an earlier run has left, whatever the
// source shows by now. Afterwards each record tells where its item is, and the
// guard stops that run's batches. What cannot be finished keeps its intent, and
// is reported when the pass comes to the item.
func (a *adjuster) finishMoves(ctx context.Context, keys []finding.Key) error {
	var changes []*adjustment
	for _, key := range keys {
		had, err := a.records.Items.Get(key)
		if err != nil {
			return err
		}
		if had == nil || had.Moving == nil {
			continue // a newer version has been found meanwhile
		}
		want := *had
		intent := had.Moving
		if err := a.folders.refreshIfUnknown(ctx, intent.Folder); err != nil {
			return err
		}
		if intent.Folder != want.Folder && a.folders.isTrashed(intent.Folder, intent.Folder) {
			continue
		}
		want.Placement = intent.Placement
		changes = append(changes, &adjustment{
			key: key, had: had, want: &want, retires: intent.Retired, line: lineOfRecord(&want, report.Retired),
		})
	}
	if err := a.apply(ctx, changes...); err != nil {
		return err
	}
	for _, change := range changes {
		if change.retires && change.want.Retired {
			a.reportRetirement(change)
		}
	}
	return nil
}
