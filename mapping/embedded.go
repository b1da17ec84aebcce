package mapping

import (
	"cmp"
	"io"
	"slices"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/calendar"
	"e4l2zimbra/mapping/model"
)

// importable gives an embedded contact, list, appointment or task as a vCard
// or as iCalendar. The item's files stay out, since the message that it becomes has them.
func importable(item *mapi.Item, ctx *model.Context, found *finding.List) (extension string, write func(io.Writer) error, err error) {
	bare := *item
	bare.Attachments = slices.DeleteFunc(slices.Clone(item.Attachments), func(a mapi.Attachment) bool {
		return !a.Props.Bool(pid.AttachmentContactPhoto) && !calendar.IsException(a)
	})
	// Each level of nesting would otherwise be mapped twice as often as the last.
	inner := *ctx
	inner.Importable = nil
	mapped := Item{Kind: KindOf(item.Props.Text(pid.MessageClass))}
	if err := mapped.fillCardOrEntry(&bare, &inner); err != nil {
		return "", nil, err
	}
	for _, change := range mapped.Findings {
		// An Info tells how Zimbra shows such an item, and this one stays a file.
		if change.Severity != finding.Info {
			found.Merge(change)
		}
	}
	switch entry := mapped.Entry; {
	case mapped.Card != nil:
		return ".vcf", mapped.Card.WriteVCard, nil
	case entry != nil:
		return ".ics", func(w io.Writer) error {
			return entry.WriteICS(w, cmp.Or(entry.SharedUID, entry.OwnUID), func(i int) string { return entry.Files()[i].Name })
		}, nil
	}
	return "", nil, nil
}
