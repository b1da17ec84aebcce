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
	"e4l2zimbra/zimbraclient"
)

var (
	manyDeletions = finding.Rule{Code: "many-deletions", Severity: finding.Failed,
		Summary: "The source no longer lists a large part of the mailbox. That may be a fault of the source, so nothing was set aside as deleted.",
		Remedy:  "Look at the mailbox in Outlook. If its user did delete that much, run `e4l2zimbra migrate --mailbox STORE --accept-deletions`."}
	itemNotListed = finding.Rule{Code: "item-not-listed", Severity: finding.Failed,
		Summary: "No folder lists a migrated item, yet the source does not say that it is gone. It stays where it is, and new items may be missing with it.",
		Remedy:  "Run the same command again. If that repeats and Outlook no longer shows the item, add --trust-listings."}
	movedOutOfFilter = finding.Rule{Code: "moved-out-of-filter", Severity: finding.Changed,
		Summary: "Migrated items are now in folders that the filter leaves out. In Zimbra they stay where they were.",
		Remedy:  "To have them follow, widen filter.folders or narrow filter.exclude_folders."}
	folderUnexplained = finding.Rule{Code: "folder-unexplained", Severity: finding.Failed,
		Summary: "A Zimbra folder holds migrated items, but the source lists neither them nor such a folder, and their ids were lost with the checkpoint. New items in it have not moved.",
		Remedy:  "Run the same command again. If that repeats and Outlook no longer shows the folder, delete it in Zimbra, or add --trust-listings."}
)

// questionsAtOnce limits one mailbox's calls that ask the source about an unlisted item.
const questionsAtOnce = 4

// deletionSearch finds out what has become of the records that no listing has shown.
type deletionSearch struct {
	*laterPass
	coverage inventory.Coverage
	// The homes in the folders that the filter leaves out, and in Deleted Items and Junk.
	leftOut, discarded map[string]bool

	// toAsk has the items to ask the source about, and withoutID the rebuilt
	// records, which have no id to ask about.
	toAsk, withoutID []finding.Key
	// listedIn has one listed item for each Zimbra folder that holds any.
	listedIn map[zimbraclient.ID]finding.Key
	// displaced notes the existing mail that its source folder no longer lists.
	// It is never retired, so a share of the folder would go on showing it.
	displaced []checkpoint.Change
	// Of the items that their user had kept, some are not listed, and some of those are missing.
	kept, unlisted, missing int

	deleted   []finding.Key
	failed    []report.Item
	movedOut  int
	undecided bool
}

// findDeleted gives the items that the source has deleted, and reports those of which it cannot tell.
func (p *laterPass) findDeleted(ctx context.Context, coverage inventory.Coverage) ([]finding.Key, error) {
	if !slices.ContainsFunc(p.earlier.live, func(key finding.Key) bool { return !p.job.Inventory.Listed(key) }) {
		return nil, nil
	}
	s := &deletionSearch{
		laterPass: p, coverage: coverage, listedIn: map[zimbraclient.ID]finding.Key{},
		leftOut:   p.folders.homesIn(func(folder *folders.Folder) bool { return folder.Excluded }),
		discarded: p.folders.homesIn(func(folder *folders.Folder) bool { return folder.Discarded }),
	}
	for entry, err := range p.records.Items.All() {
		if err != nil {
			return nil, err
		}
		s.sortRecord(entry.Key, entry.Record)
	}
	for keys := range slices.Chunk(s.toAsk, adjustmentsAtOnce) {
		if err := s.askSource(ctx, keys); err != nil {
			return nil, err
		}
	}
	if coverage > inventory.Partial && !p.options.TrustListings {
		if err := s.failUnexplainedFolders(ctx); err != nil {
			return nil, err
		}
	}
	s.report()
	return s.deleted, p.records.Commit(s.displaced...)
}

func (s *deletionSearch) sortRecord(key finding.Key, item *checkpoint.Item) {
	if s.isKept(item) {
		s.kept++
	}
	switch {
	case s.job.Inventory.Listed(key):
		s.listedIn[item.Folder] = key
	case item.Existing:
		if s.coverage > inventory.Partial && !item.Displaced && !s.leftOut[item.Home] {
			item.Displaced = true
			s.displaced = append(s.displaced, s.records.Items.Put(key, item))
		}
	case !item.KnowsObject():
		// No listing has ever shown it, so it may belong to another store.
		s.withoutID = append(s.withoutID, key)
	case !item.Retired && !s.leftOut[item.Home]:
		if s.isKept(item) {
			s.unlisted++
		}
		// It may be there under a new id, in a row that was not read.
		if s.coverage <= inventory.Partial || s.job.Inventory.MayBeUnfetched(item.Kind, item.Time()) {
			s.undecided = true
		} else {
			s.toAsk = append(s.toAsk, key)
		}
	}
}

