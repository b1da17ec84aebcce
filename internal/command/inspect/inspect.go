// Package inspect shows what the source holds and what would become of it, and
// saves masked exchanges with it for a bug report. It needs no Zimbra.
//
// tree.go shows a store, and object.go and fileobject.go what is in it. capture.go runs the probes through a recorder
// (recorder.go), which masks what it keeps (mask.go).
package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/engine/pipeline"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/source"
	"e4l2zimbra/internal/engine/source/open"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/model"
)

// Store is a store that is open for looking into.
type Store struct {
	config *config.Config
	row    config.Mailbox
	source *source.Store
	say    func(line string)
}

// Open reaches a store, which need not be in the mailbox list. say is told what takes long.
func Open(ctx context.Context, cfg *config.Config, name string, say func(line string)) (*Store, error) {
	patience := triage.DefaultPatience()
	patience.FirstPause /= 10 // whoever inspects expects a failure, and wants to see it
	site, err := open.Connect(ctx, cfg, []string{name}, patience.ForFirstContact())
	if err != nil {
		return nil, err
	}
	// The users only improve the names' letter case and the addresses.
	users, err := site.Users(ctx)
	if errors.Is(err, mapi.ErrLogin) && cfg.List == "" {
		return nil, err
	}
	row, err := rowOf(cfg, users, name)
	if err != nil {
		return nil, err
	}
	// A dialect that cannot be read is what inspect is for, and shows again in an item's findings.
	if err := site.Learn(ctx, []config.Mailbox{row}); err != nil && !errors.Is(err, mapi.ErrDialect) {
		return nil, err
	}
	store, err := site.Open(row)
	return &Store{cfg, row, store, say}, err
}

// rowOf gives a store's row in the mailbox list, or makes one up.
func rowOf(cfg *config.Config, users []string, name string) (config.Mailbox, error) {
	rows, err := cfg.Choose(users, []string{name})
	if err == nil {
		return rows[0], nil
	}
	unlisted := config.Mailbox{Source: name, Target: "unlisted@" + cmp.Or(cfg.Target.Domain, config.PlaceholderDomain)}
	if config.IsFile(name) {
		unlisted.File = name
		return unlisted, nil
	}
	if !cfg.NeedsServer(nil) {
		return config.Mailbox{}, err
	}
	if cfg.Source.Username == "" {
		return config.Mailbox{}, fmt.Errorf("%w; any other store needs source.username and source.password", err)
	}
	if strings.EqualFold(name, config.PublicStore) {
		unlisted.Source = config.PublicStore
	}
	return unlisted, nil
}

// withOwnRemedy replaces a remedy that would send the user to inspect once more.
func withOwnRemedy(err error) error {
	verdict := triage.Sort(err)
	if !strings.Contains(verdict.Remedy, "e4l2zimbra inspect") {
		return err
	}
	verdict.Remedy = "Check the store's name and the object's id. If they are right, add `--capture FILE` and report it with that file."
	return verdict
}

func (s *Store) waitingFor(what string) (done func()) {
	return triage.Mention(s.say, triage.LongWait, "waiting for "+what+"; a large folder takes many minutes")
}

func (s *Store) context(object string) *model.Context {
	zone := s.config.Source.Zone
	return &model.Context{
		Key: finding.NewKey(s.row.Store(), object), Owner: s.row.Target, Archive: pipeline.ArchiveOf(s.config, s.row),
		Zone: zone, Cut: sink.Today(zone),
		Directory: pipeline.Directory(s.config), ContactFields: pipeline.Overrides(s.config.Overrides.ContactFields),
	}
}

// writeRow prints a line, or the cells of a table's row, in which no text can
// carry a terminal escape.
func writeRow(w io.Writer, cells ...string) {
	for i, cell := range cells {
		cells[i] = human.Safe(cell)
	}
	fmt.Fprintln(w, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
}
