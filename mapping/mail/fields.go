package mail

import (
	"slices"

	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/body"
	"e4l2zimbra/mapping/model"
)

func to(target string, ids ...pid.ID) (fields model.Fields) {
	for _, id := range ids {
		fields = append(fields, model.Field{Property: id, Target: target})
	}
	return fields
}

// messageFields hold for everything that becomes a message.
var messageFields = slices.Concat(
	to("kind of item, X-Outlook-Message-Class", pid.MessageClass),
	to("Subject", pid.Subject),
	to("From", pid.SentRepresentingName, pid.SentRepresentingEmailAddress, pid.SentRepresentingSMTPAddress),
	to("Sender", pid.SenderName, pid.SenderEmailAddress, pid.SenderSMTPAddress),
	to("Reply-To", pid.ReplyRecipientEntries),
	to("Date", pid.ClientSubmitTime),
	to("received date", pid.MessageDeliveryTime),
	to("Message-ID", pid.InternetMessageID),
	to("In-Reply-To", pid.InReplyToID),
	to("References", pid.InternetReferences),
	to("Thread-Topic", pid.ConversationTopic),
	to("Thread-Index", pid.ConversationIndex),
	to("kept headers", pid.TransportMessageHeaders),
	to("Importance, X-Priority", pid.Importance),
	to("Sensitivity", pid.Sensitivity, pid.Private),
	to("Expiry-Date", pid.ExpiryTime),
	to("tags, Keywords", pid.Keywords),
	to("flag: flagged", pid.FlagStatus),
	to("flags: replied, forwarded", pid.LastVerbExecuted),
	typedRules.fields(),
	body.Fields,
	to(model.DuplicateField,
		pid.SubjectPrefix, pid.NormalizedSubject, pid.Priority, pid.HasAttachments,
		pid.DisplayTo, pid.DisplayCc, pid.DisplayBcc, pid.ReplyRecipientNames, pid.CommonStart, pid.CommonEnd,
		pid.SentRepresentingAddressType, pid.SentRepresentingSearchKey, pid.SentRepresentingEntryID,
		pid.SenderAddressType, pid.SenderSearchKey, pid.SenderEntryID),
	to("", pid.ReminderSet, pid.ReminderDelta, pid.ReminderSignalTime),
)

// The mapping tables of a message's own properties.
var (
	Fields = slices.Concat(
		to("flags: unread, sent, draft", pid.MessageFlags),
		messageFields,
	)
	// ReportFields add to Fields for reports, and MeetingFields for other mail.
	ReportFields  = slices.Concat(reportedMessageRules.fields(), OutcomeFields)
	MeetingFields = slices.Concat(
		meetingRules.fields(),
		to(`body line "When"`, pid.AppointmentEndWhole, pid.AppointmentSubType),
		proposalRules.fields(),
		to(model.DuplicateField, pid.StartDate, pid.EndDate, pid.AppointmentDuration),
	)
	NoteFields = slices.Concat(
		noteRules.fields(),
		messageFields,
		to("", pid.NoteWidth, pid.NoteHeight, pid.NoteX, pid.NoteY),
	)
	JournalFields = slices.Concat(journalRules.fields(), messageFields, to("", pid.LogFlags))
)

// The mapping tables of recipients and attachments.
var (
	RecipientFields = slices.Concat(
		to("To, Cc or Bcc", pid.RecipientType, pid.DisplayName, pid.EmailAddress, pid.SMTPAddress),
		to(model.DuplicateField, pid.AddressType, pid.RecipientDisplayName, pid.EntryID, pid.SearchKey),
	)
	// OutcomeFields add to RecipientFields for reports.
	OutcomeFields    = outcomeRules.fields()
	AttachmentFields = slices.Concat(
		to("file content", pid.AttachData),
		to("file name", pid.AttachLongFilename),
		to("Content-Type", pid.AttachMIMETag, pid.TextAttachmentCharset),
		to("Content-ID", pid.AttachContentID),
		to("Content-Location", pid.AttachContentLocation),
		to("text of a link", pid.AttachLongPathname),
		to(model.DuplicateField, pid.AttachFilename, pid.DisplayName, pid.AttachExtension, pid.AttachPathname),
	)
)