// isKept holds for an item that its user had not thrown away. Emptying Deleted Items alarms nobody.
func (s *deletionSearch) isKept(item *checkpoint.Item) bool {
	return item.Kind.IsItem() && !item.Retired && !item.Existing && !s.leftOut[item.Home] && !s.discarded[item.Home]
}

// mostMissing allows a quarter of a mailbox, and a few more for the sake of small
// ones. A store that lists nothing at all is allowed nothing.
func (s *deletionSearch) mostMissing() int {
	const few = 4
	switch {
	case s.options.AcceptDeletions:
		return s.kept
	case s.sawRows:
		return s.kept/4 + few
	}
	return 0
}

func (s *deletionSearch) readStates(ctx context.Context, keys []finding.Key) ([]*checkpoint.Item, account.States, error) {
	items, err := s.records.Items.GetAll(keys)
	if err != nil {
		return nil, nil, err
	}
	states, err := s.zimbra.StatesOf(ctx, items...)
	return items, states, err
}

// askSource has the source account for the items that their user still has in Zimbra.
func (s *deletionSearch) askSource(ctx context.Context, keys []finding.Key) error {
	items, states, err := s.readStates(ctx, keys)
	if err != nil {
		return err
	}
	var asked []int
	answers := make([]inventory.Whereabouts, len(items))
	faults := make([]error, len(items))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(questionsAtOnce)
	for i, item := range items {
		if stored, exists := states.Main(item); !exists || s.folders.isTrashed(stored.Folder, 0) {
			continue
		}
		asked = append(asked, i)
		group.Go(func() error {
			answers[i], faults[i] = s.job.Inventory.Locate(ctx, item.Object, s.folders.plan)
			if triage.Stops(faults[i]) {
				return faults[i]
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, i := range asked {
		missing := s.sortByWhereabouts(keys[i], items[i], answers[i], faults[i])
		if missing && s.isKept(items[i]) && states.IsUntouched(items[i]) {
			s.missing++
		}
	}
	if s.missing > s.mostMissing() {
		return triage.Fatal(triage.MailboxStops, manyDeletions.With("%s of %s", human.Count(s.unlisted), human.Plural(s.kept, "migrated item")))
	}
	return nil
}

// sortByWhereabouts reports whether the item is missing at the source.
func (s *deletionSearch) sortByWhereabouts(key finding.Key, item *checkpoint.Item, where inventory.Whereabouts, fault error) (missing bool) {
	switch {
	case fault != nil:
		s.failed = append(s.failed, lineOfRecord(item, report.Failed, itemNotListed.With("%v", fault)))
	case where == inventory.Overlooked:
		s.failed = append(s.failed, lineOfRecord(item, report.Failed, itemNotListed.With("the source still has it")))
	case where == inventory.LeftOut:
		s.movedOut++
		return false
	case where == inventory.Gone && s.coverage == inventory.NamedFolders:
		s.undecided = true // a move to any other folder may have given it a new id
		return !s.sawRows
	default:
		s.deleted = append(s.deleted, key)
	}
	return true
}

// failUnexplainedFolders reports the folders in which only items without an id lie.
func (s *deletionSearch) failUnexplainedFolders(ctx context.Context) error {
	suspects := map[zimbraclient.ID]bool{}
	for keys := range slices.Chunk(s.withoutID, adjustmentsAtOnce) {
		items, states, err := s.readStates(ctx, keys)
		if err != nil {
			return err
		}
		for _, item := range items {
			if stored, exists := states.Main(item); exists && stored.Folder == item.Folder {
				suspects[stored.Folder] = true
			}
		}
	}
	for _, path := range s.folders.unexplainedAmong(suspects, s.listedIn) {
		s.failed = append(s.failed, report.Item{Outcome: report.Failed, Findings: finding.List{folderUnexplained.With("%s", path)}})
	}
	return nil
}

func (s *deletionSearch) report() {
	for _, line := range s.failed {
		s.job.Report.Item(line)
	}
	if s.movedOut > 0 {
		s.job.Report.Note("", movedOutOfFilter.With("%s", human.Plural(s.movedOut, "item")))
	}
	if s.undecided {
		s.job.Report.Note("", deletionsNotFollowed.With(""))
	}
}
