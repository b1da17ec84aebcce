package account

import (
	"context"
	"maps"
	"slices"
	"strings"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/source"
	"e4l2zimbra/internal/engine/triage"
)

var (
	// RowChanged is the rule under which a source is kept from arriving in a second place.
	RowChanged = finding.Rule{Code: "row-changed", Severity: finding.Failed,
		Summary: "This source has been migrated to another place than its row names now, so nothing was changed.",
		Remedy: "Put the row's target and `into` back. Or, to move the source, run `e4l2zimbra undo --mailbox SOURCE` " +
			"with the state folder of that migration, and migrate it again."}
	listedTwice = finding.Rule{Code: "file-listed-twice", Severity: finding.Changed,
		Summary: "Another row has brought this file, or an older copy of it, into the same account. What both hold is there twice.",
		Remedy:  "Unless that is meant, run `e4l2zimbra undo --mailbox SOURCE` for one of the two, and take its row off the list."}
	keptElsewhere = finding.Rule{Code: "kept-in-earlier-place", Severity: finding.Changed,
		Summary: "This source had another `into` before. What undo has kept there may be in the account twice now.",
		Remedy:  "The undo.json of that undo lists those items. Their user deletes the copies that are not wanted."}
)

// Row is a row of the list, with what tells whether its source is the one that was begun there.
type Row struct {
	config.Mailbox
	// Opened is nil unless the source is a file.
	Opened source.Replaceable
	List   []config.Mailbox
	// Checkpoint may be nil.
	Checkpoint *checkpoint.File
}

func placeOf(row config.Mailbox) string {
	if !row.IsArchive() {
		return row.Target
	}
	return strings.Join(row.Into, "/") + " in " + row.Target
}

func (r Row) continues(identity string) bool {
	return r.Opened != nil && identity != "" && r.Opened.Continues(identity) == nil
}

func (r Row) isListed(store string) bool {
	return slices.ContainsFunc(r.List, func(row config.Mailbox) bool { return strings.EqualFold(row.Store(), store) })
}

// recorded gives nil for a store that is not begun, or that undo has released.
func (r Row) recorded() (*checkpoint.Account, error) {
	if r.Checkpoint == nil {
		return nil, nil
	}
	recorded, err := r.Checkpoint.Mailbox(r.Store()).Account()
	if recorded == nil || recorded.IsReleased() {
		return nil, err
	}
	return recorded, nil
}

// Earlier gives the row as it was when its source was begun, if that was in another
// place. A server's store that has only another target is left to CheckSameAccount.
func (r Row) Earlier() (_ config.Mailbox, changed bool, _ error) {
	own, err := r.recorded()
	switch {
	case err != nil || r.Checkpoint == nil:
	case r.File == "" && own != nil:
		return RecordedRow(r.Mailbox, own), stamp.OfArchive(own.Into) != stamp.OfArchive(r.Into), nil
	case r.File != "" && (own == nil || !r.continues(own.File.Identity)):
		return r.earlierOfFile()
	}
	return r.Mailbox, false, err
}

func (r Row) earlierOfFile() (_ config.Mailbox, changed bool, _ error) {
	accounts, err := r.Checkpoint.Accounts()
	for _, store := range slices.Sorted(maps.Keys(accounts)) {
		if recorded := accounts[store]; !recorded.IsReleased() && r.wasBegunAs(store, recorded.File) {
			earlier := RecordedRow(r.Mailbox, recorded)
			earlier.Source = recorded.File.Source
			return earlier, true, nil
		}
	}
	return r.Mailbox, false, err
}

// wasBegunAs knows a file under its recorded name even in an older copy. One with another name
// may be listed twice, or, in another account, be another person's copy of the same template.
func (r Row) wasBegunAs(store string, file checkpoint.SourceFile) bool {
	if r.Opened == nil || strings.EqualFold(store, r.Store()) {
		return false
	}
	if strings.EqualFold(file.Source, r.Source) {
		return r.Opened.MayBeCopy(file.Identity) && !r.Checkpoint.HasSentNothing(store)
	}
	return strings.EqualFold(file.Target, r.Target) && !r.isListed(store) && r.isCopyOf(store, file.Identity)
}

// isCopyOf leaves out a file that is known to have been empty: every copy of a template continues that.
func (r Row) isCopyOf(store, identity string) bool {
	return r.continues(identity) && (r.Checkpoint == nil || !r.Checkpoint.HasSentNothing(store))
}

// Admit stops a row whose source is not the one that was begun in its place, or was begun in
// another. It gives the claim as it holds for this source, and what the report should say.
func (a *Account) Admit(ctx context.Context, row Row, claim Claim) (Claim, finding.List, error) {
	earlier, changed, err := row.Earlier()
	if err != nil {
		return claim, nil, err
	}
	if changed {
		return claim, nil, rowChanged(earlier, placeOf(earlier))
	}
	own, err := row.recorded()
	if err != nil {
		return claim, nil, err
	}
	var notes finding.List
	for _, other := range a.otherClaims {
		isCopy, isSameStore := row.isCopyOf(other.Store, other.Identity), strings.EqualFold(other.Store, row.Store())
		switch {
		case !isCopy && !isSameStore:
		case other.Undone:
			notes.Add(keptElsewhere, "")
		case isCopy && row.isListed(other.Store):
			notes.Add(listedTwice, "%s", other.Store)
		case isCopy && own == nil && claim.Identity == "", isSameStore:
			return claim, nil, rowChanged(row.Mailbox, row.Target+" with another `into`, as "+other.Store)
		}
	}
	if row.Opened == nil {
		claim.Salt = "" // it was an earlier file's
		return claim, notes, nil
	}
	claim, err = row.admitFile(ctx, own, claim)
	return claim, notes, err
}

func rowChanged(row config.Mailbox, earlierPlace string) error {
	return triage.Fatal(triage.MailboxStops, RowChanged.With("%s went to %s", row.Source, earlierPlace))
}

func (r Row) admitFile(ctx context.Context, own *checkpoint.Account, claim Claim) (Claim, error) {
	if own != nil && own.File.Identity != "" {
		if err := r.Opened.Continues(own.File.Identity); err != nil {
			return claim, err
		}
	}
	switch {
	case claim.Undone && !r.continues(claim.Identity):
		identity, err := r.Opened.Identity(ctx)
		claim.Replaced, claim.Salt = true, stamp.OfAccount(identity)
		return claim, err
	case claim.Identity != "" && !claim.IsOfAnother(r.Store()):
		return claim, r.Opened.Continues(claim.Identity)
	}
	return claim, nil
}

// RecordedRow gives a row with the place that its source went to.
func RecordedRow(row config.Mailbox, recorded *checkpoint.Account) config.Mailbox {
	target := recorded.Address
	if row.File != "" {
		target = recorded.File.Target
	}
	if !strings.EqualFold(target, row.Target) {
		row.Target, row.TargetPassword = target, ""
	}
	row.Into = recorded.Into
	return row
}

// ByAccount groups what stands for rows by their targets, the row without `into` first.
// One account's rows are worked on in turn, since Zimbra writes to it under one lock.
func ByAccount[T any](all []T, rowOf func(T) config.Mailbox) (groups [][]T) {
	places := map[string]int{}
	for _, each := range all {
		row := rowOf(each)
		i, known := places[row.Target]
		if !known {
			i = len(groups)
			places[row.Target] = i
			groups = append(groups, nil)
		}
		at := 0
		if row.IsArchive() {
			at = len(groups[i])
		}
		groups[i] = slices.Insert(groups[i], at, each)
	}
	return groups
}
