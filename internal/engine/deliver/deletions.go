package deliver

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/inventory"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapping/folders"
)

var (
	manyDeletions = finding.Rule{Code: "many-deletions", Severity: finding.Failed,
		Summary: "Exchange4Linux no longer lists a large part of the mailbox. That may be a fault of the server, so nothing was set aside as deleted.",
		Remedy:  "Look at the mailbox in Outlook. If its user did delete that much, run `e4l2zimbra migrate --mailbox STORE --accept-deletions`."}
	itemNotListed = finding.Rule{Code: "item-not-listed", Severity: finding.Failed,
		Summary: "No folder lists a migrated item, yet Exchange4Linux does not say that it is gone. It stays where it is, and new items may be missing with it.",
		Remedy:  "Run the same command again. If that repeats and Outlook no longer shows the item, add --trust-listings, or give the server's words for a missing object as source.dialect.not_found."}
	movedOutOfFilter = finding.Rule{Code: "moved-out-of-filter", Severity: finding.Changed,
		Summary: "Migrated items are now in folders that the filter leaves out. In Zimbra they stay where they were.",
		Remedy:  "To have them follow, widen filter.folders or narrow filter.exclude_folders."}
)

// deletionSearch finds out what has become of the records that no listing has shown.
type deletionSearch struct {
	*Mailbox
	listed inventory.Coverage
	// The homes in the folders that the filter leaves out, and in Deleted Items and Junk.
	leftOut, discarded map[string]bool

	// A pass stops if more than limit of the kept items are missing.
	kept, unlisted, missing, limit int

	deleted   []finding.Key
	failed    []report.Item
	movedOut  int
	postponed bool
}

// findDeleted gives the items that the source has deleted, and reports those of which it cannot tell.
func (m *Mailbox) findDeleted(ctx context.Context, listed inventory.Coverage) ([]finding.Key, error) {
	if !slices.ContainsFunc(m.recorded, func(key finding.Key) bool { return !m.job.Inventory.Listed(key) }) {
		return nil, nil
	}
	s := &deletionSearch{Mailbox: m, listed: listed}
	s.discarded = m.homesIn(func(folder *folders.Folder) bool { return folder.Discarded && !m.folders.isNewlyDiscarded(folder) })
	s.leftOut = m.homesIn(func(folder *folders.Folder) bool {
		return folder.Excluded && !m.folders.isNewlyDiscarded(folder)
	})
	if err := s.setLimit(); err != nil {
		return nil, err
	}
	err := m.zimbra.EachPage(ctx, m.records, s.asksAbout, func(page []account.Entry, states account.States) error {
		return s.ask(ctx, page, states)
	})
	if err == nil && listed > inventory.Partial && !m.target.options.TrustListings {
		err = s.failUnexplainedFolders(ctx)
	}
	if err != nil {
		return nil, err
	}
	s.report()
	return s.deleted, s.markDisplaced()
}

// markDisplaced notes the existing mail that its source folder no longer lists.
// It is never retired, so a share of the folder would go on showing it.
func (s *deletionSearch) markDisplaced() error {
	if s.listed <= inventory.Partial {
		return nil
	}
	var changes []checkpoint.Change
	for entry, err := range s.records.Items.All() {
		if err != nil {
			return err
		}
		if item := entry.Record; item.Existing && !item.Displaced && !s.leftOut[item.Home] && !s.job.Inventory.Listed(entry.Key) {
			item.Displaced = true
			changes = append(changes, s.records.Items.Put(entry.Key, item))
		}
	}
	return s.records.Commit(changes...)
}

// isUnlisted holds for an item that this pass should have seen.
func (s *deletionSearch) isUnlisted(entry account.Entry) bool {
	// A rebuilt record that no listing has ever shown may belong to another store.
	item := entry.Record
	return !item.Retired && !item.Existing && item.Object != "" && !s.leftOut[item.Home] && !s.job.Inventory.Listed(entry.Key)
}

// isKept holds for an item that its user had not thrown away. Emptying Deleted Items alarms nobody.
func (s *deletionSearch) isKept(item *checkpoint.Item) bool {
	return item.Kind.IsItem() && !item.Retired && !item.Existing && !s.leftOut[item.Home] && !s.discarded[item.Home]
}

// setLimit allows a quarter of a mailbox, and a few more for the sake of small
// ones. A store that lists nothing at all is allowed nothing.
func (s *deletionSearch) setLimit() error {
	const few = 4
	for entry, err := range s.records.Items.All() {
		if err != nil {
			return err
		}
		if s.isKept(entry.Record) {
			s.kept++
			if s.isUnlisted(entry) {
				s.unlisted++
			}
		}
	}
	switch {
	case s.target.options.AcceptDeletions:
		s.limit = s.kept
	case s.sawRows:
		s.limit = s.kept/4 + few
	}
	return nil
}

// asksAbout leaves out an item that may be there under a new id, in a row that was not read.
func (s *deletionSearch) asksAbout(entry account.Entry) bool {
	if !s.isUnlisted(entry) {
		return false
	}
	mayBeUnread := s.listed <= inventory.Partial || s.job.Inventory.MayBeUnread(entry.Record.Kind, dateOf(entry.Record))
	s.postponed = s.postponed || mayBeUnread
	return !mayBeUnread
}

// ask has the source account for the items that their user still has in Zimbra.
func (s *deletionSearch) ask(ctx context.Context, page []account.Entry, states account.States) error {
	page = slices.DeleteFunc(page, func(entry account.Entry) bool {
		stored, exists := states[entry.Record.Copies[0].ID]
		return !exists || s.folders.isTrashed(stored.Folder, 0)
	})
	fates, faults := make([]inventory.Fate, len(page)), make([]error, len(page))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(laneCount)
	for i, entry := range page {
		group.Go(func() error {
			fates[i], faults[i] = s.job.Inventory.FateOf(ctx, entry.Record.Object, s.plan)
			if faults[i] != nil && triage.Sort(faults[i]).Class > triage.ItemFails {
				return faults[i]
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, entry := range page {
		if s.sort(entry, fates[i], faults[i]) && s.isKept(entry.Record) && states.IsUntouched(entry.Record) {
			s.missing++
		}
	}
	if s.missing > s.limit {
		return triage.Fatal(triage.MailboxStops, manyDeletions.With("%s of %s", human.Count(s.unlisted), human.Plural(s.kept, "migrated item")))
	}
	return nil
}

// sort files an item by its fate, and reports whether it is missing at the source.
func (s *deletionSearch) sort(entry account.Entry, fate inventory.Fate, fault error) (missing bool) {
	switch item := entry.Record; {
	case fault != nil:
		s.failed = append(s.failed, lineOfRecord(item, report.Failed, itemNotListed.With("%v", fault)))
	case fate == inventory.Overlooked:
		s.failed = append(s.failed, lineOfRecord(item, report.Failed, itemNotListed.With("the source still has it")))
	case fate == inventory.LeftOut:
		s.movedOut++
		return false
	case fate == inventory.Gone && s.listed == inventory.Selected:
		s.postponed = true // a move to any other folder may have given it a new id
		return !s.sawRows
	default:
		s.deleted = append(s.deleted, entry.Key)
	}
	return true
}

func (s *deletionSearch) report() {
	for _, line := range s.failed {
		s.job.Report.Item(line)
	}
	if s.movedOut > 0 {
		s.job.Report.Note("", movedOutOfFilter.With("%s", human.Plural(s.movedOut, "item")))
	}
	if s.postponed {
		s.job.Report.Note("", deletionsNotFollowed.With(""))
	}
}
