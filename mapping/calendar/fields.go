package calendar

import (
	"slices"

	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/body"
	"e4l2zimbra/mapping/model"
)

func noteFields(notes []note) (fields model.Fields) {
	for _, note := range notes {
		fields = append(fields, model.To(`notes line "`+note.label+`"`, note.property)...)
	}
	return fields
}

var commonFields = slices.Concat(
	model.To("SUMMARY", pid.Subject),
	model.To("tags, CATEGORIES", pid.Keywords),
	model.To("CLASS", pid.Private, pid.Sensitivity),
	model.To("PRIORITY", pid.Importance),
	model.To("CREATED", pid.CreationTime),
	model.To("DTSTAMP", pid.LastModificationTime),
	model.To("VALARM", pid.ReminderSet),
	body.Fields,
	model.Duplicates(
		pid.SubjectPrefix, pid.NormalizedSubject, pid.ConversationTopic, pid.Priority, pid.HasAttachments,
		pid.CommonStart, pid.CommonEnd, pid.ReminderSignalTime,
		pid.SentRepresenting.AddressType, pid.SentRepresenting.SearchKey, pid.SentRepresenting.EntryID),
	model.Duplicates(pid.Sender.All()...),
	model.Bookkeeping(pid.ClientSubmitTime, pid.MessageDeliveryTime, pid.ConversationIndex, pid.InternetMessageID, pid.LastVerbExecuted),
)

var AppointmentFields = slices.Concat(
	model.To("DTSTART", pid.AppointmentStartWhole),
	model.To("DTEND", pid.AppointmentEndWhole),
	model.To("dates without times", pid.AppointmentSubType),
	model.To("RRULE, EXDATE, changed occurrences", pid.AppointmentRecur),
	model.To("VTIMEZONE", pid.TimeZoneStruct, pid.SeriesTimeZone, pid.StartTimeZone, pid.EndTimeZone),
	model.To("LOCATION", pid.Location),
	model.To("free/busy status, TRANSP", pid.BusyStatus),
	model.To("UID", pid.CleanGlobalObjectID, pid.GlobalObjectID),
	model.To("RECURRENCE-ID", pid.ExceptionReplaceTimeUTC),
	model.To("SEQUENCE", pid.AppointmentSequence),
	model.To("ORGANIZER", pid.SentRepresenting.Name, pid.SentRepresenting.Address, pid.SentRepresenting.SMTP),
	model.To("ORGANIZER, STATUS", pid.AppointmentStateFlags),
	model.To("the owner's answer", pid.ResponseStatus),
	model.To("RSVP", pid.ResponseRequested),
	model.To("TRIGGER", pid.ReminderDelta),
	model.To(`notes line "Attendees without an address", for names that no recipient has`, attendeeLists...),
	noteFields(appointmentNotes),
	commonFields,
	model.Duplicates(
		pid.StartDate, pid.EndDate, pid.AppointmentDuration, pid.ReminderTime, pid.Where, pid.TimeZoneDescription,
		pid.Recurring, pid.RecurrenceType, pid.RecurrencePattern, pid.DisplayTo, pid.DisplayCc, pid.DisplayBcc),
	model.Duplicates(pid.AppointmentDuplicates...),
	model.Bookkeeping(pid.FExceptionalBody),
	model.Bookkeeping(pid.AppointmentBookkeeping...),
)

var TaskFields = slices.Concat(
	model.To("DTSTART", pid.TaskStartDate),
	model.To("DUE", pid.TaskDueDate),
	model.To("STATUS", pid.TaskStatus, pid.TaskComplete),
	model.To("PERCENT-COMPLETE", pid.PercentComplete),
	model.To("COMPLETED", pid.TaskDateCompleted),
	model.To(`RRULE, notes line "Repeats"`, pid.TaskRecurrence, pid.TaskDeadOccurrence),
	model.To("TRIGGER", pid.ReminderTime),
	noteFields(taskNotes),
	commonFields,
	model.Duplicates(pid.TaskFRecurring),
	model.Bookkeeping(pid.ReminderDelta, pid.SentRepresenting.Name, pid.SentRepresenting.Address, pid.SentRepresenting.SMTP),
	model.Bookkeeping(pid.TaskBookkeeping...),
)

// AttendeeFields adds to mail.RecipientFields for an appointment's recipients.
var AttendeeFields = slices.Concat(
	model.To("ORGANIZER or ATTENDEE", pid.RecipientFlags),
	model.To("PARTSTAT", pid.RecipientTrackStatus),
	model.To("time of the answer", pid.RecipientTrackStatusTime),
)

// ExceptionFields adds to mail.AttachmentFields for the attachments that hold
// changed occurrences. Their embedded items follow AppointmentFields.
var ExceptionFields = slices.Concat(
	model.To("RECURRENCE-ID", pid.ExceptionReplaceTime),
	model.Duplicates(pid.ExceptionStartTime, pid.ExceptionEndTime),
)
