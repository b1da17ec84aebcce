package mapping

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/calendar"
	"e4l2zimbra/mapping/contact"
	"e4l2zimbra/mapping/mail"
	"e4l2zimbra/mapping/model"
)

// The names of recipients', attachments' and embedded items' properties start with these.
const (
	recipientPrefix  = "recipient "
	attachmentPrefix = "attachment "
	embeddedPrefix   = "embedded "
)

// fateTable is a mapping table made ready for looking up.
type fateTable struct {
	prefix string
	fates  map[pid.ID]finding.PropertyFate
}

// newFateTable takes the first row for each property.
func newFateTable(prefix string, tables ...model.Fields) fateTable {
	table := fateTable{prefix, map[pid.ID]finding.PropertyFate{}}
	for _, field := range slices.Backward(slices.Concat(append(tables, sharedFields, serverFields)...)) {
		table.fates[field.Property] = finding.PropertyFate{Property: prefix + field.Property.String(), Fate: field.Fate, Field: field.InZimbra}
	}
	return table
}

// attendeeFields are a recipient's, read as a meeting's.
var attendeeFields = slices.Concat(
	calendar.AttendeeFields,
	model.To("ATTENDEE", pid.RecipientType, pid.DisplayName, pid.EmailAddress, pid.SMTPAddress),
)

// assigneeFields repeat the list of names that goes into a task's notes.
var assigneeFields = model.Duplicates(pid.RecipientType, pid.DisplayName)

type fateTables struct{ own, recipients, attachments fateTable }

var (
	// Since 2007 Outlook writes these on any item, in case it is flagged.
	taskDefaults = calendar.TaskFields.WithoutMapped()

	addressees   = newFateTable(recipientPrefix, mail.RecipientFields)
	attendees    = newFateTable(recipientPrefix, attendeeFields, mail.RecipientFields.WithoutMapped())
	assignees    = newFateTable(recipientPrefix, assigneeFields, mail.RecipientFields.WithoutMapped())
	noRecipients = newFateTable(recipientPrefix)
	files        = newFateTable(attachmentPrefix, mail.AttachmentFields)
	occurrences  = newFateTable(attachmentPrefix, calendar.ExceptionFields, mail.AttachmentFields)

	kindFates = map[finding.Kind]fateTables{
		finding.Mail:        {newFateTable("", mail.Fields, mail.MeetingFields, calendar.AppointmentFields.WithoutMapped(), taskDefaults), addressees, files},
		finding.Contact:     {newFateTable("", contact.Fields, taskDefaults), noRecipients, files},
		finding.DistList:    {newFateTable("", contact.DistListFields, taskDefaults), noRecipients, files},
		finding.Appointment: {newFateTable("", calendar.AppointmentFields, taskDefaults), attendees, occurrences},
		finding.Task:        {newFateTable("", calendar.TaskFields), assignees, files},
		finding.Note:        {newFateTable("", mail.NoteFields, taskDefaults), addressees, files},
		finding.Journal:     {newFateTable("", mail.JournalFields, taskDefaults), addressees, files},
		finding.Other:       {newFateTable("", mail.Fields, mail.MeetingFields), addressees, files},
	}
	reportFates = fateTables{
		newFateTable("", mail.Fields, mail.ReportFields), newFateTable(recipientPrefix, mail.RecipientFields, mail.OutcomeFields), files,
	}
)

// Fates tells what becomes of each property of an item, of its recipients and
// of its attachments. Each property comes once, in no order.
func Fates(item *mapi.Item, kind finding.Kind, ctx *model.Context) []finding.PropertyFate {
	tables := kindFates[kind]
	if kind == finding.Mail && mail.IsReport(item.Props.Text(pid.MessageClass)) {
		tables = reportFates
	}
	fates := append(make([]finding.PropertyFate, 0, len(item.Folded)+len(item.Props)+32), item.Folded...)
	for id, value := range item.Props {
		fate := tables.own.of(id, value, kind)
		if field, ok := customField(id, value, kind, ctx); ok {
			fate.Fate, fate.Field = finding.Mapped, field
		} else if id.Set == pid.SetInternetHeaders && fate.Fate == finding.Unmapped && item.Props.Has(pid.TransportMessageHeaders) {
			fate.Fate = finding.Duplicate // Exchange repeats single headers in that set
		}
		fates = append(fates, fate)
	}
	own := len(fates)
	for _, props := range item.Recipients {
		fates = tables.recipients.appendAll(fates, props, kind)
	}
	for _, attachment := range item.Attachments {
		fates = tables.attachments.appendAll(fates, attachment.Props, kind)
		if attachment.Embedded != nil {
			fates = append(fates, unmappedWithin(attachment, kind, ctx)...)
		}
	}
	// Only the rows repeat a property. Where they differ, "unmapped" sorts first and is the fate that stays.
	rows := fates[own:]
	slices.SortFunc(rows, func(a, b finding.PropertyFate) int {
		if order := cmp.Compare(a.Property, b.Property); order != 0 {
			return order
		}
		return cmp.Compare(b.Fate, a.Fate)
	})
	rows = slices.CompactFunc(rows, func(a, b finding.PropertyFate) bool { return a.Property == b.Property })
	return fates[:own+len(rows)]
}

