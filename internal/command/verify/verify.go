// Package verify lists the source afresh, reads Zimbra back, and tells where the
// two differ. It writes to neither. The checkpoint only explains what is found:
// it never stands in for an item.
//
// Verify is a sink of the pipeline, so an item is mapped and placed as for migrate.
// A difference blocks the sign-off unless it is accepted; a remark does not.
//
//   - mailbox.go, row.go: the sink, and what it can tell without fetching an item
//   - folders.go, items.go, existing.go: what Zimbra held when the comparison began
//   - compare.go, calendar.go, marks.go: a fetched item against its copies
//   - message.go, contact.go, series.go: contents, for --deep
//   - unlisted.go, shares.go: migrated items that the source does not list, and shares
//   - findings.go, counts.go, result.go, verdict.go, page.go: the outcome
package verify

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"sync"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/pipeline"
	"e4l2zimbra/internal/report"
)

type Options struct {
	// Deep also compares the content, flags and tags of every item.
	Deep bool
	// Accept has the codes of the differences that are signed off as exceptions.
	Accept []string
}

// verifier is the sink that compares.
type verifier struct {
	Options
	config *config.Config
	server *account.Server
	file   *checkpoint.File // nil where it cannot be read
	// earlierZones are what source.timezone has been in other passes.
	earlierZones []*time.Location

	mu     sync.Mutex
	counts map[string]*mailboxCounts // by store
	cases  Groups
}

// maxCases of each rule keep memory and verify.json flat in the number of items.
const maxCases = 5000

func (v *verifier) addCase(place report.Place, found finding.Finding) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.cases.Of(found.Rule).Add(report.Case{Place: place, Detail: found.Detail}, 1, maxCases)
}

// Run compares the mailboxes, and writes verify.html and verify.json into the
// state folder. The result is nil if the run could not begin.
func Run(ctx context.Context, setup pipeline.Setup, options Options) (*Result, error) {
	cfg := setup.Config
	if err := cmp.Or(options.Check(), cfg.RequireTarget()); err != nil {
		return nil, err
	}
	v := &verifier{Options: options, config: cfg, counts: map[string]*mailboxCounts{}}
	var err error
	v.file, err = checkpoint.OpenReadOnly(cfg.State, "verify")
	if err == nil {
		defer v.file.Close()
		if v.earlierZones, err = otherZones(v.file, cfg.Source.Zone); err != nil {
			return nil, err
		}
		if setup.EarlierUsers, err = v.file.Users(); err != nil {
			return nil, err
		}
	} else {
		v.addCase(report.Place{}, withoutCheckpoint(err))
	}
	run, err := pipeline.Connect(ctx, setup)
	if err != nil {
		return nil, err
	}
	if v.server, err = account.Connect(ctx, cfg, run.Patience); err != nil {
		return nil, err
	}
	recorder := report.NewRecorder(setup.Report(report.Export))
	fromSource, err := recorder.Finish(run.Run(ctx, recorder, v))
	result := v.result(fromSource, run)
	return result, cmp.Or(err, result.write(cfg.State))
}

func otherZones(file *checkpoint.File, now *time.Location) (others []*time.Location, _ error) {
	migration, err := file.Migration()
	if err != nil {
		return nil, err
	}
	for _, name := range migration.Zones {
		zone, err := time.LoadLocation(name)
		if err != nil {
			return nil, err
		}
		if name != now.String() {
			others = append(others, zone)
		}
	}
	return others, nil
}

func withoutCheckpoint(cause error) finding.Finding {
	if errors.Is(cause, fs.ErrNotExist) {
		return noCheckpoint.With("the state folder has no checkpoint")
	}
	return noCheckpoint.With("%v", cause)
}
