package migrate

import (
	"sync"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping"
)

// unreadRows remembers what the rows say of items that could not be read. Any of
// them may be a migrated item to which a move has given a new id (A12).
type unreadRows struct{ seen sync.Map }

// sighting has an empty kind or a zero date where the row does not tell.
type sighting struct {
	kind      finding.Kind
	delivered int64
}

func sightingOf(kind finding.Kind, date time.Time) sighting {
	if date.IsZero() || kind != finding.Mail && kind != "" {
		return sighting{kind: kind}
	}
	return sighting{kind, date.Unix()}
}

// kindOf gives none where the row has no class.
func kindOf(row mapi.Row) finding.Kind {
	if row.Class == "" {
		return ""
	}
	return mapping.KindOf(row.Class)
}

func (u *unreadRows) add(row mapi.Row) {
	u.seen.Store(sightingOf(kindOf(row), row.Delivered), nil)
	if row.Class == "" {
		u.seen.Store(classless{}, nil)
	}
}

// classless stands for any row without a class. Only mail is dated by its row.
type classless struct{}

func (r *mailboxRun) mayBeUnread(kind finding.Kind, date time.Time) bool {
	if kind == finding.ContactFiles {
		return r.mayBeUnread(finding.Contact, date) || r.mayBeUnread(finding.DistList, date)
	}
	matches := []any{sightingOf(kind, date), sighting{kind: kind}, sightingOf("", date), sighting{}}
	if kind != finding.Mail {
		matches = append(matches, classless{})
	}
	for _, match := range matches {
		if _, seen := r.unread.seen.Load(match); seen {
			return true
		}
	}
	return r.ruleAgainst(0, kind, date) != nil
}
