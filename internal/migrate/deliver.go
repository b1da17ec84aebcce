package migrate

import (
	"context"
	"errors"
	"slices"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/deliver"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/target"
)

// Options are the choices of a migration.
type Options struct {
	deliver.Options
	// SourceMoved says that the checkpoint's source now has another address.
	SourceMoved bool
}

// Deliver runs a first pass, a resumed one or a later one: they are the same.
// The report is nil if the run could not begin.
func Deliver(ctx context.Context, setup Setup, options Options) (_ *report.Report, err error) {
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
	pipeline, err := Connect(ctx, setup)
	if err != nil {
		return nil, err
	}
	pipeline.trustListings = options.TrustListings
	if err := bindSource(file, pipeline.Source.Address(), options.SourceMoved); err != nil {
		return nil, err
	}
	server, err := target.Connect(ctx, setup.Config, pipeline.Patience)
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
		migration.Users = pipeline.users
		if zone := setup.Config.Source.Zone.String(); !slices.Contains(migration.Zones, zone) {
			migration.Zones = append(migration.Zones, zone)
		}
	})
	if err != nil {
		return nil, err
	}
	var notes []finding.Finding
	if file.SetAside != "" {
		notes = append(notes, checkpointDamaged.With("%s", file.SetAside))
	}
	result, err := pipeline.Run(ctx, setup.Report(report.Migrate), zimbra, notes...)
	if err != nil {
		return result, err
	}
	return result, file.UpdateMigration(func(migration *checkpoint.Migration) { migration.Passes = options.Pass })
}

// bindSource refuses another server, whose object ids would pass for known ones.
// Until something has been read from it there is nothing to confuse.
func bindSource(file *checkpoint.File, address string, moved bool) error {
	migration, err := file.Migration()
	if err != nil || migration.Source == address {
		return err
	}
	if migration.Source != "" && !moved && file.HasSourceIDs() {
		return OtherSource.With("recorded: %s; found: %s", migration.Source, address)
	}
	migration.Source = address
	return file.SetMigration(migration)
}
