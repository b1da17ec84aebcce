package deliver

import (
	"context"
	"maps"
	"slices"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/zimbraclient"
)

var folderUnexplained = finding.Rule{Code: "folder-unexplained", Severity: finding.Failed,
	Summary: "A Zimbra folder holds migrated items, but Exchange4Linux lists neither them nor such a folder, and their ids were lost with the checkpoint. New items in it have not moved.",
	Remedy:  "Run the same command again. If that repeats and Outlook no longer shows the folder, delete it in Zimbra, or add --trust-listings."}

// failUnexplainedFolders is for rebuilt records, which have no id to ask the source about.
func (s *deletionSearch) failUnexplainedFolders(ctx context.Context) error {
	isUnknown := func(entry account.Entry) bool {
		return entry.Record.Object == "" && !entry.Record.Existing && !s.job.Inventory.Listed(entry.Key)
	}
	suspects := map[zimbraclient.ID]bool{}
	err := s.zimbra.EachPage(ctx, s.records, isUnknown, func(page []account.Entry, states account.States) error {
		for _, entry := range page {
			if stored, exists := states[entry.Record.Copies[0].ID]; exists && stored.Folder == entry.Record.Folder {
				suspects[stored.Folder] = true
			}
		}
		return nil
	})
	if err != nil || len(suspects) == 0 {
		return err
	}
	for entry, err := range s.records.Items.All() {
		if err != nil {
			return err
		}
		if s.job.Inventory.Listed(entry.Key) {
			delete(suspects, entry.Record.Folder)
		}
	}
	s.folders.mu.Lock()
	defer s.folders.mu.Unlock()
	explained := s.folders.Explained(s.plan)
	for _, id := range slices.Sorted(maps.Keys(suspects)) {
		if !explained[id] {
			found := folderUnexplained.With("%s", s.folders.Tree.Path(id))
			s.failed = append(s.failed, report.Item{Outcome: report.Failed, Findings: finding.List{found}})
		}
	}
	return nil
}
