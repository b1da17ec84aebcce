// Package mapping turns an Outlook item into what Zimbra stores (Map), and says
// what becomes of each of its properties (Fates). It uses no network and no clock.
// An item must give the same bytes in every release, or a later pass sends it again.
//
// Each kind has a package, with its mapping tables in fields.go and its findings in findings.go:
//
//   - mail: mail, sticky notes, journal entries and unknown classes, and the files of every kind
//   - contact: contacts and distribution lists
//   - calendar: appointments and tasks
//
// They share model, address, body and rawheader, and write with
// mimewrite and contentline. Packages folders, names and shares map what holds the items.
//
// docs/internals/architecture.md says how to add a contact field or a finding.
// After a change to a table, "go test ./mapping -update" rewrites the tables in docs/.
package mapping

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/calendar"
	"e4l2zimbra/mapping/contact"
	"e4l2zimbra/mapping/mail"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/zimbraclient"
)

// Item is a mapped item. It has exactly one of Message, Card and Entry.
type Item struct {
	Kind finding.Kind
	// Date is when a message came, an appointment starts or a task is due, or
	// else when the item was made.
	Date     time.Time
	Subject  string
	Private  bool
	Findings finding.List // with those of the source item

	Message *zimbraclient.Message
	Card    *contact.Card
	Entry   *calendar.Entry
}

// Map maps an item of any kind. An error is a Failed finding.Finding.
func Map(item *mapi.Item, ctx *model.Context) (mapped *Item, err error) {
	// One item that nobody foresaw must not end the run for all the others.
	defer func() {
		if cause := recover(); cause != nil {
			mapped, err = nil, Unmappable.With("internal error: %v", cause)
		}
	}()
	mapped = &Item{
		Kind:     model.KindOf(item.Props.Text(pid.MessageClass)),
		Subject:  item.Props.Text(pid.Subject),
		Private:  model.Private(item.Props),
		Findings: slices.Clone(item.Findings),
	}
	complete := *ctx
	complete.Importable = importable
	if err := mapped.fill(item, &complete); err != nil {
		if failure, ok := errors.AsType[finding.Finding](err); ok && failure.Severity == finding.Failed {
			return nil, failure
		}
		return nil, Unmappable.With("%v", err)
	}
	if ctx.FilesOnly {
		return mapped.filesOnly(ctx)
	}
	return mapped, nil
}

// filesOnly leaves the findings to the contact.
func (i *Item) filesOnly(ctx *model.Context) (*Item, error) {
	if i.Card == nil {
		return nil, Unmappable.With("it is no longer a contact")
	}
	date := cmp.Or(i.Date, ctx.Cut)
	return &Item{Kind: finding.ContactFiles, Date: date, Subject: i.Subject, Private: i.Private, Message: new(i.Card.FilesMessage(ctx, date))}, nil
}

func (i *Item) fill(item *mapi.Item, ctx *model.Context) error {
	switch i.Kind {
	case finding.Contact, finding.DistList, finding.Appointment, finding.Task:
		i.Date = model.FirstTime(item.Props, pid.AppointmentStartWhole, pid.StartDate, pid.TaskDueDate, pid.TaskStartDate,
			pid.CreationTime, pid.MessageDeliveryTime, pid.LastModificationTime)
		return i.fillCardOrEntry(item, ctx)
	}
	message, err := mail.Map(item, ctx, &i.Findings)
	i.Message = &message
	i.Date = message.Received
	return err
}

func (i *Item) fillCardOrEntry(item *mapi.Item, ctx *model.Context) (err error) {
	switch i.Kind {
	case finding.Contact:
		i.Card, err = contact.Map(item, ctx, &i.Findings)
	case finding.DistList:
		i.Card, err = contact.DistList(item, ctx, &i.Findings)
	case finding.Appointment:
		i.Entry, err = calendar.Appointment(item, ctx, &i.Findings)
	case finding.Task:
		i.Entry, err = calendar.Task(item, ctx, &i.Findings)
	}
	return err
}

// Unmappable is the failure of an item for which no more exact rule exists.
var Unmappable = finding.Rule{Code: "unmappable-item", Severity: finding.Failed,
	Summary: "An item was read from the source but could not be converted.",
	Remedy:  "Check that the state folder's disk is sound and run again. If it still fails, report it with the output of inspect for this item."}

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
	mapped := Item{Kind: model.KindOf(item.Props.Text(pid.MessageClass))}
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
			return entry.WriteICS(w, cmp.Or(entry.SharedUID, entry.OwnUID), func(i int) string { return entry.Files[i].Name })
		}, nil
	}
	return "", nil, nil
}
