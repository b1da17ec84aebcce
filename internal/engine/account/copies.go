package account

import (
	"context"
	"maps"
	"slices"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/mapping/names"
	"e4l2zimbra/zimbraclient"
)

// Entry is an item's record with its key.
type Entry = checkpoint.Entry[finding.Key, checkpoint.Item]

// States has the present state of recorded copies, leaving out those that are gone.
type States map[zimbraclient.ID]zimbraclient.Stored

// StatesOf reads the states of the items' copies.
func (a *Account) StatesOf(ctx context.Context, items ...*checkpoint.Item) (States, error) {
	byView := map[zimbraclient.View][]zimbraclient.ID{}
	for _, item := range items {
		view := ViewOf(item.Kind)
		byView[view] = append(byView[view], item.IDs()...)
	}
	states := States{}
	for view, ids := range byView {
		found, err := a.States(ctx, view, ids)
		if err != nil {
			return nil, err
		}
		maps.Copy(states, found)
	}
	return states, nil
}

// EachPage passes the records that match to visit, a few hundred at a time and
// with the states of their copies.
func (a *Account) EachPage(ctx context.Context, records *checkpoint.Mailbox, match func(Entry) bool, visit func([]Entry, States) error) error {
	var page []Entry
	flush := func() error {
		items := make([]*checkpoint.Item, len(page))
		for i, entry := range page {
			items[i] = entry.Record
		}
		states, err := a.StatesOf(ctx, items...)
		if err != nil {
			return err
		}
		return visit(page, states)
	}
	for entry, err := range records.Items.All() {
		if err != nil {
			return err
		}
		if match(entry) {
			page = append(page, entry)
		}
		if len(page) == idsAQuery {
			if err := flush(); err != nil {
				return err
			}
			page = nil
		}
	}
	return flush()
}

// Main gives the state of an item's first copy, and whether that still exists.
func (s States) Main(item *checkpoint.Item) (zimbraclient.Stored, bool) {
	stored, exists := s[item.Copies[0].ID]
	return stored, exists
}

// Present gives those of an item's copies that still exist.
func (s States) Present(item *checkpoint.Item) (copies []zimbraclient.Stored) {
	for _, held := range item.Copies {
		if stored, exists := s[held.ID]; exists {
			copies = append(copies, stored)
		}
	}
	return copies
}

// IsEdited reports whether the content of a copy is newer than its record.
func (s States) IsEdited(item *checkpoint.Item) bool {
	return slices.ContainsFunc(item.Copies, func(held checkpoint.Copy) bool { return s[held.ID].Rev > held.Rev })
}

// IsUntouched reports whether all that is left of an item in Zimbra is provably
// as it was delivered.
func (s States) IsUntouched(item *checkpoint.Item) bool {
	for _, stored := range s.Present(item) {
		if !slices.ContainsFunc(item.Placements(), func(placement checkpoint.Placement) bool { return IsPlacedAs(stored, placement) }) {
			return false
		}
	}
	return !item.Unproven && !s.IsEdited(item)
}

// IsPlacedAs reports whether the user has neither moved, tagged, flagged nor
// answered a copy. Reading it does not count.
func IsPlacedAs(stored zimbraclient.Stored, placement checkpoint.Placement) bool {
	const compared = zimbraclient.FlagFlagged + zimbraclient.FlagReplied + zimbraclient.FlagForwarded
	if compared.Only(stored.Flags) != compared.Only(placement.Flags) {
		return false
	}
	return stored.Folder == placement.Folder && SameTags(stored.Tags, placement.Tags)
}

// HasTag compares names as Zimbra does.
func HasTag(tags []string, tag string) bool {
	folded := names.Fold(tag)
	return slices.ContainsFunc(tags, func(other string) bool { return names.Fold(other) == folded })
}

// SameTags reports whether two items have the same tags, in any order.
func SameTags(a, b []string) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(tag string) bool { return !HasTag(b, tag) })
}

// ReadContacts gives those of the contacts that still exist.
func (a *Account) ReadContacts(ctx context.Context, ids ...zimbraclient.ID) ([]zimbraclient.Result, error) {
	requests := make([]zimbraclient.Request, len(ids))
	for i, id := range ids {
		requests[i] = zimbraclient.GetContact{ID: id}
	}
	return a.ReadExisting(ctx, requests...)
}

// ReadExisting is RunAll for requests that read items. It leaves out the items that are gone.
func (a *Account) ReadExisting(ctx context.Context, requests ...zimbraclient.Request) ([]zimbraclient.Result, error) {
	results, err := a.Run(ctx, requests...)
	results = slices.DeleteFunc(results, func(result zimbraclient.Result) bool { return IsGone(result.Err) })
	for _, result := range results {
		if result.Err != nil {
			return nil, result.Err
		}
	}
	return results, err
}
