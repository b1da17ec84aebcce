package sink

import (
	"cmp"
	"slices"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/stream"
	"e4l2zimbra/zimbraclient"
)

// Ref is an item as its folder's listing shows it.
type Ref struct {
	Key    finding.Key
	Folder *folders.Folder
	Row    mapi.Row
	// FilesOf is set for the message that holds a contact's files, and is that contact's id.
	FilesOf string
}

// Object gives the id under which the source has the item.
func (r Ref) Object() string { return cmp.Or(r.FilesOf, r.Row.ID) }

// ReportItem starts the report's line for an item that has not been fetched.
func (r Ref) ReportItem(outcome report.Outcome, findings ...finding.Finding) report.Item {
	return report.Item{
		Folder: r.Folder.Source.ID, Object: r.Row.ID, Kind: model.KindOf(r.Row.Class), Date: r.Row.Delivered,
		Subject: r.Row.Subject, Bytes: r.Row.Size, Outcome: outcome, Findings: findings, FilesOf: r.FilesOf,
	}
}

// MappedItem is a fetched and mapped item.
type MappedItem struct {
	Ref
	*mapping.Item
	Source  *mapi.Item
	Context *model.Context
	// Home is the folder that the item belongs in.
	Home *folders.Folder
	// Release gives back the spool and the budget. Content is unreadable after it.
	Release func()

	parts []zimbraclient.CalendarItem
}

// ReportItem starts the report's line for the item, with the mapping's findings first.
func (m *MappedItem) ReportItem(outcome report.Outcome, findings ...finding.Finding) report.Item {
	return report.Item{
		Folder: m.Folder.Source.ID, Object: m.Row.ID, Kind: m.Kind, Date: m.Date, Subject: m.Subject,
		Bytes: m.Source.Size(), Outcome: outcome, Findings: slices.Concat(m.Findings, findings),
		Fates: mapping.Fates(m.Source, m.Kind, m.Context), FilesOf: m.FilesOf,
	}
}

// NoLinks renders a list whose members have no copies to point at.
func NoLinks(string) (zimbraclient.ID, bool) { return 0, false }

// Parts gives a calendar item under its own UID, with no stamp.
func (m *MappedItem) Parts() []zimbraclient.CalendarItem {
	if m.parts == nil {
		m.parts = m.Entry.Parts(m.Entry.OwnUID, "")
	}
	return m.parts
}

// Documents gives the MIME messages or a contact's files that Zimbra would get.
func (m *MappedItem) Documents() (documents []stream.Content) {
	switch {
	case m.Message != nil:
		documents = append(documents, m.Message.MIME)
	case m.Card != nil:
		for _, file := range m.Card.Zimbra(NoLinks).Files {
			documents = append(documents, file.Content)
		}
	default:
		for _, part := range m.Parts() {
			documents = append(documents, part.Default.MIME)
			for _, exception := range part.Exceptions {
				documents = append(documents, exception.MIME)
			}
		}
	}
	return documents
}
