// Package verify lists the source afresh, reads Zimbra back, and tells where the
// two differ. It writes to neither. The checkpoint only explains what is found:
// it never stands in for an item.
package verify

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"sync"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/migrate"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/target"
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
	server *target.Server
	file   *checkpoint.File // nil where it cannot be read
	cases  casebook
	// earlierZones are what source.timezone has been in other passes.
	earlierZones []*time.Location

	mu      sync.Mutex
	tallies map[string]*tally // by store
}

// Run compares the mailboxes, and writes verify.html and verify.json into the
// state folder. The result is nil if the run could not begin.
func Run(ctx context.Context, setup migrate.Setup, options Options) (*Result, error) {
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
	pipeline, err := migrate.Connect(ctx, setup)
	if err != nil {
		return nil, err
	}
	if v.server, err = target.Connect(ctx, cfg, pipeline.Patience); err != nil {
		return nil, err
	}
	// The pipeline's own report must not replace the migration's.
	scratch, err := makeScratch(cfg.State)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	reading, err := pipeline.Run(ctx, report.Options{Mode: report.Export, Dir: scratch, Version: setup.Version}, v)
	if reading == nil {
		return nil, err
	}
	result := v.result(reading, pipeline)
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

func makeScratch(state string) (string, error) {
	if err := os.MkdirAll(state, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(state, "verify-scratch-")
}

func withoutCheckpoint(cause error) finding.Finding {
	if errors.Is(cause, fs.ErrNotExist) {
		return noCheckpoint.With("the state folder has no checkpoint")
	}
	return noCheckpoint.With("%v", cause)
}
