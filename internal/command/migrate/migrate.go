// Package migrate is the command that moves mailboxes into Zimbra, or only tries the mapping.
package migrate

import (
	"context"
	"errors"
	"slices"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/deliver"
	"e4l2zimbra/internal/engine/pipeline"
	"e4l2zimbra/internal/report"
)

// Options are the choices of a migration.
type Options struct {
	deliver.Options
	// SourceMoved says that the checkpoint's source now has another address.
	SourceMoved bool
}

// Deliver runs a first pass, a resumed one or a later one: they are the same.
// The report is nil if the run could not begin.
func Deliver(ctx context.Context, setup pipeline.Setup, options Options) (_ *report.Report, err error) {
	if err := setup.Config.RequireTarget(); err != nil {
		return nil, err
	}
	file, err := checkpoint.Open(setup.Config.State, "migrate")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if setup.EarlierUsers, err = file.Users(); err != nil {
		return nil, err
	}
	run, err := pipeline.Connect(ctx, setup)
	if err != nil {
		return nil, err
	}
	run.TrustListings = options.TrustListings
	if err := bindSource(file, run.Source.Address(), options.SourceMoved); err != nil {
		return nil, err
	}
	server, err := account.Connect(ctx, setup.Config, run.Patience)
	if err != nil {
		return nil, err
	}
	migration, err := file.Migration()
	if err != nil {
		return nil, err
	}
	options.Pass = migration.Passes + 1
	zimbra, err := deliver.New(ctx, setup.Config, server, file, options.Options)
	if err != nil {
		return nil, err
	}
	err = file.UpdateMigration(func(migration *checkpoint.Migration) {
		migration.Users = run.Users
		if zone := setup.Config.Source.Zone.String(); !slices.Contains(migration.Zones, zone) {
			migration.Zones = append(migration.Zones, zone)
		}
	})
	if err != nil {
		return nil, err
	}
	recorder, err := report.NewWriter(setup.Report(report.Migrate))
	if err != nil {
		return nil, err
	}
	if file.SetAside != "" {
		recorder.Note(checkpointDamaged.With("%s", file.SetAside))
	}
	result, err := recorder.Finish(run.Run(ctx, recorder.Recorder, zimbra))
	if err != nil {
		return result, err
	}
	return result, file.UpdateMigration(func(migration *checkpoint.Migration) { migration.Passes = options.Pass })
}

// bindSource refuses another server, whose object ids would pass for known ones.
// Until something has been read from it there is nothing to confuse. A run of files has no address.
func bindSource(file *checkpoint.File, address string, moved bool) error {
	migration, err := file.Migration()
	if err != nil || migration.Source == address || address == "" {
		return err
	}
	if migration.Source != "" && !moved && file.HasSourceIDs() {
		return OtherSource.With("recorded: %s; found: %s", migration.Source, address)
	}
	migration.Source = address
	return file.SetMigration(migration)
}

// OtherSource is the rule under which a checkpoint of another source is refused.
var OtherSource = finding.Rule{Code: "other-source", Severity: finding.Failed,
	Summary: "The checkpoint belongs to another Exchange4Linux server.",
	Remedy:  "Use another state folder. If it is the same server at a new address, run `e4l2zimbra migrate --source-moved` once."}

var checkpointDamaged = finding.Rule{Code: "checkpoint-damaged", Severity: finding.Changed,
	Summary: "The checkpoint was damaged. It was set aside, and a new one is rebuilt from the keys in Zimbra.",
	Remedy:  "Check this machine's disk. The damaged file can be deleted."}
