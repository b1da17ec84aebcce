package inventory

import (
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/model"
)

// rowTraits is what a row says of an item. The kind is empty, or the date zero, where it does not tell.
type rowTraits struct {
	kind      finding.Kind
	delivered int64
}

func traitsOf(kind finding.Kind, date time.Time) rowTraits {
	if date.IsZero() || kind != finding.Mail && kind != "" {
		return rowTraits{kind: kind}
	}
	return rowTraits{kind, date.Unix()}
}

// KindOf gives the kind of a row's item, or none where the row has no class.
func KindOf(row mapi.Row) finding.Kind {
	if row.Class == "" {
		return ""
	}
	return model.KindOf(row.Class)
}

// AddUnfetched records a listed item that could not be read. It may be a migrated
// item to which a move has given a new id.
func (in *Inventory) AddUnfetched(row mapi.Row) {
	in.unfetched.Store(traitsOf(KindOf(row), row.Delivered), nil)
	if row.Class == "" {
		in.unfetchedOfAnyKind.Store(true)
	}
}

// FiltersOut reports whether the run leaves items of this kind and date behind. The kind may be unknown.
func (in *Inventory) FiltersOut(kind finding.Kind, date time.Time) bool {
	return kind != "" && !in.filter.Kind(kind, in.mailbox) || kind == finding.Mail && !in.filter.Date(date)
}

// MayBeUnfetched reports whether an item that the run has listed but not read,
// for a filter or a failure, could be one of this kind and date.
func (in *Inventory) MayBeUnfetched(kind finding.Kind, date time.Time) bool {
	if kind == finding.ContactFiles {
		return in.MayBeUnfetched(finding.Contact, date) || in.MayBeUnfetched(finding.DistList, date)
	}
	// Only mail is dated by its row, so a date rules out no other kind.
	if kind != finding.Mail && in.unfetchedOfAnyKind.Load() {
		return true
	}
	for _, match := range []rowTraits{traitsOf(kind, date), {kind: kind}, traitsOf("", date), {}} {
		if _, seen := in.unfetched.Load(match); seen {
			return true
		}
	}
	return in.FiltersOut(kind, date)
}
