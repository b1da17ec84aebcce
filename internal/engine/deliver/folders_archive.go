package deliver

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/placement"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapping/folders"
)

// guardArchives lets no new archive take a folder that has been migrated.
func (s *Sink) guardArchives(ctx context.Context, job *sink.Job, zimbra *account.Account, claim account.Claim, others map[string]*checkpoint.Account) error {
	begun := !claim.Cut.IsZero() && !claim.Undone
	if job.IsArchive() {
		if begun || !zimbra.IsShared() {
			return nil
		}
		return s.refuseTakenFolder(ctx, job, zimbra, others)
	}
	recorded, err := s.file.Mailbox(job.Store()).Account()
	if err != nil || recorded != nil || !begun {
		return err
	}
	return s.refuseNewArchives(ctx, job, zimbra)
}

// refuseTakenFolder stops a new archive whose folder holds another store's, since
// one of the two would have to give way or to merge with the other.
func (s *Sink) refuseTakenFolder(ctx context.Context, job *sink.Job, zimbra *account.Account, others map[string]*checkpoint.Account) error {
	tree, err := zimbra.Tree(ctx)
	if err != nil {
		return err
	}
	for _, store := range slices.Sorted(maps.Keys(others)) {
		records, err := s.file.Mailbox(store).Folders.Load()
		if err != nil {
			return err
		}
		if placement.AnyWithin(tree, records, job.Into) {
			return triage.Fatal(triage.MailboxStops, intoTaken.With("%s belongs to %s", folders.Path(job.Into), cmp.Or(others[store].File.Source, store)))
		}
	}
	if len(others) < len(zimbra.OtherStores()) {
		return refuseDoubtfulFolder(tree, job.Mailbox)
	}
	return nil
}

// refuseNewArchives stops an account's own store that has lost its records, if it
// would leave a folder that may be its own to an archive that has not begun.
func (s *Sink) refuseNewArchives(ctx context.Context, job *sink.Job, zimbra *account.Account) error {
	for _, row := range s.config.Mailboxes {
		if row.Target != job.Target || !row.IsArchive() || slices.Contains(zimbra.OtherStores(), strings.ToLower(row.Store())) {
			continue
		}
		tree, err := zimbra.Tree(ctx)
		if err := cmp.Or(err, refuseDoubtfulFolder(tree, row)); err != nil {
			return err
		}
	}
	return nil
}

func refuseDoubtfulFolder(tree account.Tree, archive config.Mailbox) error {
	if !placement.Exists(tree, archive.Into) {
		return nil
	}
	return triage.Fatal(triage.MailboxStops, intoTaken.With("%s, named in row %d, exists, and the checkpoint no longer says whose it is", folders.Path(archive.Into), archive.Row))
}
