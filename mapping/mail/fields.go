package mail

import (
	"slices"

	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/body"
	"e4l2zimbra/mapping/model"
)

var messageFields = slices.Concat(
	model.To("kind of item, X-Outlook-Message-Class", pid.MessageClass),
	model.To("Subject", pid.Subject),
	model.To("From", pid.SentRepresenting.Name, pid.SentRepresenting.Address, pid.SentRepresenting.SMTP),
	model.To("Sender", pid.Sender.Name, pid.Sender.Address, pid.Sender.SMTP),
	model.To("Reply-To", pid.ReplyRecipientEntries),
	model.To("Date", pid.ClientSubmitTime),
	model.To("received date", pid.MessageDeliveryTime),
	model.To("Message-ID", pid.InternetMessageID),
	model.To("In-Reply-To", pid.InReplyToID),
	model.To("References", pid.InternetReferences),
	model.To("Thread-Topic", pid.ConversationTopic),
	model.To("Thread-Index", pid.ConversationIndex),
	model.To("kept headers", pid.TransportMessageHeaders),
	model.To("Importance, X-Priority", pid.Importance),
	model.To("Sensitivity", pid.Sensitivity, pid.Private),
	model.To("Expiry-Date", pid.ExpiryTime),
	model.To("tags, Keywords", pid.Keywords),
	model.To("flag: flagged", pid.FlagStatus),
	model.To("flags: replied, forwarded", pid.LastVerbExecuted),
	commonRules.fields(),
	body.Fields,
	model.Duplicates(
		pid.SubjectPrefix, pid.NormalizedSubject, pid.Priority, pid.HasAttachments,
		pid.DisplayTo, pid.DisplayCc, pid.DisplayBcc, pid.ReplyRecipientNames, pid.CommonStart, pid.CommonEnd,
		pid.SentRepresenting.AddressType, pid.SentRepresenting.SearchKey, pid.SentRepresenting.EntryID,
		pid.Sender.AddressType, pid.Sender.SearchKey, pid.Sender.EntryID),
	model.Bookkeeping(pid.ReminderSet, pid.ReminderDelta, pid.ReminderSignalTime),
)

// The mapping tables of a message's own properties.
var (
	Fields = slices.Concat(
		model.To("flags: unread, sent, draft", pid.MessageFlags),
		messageFields,
	)
	// ReportFields add to Fields for reports, and MeetingFields for other mail.
	ReportFields  = slices.Concat(reportedMessageRules.fields(), OutcomeFields)
	MeetingFields = slices.Concat(
		meetingRules.fields(),
		model.To(`body line "When"`, pid.AppointmentEndWhole, pid.EndDate, pid.AppointmentSubType),
		proposalRules.fields(),
		model.Duplicates(pid.AppointmentDuration, pid.AllAttendeesString, pid.ToAttendeesString, pid.CcAttendeesString),
	)
	NoteFields = slices.Concat(
		noteRules.fields(),
		messageFields,
		model.Bookkeeping(pid.NoteWidth, pid.NoteHeight, pid.NoteX, pid.NoteY),
	)
	JournalFields = slices.Concat(journalRules.fields(), messageFields, model.Bookkeeping(pid.LogFlags))
)

var (
	RecipientFields = slices.Concat(
		model.To("To, Cc or Bcc", pid.RecipientType, pid.DisplayName, pid.EmailAddress, pid.SMTPAddress),
		model.Duplicates(pid.AddressType, pid.RecipientDisplayName, pid.EntryID, pid.SearchKey),
	)
	// OutcomeFields add to RecipientFields for reports.
	OutcomeFields    = outcomeRules.fields()
	AttachmentFields = slices.Concat(
		model.To("file content", pid.AttachData, pid.AttachEncoding),
		model.To("file name", pid.AttachLongFilename),
		model.To("Content-Type", pid.AttachMIMETag, pid.TextAttachmentCharset),
		model.To("Content-ID", pid.AttachContentID),
		model.To("Content-Location", pid.AttachContentLocation),
		model.To("text of a link", pid.AttachLongPathname),
		model.Duplicates(pid.AttachFilename, pid.DisplayName, pid.AttachExtension, pid.AttachPathname),
	)
)
