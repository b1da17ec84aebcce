// Package verify lists the source afresh, reads Zimbra back, and tells where the
// two differ. It writes to neither. The checkpoint only explains what is found:
// it never stands in for an item.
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

// Options are the choices of a verification.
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
	cases  casebook
	// earlierZones are what source.timezone has been in other passes.
	earlierZones []*time.Location

	mu      sync.Mutex
	tallies map[string]*tally // by store
}

// Run compares the mailboxes, and writes verify.html and verify.json into the
// state folder. The result is nil if the run could not begin.
func Run(ctx context.Context, setup pipeline.Setup, options Options) (*Result, error) {
	cfg := setup.Config
	if err := cmp.Or(options.Check(), cfg.RequireTarget()); err != nil {
		return nil, err
	}
	v := &verifier{Options: options, config: cfg, tallies: map[string]*tally{}}
	var err error
	if v.file, err = checkpoint.OpenReadOnly(cfg.State); err == nil {
		defer v.file.Close()
		if v.earlierZones, err = otherZones(v.file, cfg.Source.Zone); err != nil {
			return nil, err
		}
		if setup.EarlierUsers, err = v.file.Users(); err != nil {
			return nil, err
		}
	} else {
		v.cases.add(report.Place{}, withoutCheckpoint(err))
	}
	run, err := pipeline.Connect(ctx, setup)
	if err != nil {
		return nil, err
	}
	if v.server, err = account.Connect(ctx, cfg, run.Patience); err != nil {
		return nil, err
	}
	recorder := report.NewRecorder(setup.Report(report.Export))
	reading, err := recorder.Finish(run.Run(ctx, recorder, v))
	result := v.result(reading, run)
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
