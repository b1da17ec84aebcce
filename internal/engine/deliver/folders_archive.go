package deliver

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/placement"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapping/folders"
)

// refuseTakenFolder stops a new archive whose folder holds another store's, since
// one of the two would have to give way or to merge with the other.
func (s *Sink) refuseTakenFolder(ctx context.Context, job *sink.Job, zimbra *account.Account, others map[string]*checkpoint.Account) error {
	if !job.IsArchive() || len(others) == 0 {
		return nil
	}
	own, err := s.file.Mailbox(job.Store()).Account()
	if err != nil || own != nil && !own.IsReleased() {
		return err
	}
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
	return nil
}