// unmappedWithin gives the properties that an attached item or a changed occurrence leaves behind.
func unmappedWithin(attachment mapi.Attachment, outer finding.Kind, ctx *model.Context) (unmapped []finding.PropertyFate) {
	kind := model.KindOf(attachment.Embedded.Props.Text(pid.MessageClass))
	if outer == finding.Appointment && calendar.IsException(attachment) {
		kind = finding.Appointment
	} else if mail.AttachesProperties(kind) {
		kind = finding.Other
	}
	for _, fate := range Fates(attachment.Embedded, kind, ctx) {
		if fate.Fate == finding.Unmapped {
			fate.Property = embeddedPrefix + strings.TrimPrefix(fate.Property, embeddedPrefix)
			unmapped = append(unmapped, fate)
		}
	}
	return unmapped
}

func (t fateTable) appendAll(fates []finding.PropertyFate, props mapi.Props, kind finding.Kind) []finding.PropertyFate {
	for id, value := range props {
		fates = append(fates, t.of(id, value, kind))
	}
	return fates
}

func (t fateTable) of(id pid.ID, value any, kind finding.Kind) finding.PropertyFate {
	if fate, ok := t.fates[id]; ok {
		return fate
	}
	fate := finding.PropertyFate{Property: t.prefix + id.String(), Fate: finding.Unmapped}
	switch {
	case kind == finding.Other:
		fate.Fate, fate.Field = finding.Mapped, mail.PropertiesFile
	case isUnset(value), isServerState(id):
		fate.Fate = finding.Bookkeeping
	}
	return fate
}

// isUnset finds the blanks with which Outlook fills the fields that nobody used.
func isUnset(value any) bool {
	switch value := value.(type) {
	case mapi.Blob:
		return value.Size() == 0
	case time.Time:
		return !model.HasTextForm(value) // Outlook's "no date"
	case []any:
		return len(value) == 0
	}
	return value == "" || value == false || value == int64(0) || value == 0.0
}

// customField places the properties that no table can list.
func customField(id pid.ID, value any, kind finding.Kind, ctx *model.Context) (string, bool) {
	switch kind {
	case finding.Contact, finding.DistList:
		return contact.CustomField(id, value, ctx)
	case finding.Appointment, finding.Task:
		return "notes", model.IsUserField(id, value)
	}
	return mail.UserFieldHeader, model.IsUserField(id, value)
}

// sharedFields hold for every kind, recipient and attachment, wherever its own
// table does not name the property.
var sharedFields = slices.Concat(
	model.To("kind of item", pid.MessageClass),
	model.Bookkeeping(slices.Concat(pid.Bookkeeping, pid.ReceivedBy.All(), pid.ReceivedRepresenting.All())...),
	model.Bookkeeping(
		pid.RecordKey, pid.ObjectType, pid.EntryID, pid.SearchKey, pid.CreationTime, pid.LastModificationTime,
		pid.MessageFlags, pid.MessageSize, pid.MessageStatus, pid.HasAttachments, pid.IconIndex, pid.FollowUpIcon, pid.ToDoTitle,
		pid.ResponseRequested, pid.RecipientFlags, pid.RecipientTrackStatus, pid.RecipientTrackStatusTime,
		pid.AttachNum, pid.AttachSize, pid.AttachMethod, pid.RenderingPosition,
		pid.AttachmentFlags, pid.AttachmentHidden, pid.AttachmentContactPhoto),
)

// serverFields are what Exchange and PST files add for their own use: security
// ids, spam verdicts, search and sync state, and further forms of the people's
// names. Mail that once passed through them keeps these. Most have no public name.
var serverFields = slices.Concat(
	numbered(pid.Set{}, 0x0C24, 0x0C25, 0x0E2F, 0x0E30, 0x0E33, 0x0E34, 0x0E4B, 0x0E4C, 0x0E4D, 0x0E4E, 0x0E58, 0x0E59,
		0x0E9D, 0x0ECD, 0x0F02, 0x0F03, 0x0F0A, 0x120B, 0x1213, 0x3014, 0x3015, 0x371D,
		0x4022, 0x4023, 0x4024, 0x4025, 0x4030, 0x4031, 0x4034, 0x4035, 0x4038, 0x4039, 0x403D, 0x403E,
		0x4059, 0x405A, 0x405D, 0x5D09, 0x5D0A, 0x5D0B, 0x5FE5, 0x5FEB, 0x5FEF, 0x5FF2, 0x5FF5, 0x6001, 0x6610, 0x6619),
	numbered(pid.SetCommon, 0x8570, 0x8578, 0x85BD, 0x85C2, 0x85C3, 0x85D7, 0x85D8, 0x85EB),
)

// serverSets are the property sets that hold nothing but such state.
var serverSets = []pid.Set{
	pid.SetRemote,
	pid.SetConversationTracking,
	pid.SetCalendarAssistant,
	pid.SetMessaging,
	pid.SetSearch,
	pid.SetInference,
}

// isServerState also takes the string names in the common set, where Outlook
// uses only numbers.
func isServerState(id pid.ID) bool {
	return slices.Contains(serverSets, id.Set) || id.Set == pid.SetCommon && id.Name != ""
}

func numbered(set pid.Set, numbers ...uint32) (fields model.Fields) {
	for _, number := range numbers {
		fields = append(fields, model.Bookkeeping(pid.ID{Set: set, Number: number})...)
	}
	return fields
}
