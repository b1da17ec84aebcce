package inventory

import (
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping"
)

// sighting is what a row says of an item. The kind is empty, or the date zero, where it does not tell.
type sighting struct {
	kind      finding.Kind
	delivered int64
}

// classless stands for any row without a class. Only mail is dated by its row.
type classless struct{}

func sightingOf(kind finding.Kind, date time.Time) sighting {
	if date.IsZero() || kind != finding.Mail && kind != "" {
		return sighting{kind: kind}
	}
	return sighting{kind, date.Unix()}
}

// KindOf gives the kind of a row's item, or none where the row has no class.
func KindOf(row mapi.Row) finding.Kind {
	if row.Class == "" {
		return ""
	}
	return mapping.KindOf(row.Class)
}

// AddUnread records a listed item that could not be read. It may be a migrated
// item to which a move has given a new id.
func (in *Inventory) AddUnread(row mapi.Row) {
	in.unread.Store(sightingOf(KindOf(row), row.Delivered), nil)
	if row.Class == "" {
		in.unread.Store(classless{}, nil)
	}
}

// FiltersOut reports whether the run leaves items of this kind and date behind. The kind may be unknown.
func (in *Inventory) FiltersOut(kind finding.Kind, date time.Time) bool {
	return kind != "" && !in.filter.Kind(kind, in.mailbox) || kind == finding.Mail && !in.filter.Date(date)
}

// MayBeUnread reports whether an item that the run has listed but not read,
// for a filter or a failure, could be one of this kind and date.
func (in *Inventory) MayBeUnread(kind finding.Kind, date time.Time) bool {
	if kind == finding.ContactFiles {
		return in.MayBeUnread(finding.Contact, date) || in.MayBeUnread(finding.DistList, date)
	}
	matches := []any{sightingOf(kind, date), sighting{kind: kind}, sightingOf("", date), sighting{}}
	if kind != finding.Mail {
		matches = append(matches, classless{})
	}
	for _, match := range matches {
		if _, seen := in.unread.Load(match); seen {
			return true
		}
	}
	return in.FiltersOut(kind, date)
}
