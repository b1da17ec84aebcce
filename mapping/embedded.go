package mapping

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/model"
)

// withEmbeddedCards gives each embedded contact, list, appointment and task a
// further file, its vCard or iCalendar, which the user can import. It copies
// what it changes, so the source item stays as it is.
func withEmbeddedCards(item *mapi.Item, ctx *model.Context) *mapi.Item {
	result := item
	for i, attachment := range item.Attachments {
		if attachment.Embedded == nil {
			continue
		}
		inner := *ctx
		inner.Key = finding.NewKey(ctx.Key.String(), strconv.Itoa(i+1))
		embedded := withEmbeddedCards(attachment.Embedded, &inner)
		// A changed occurrence is embedded too, but is no item of its own.
		if attachment.Props.Time(pid.ExceptionStartTime).IsZero() {
			if file, ok := importableFile(attachment.Embedded, &inner); ok {
				embedded = withAttachments(embedded, file)
			}
		}
		if embedded != attachment.Embedded {
			if result == item {
				result = withAttachments(item)
			}
			result.Attachments[i].Embedded = embedded
		}
	}
	return result
}

func withAttachments(item *mapi.Item, more ...mapi.Attachment) *mapi.Item {
	changed := *item
	changed.Attachments = slices.Concat(item.Attachments, more)
	return &changed
}

// maxImportable bounds a vCard or iCalendar file, which is built in memory.
const maxImportable = 2 << 20

type importableBuffer struct{ data []byte }

func (b *importableBuffer) Write(data []byte) (int, error) {
	if len(b.data)+len(data) > maxImportable {
		return 0, bytes.ErrTooLarge
	}
	b.data = append(b.data, data...)
	return len(data), nil
}

// importableFile may fail without a finding: the message that the embedded item
// becomes has its body, its files and all its properties in any case.
func importableFile(item *mapi.Item, ctx *model.Context) (file mapi.Attachment, ok bool) {
	mapped := Item{Kind: KindOf(item.Props.Text(pid.MessageClass))}
	bare := *item
	bare.Attachments = slices.DeleteFunc(slices.Clone(item.Attachments), func(a mapi.Attachment) bool {
		data, _ := a.Props.Blob(pid.AttachData)
		isSmallPhoto := a.Props.Bool(pid.AttachmentContactPhoto) && data.Size() <= maxImportable/2
		return !isSmallPhoto && a.Props.Time(pid.ExceptionStartTime).IsZero()
	})
	var out importableBuffer
	name, err := cmp.Or(item.Props.Text(pid.Subject), string(mapped.Kind)), mapped.fillCardOrEntry(&bare, ctx)
	switch {
	case err != nil:
	case mapped.Card != nil:
		name, ok = name+".vcf", mapped.Card.WriteVCard(&out) == nil
	case mapped.Entry != nil:
		files := mapped.Entry.Files()
		uid := cmp.Or(mapped.Entry.SharedUID, mapped.Entry.OwnUID)
		name, ok = name+".ics", mapped.Entry.WriteICS(&out, uid, func(i int) string { return files[i].Name }) == nil
	}
	return mapi.Attachment{Props: mapi.Props{
		pid.AttachMethod:          int64(mapi.AttachByValue),
		pid.AttachLongFilename:    name,
		pid.TextAttachmentCharset: "utf-8",
		pid.AttachData:            mapi.BlobOf(out.data),
	}}, ok
}
