package calendar

import (
	"slices"

	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/body"
	"e4l2zimbra/mapping/model"
)

const bookkeeping = ""

func to(target string, ids ...pid.ID) (fields model.Fields) {
	for _, id := range ids {
		fields = append(fields, model.Field{Property: id, Target: target})
	}
	return fields
}

func noteFields(notes []note) (fields model.Fields) {
	for _, note := range notes {
		fields = append(fields, to(`notes line "`+note.label+`"`, note.property)...)
	}
	return fields
}

var commonFields = slices.Concat(
	to("kind of item", pid.MessageClass),
	to("SUMMARY", pid.Subject),
	to("tags, CATEGORIES", pid.Keywords),
	to("CLASS", pid.Private, pid.Sensitivity),
	to("PRIORITY", pid.Importance),
	to("CREATED", pid.CreationTime),
	to("DTSTAMP", pid.LastModificationTime),
	to("VALARM", pid.ReminderSet),
	body.Fields,
	to(model.DuplicateField,
		pid.SubjectPrefix, pid.NormalizedSubject, pid.ConversationTopic, pid.Priority, pid.HasAttachments,
		pid.CommonStart, pid.CommonEnd, pid.ReminderSignalTime, pid.DisplayCc, pid.DisplayBcc,
		pid.SentRepresentingAddressType, pid.SentRepresentingSearchKey, pid.SentRepresentingEntryID,
		pid.SenderName, pid.SenderEmailAddress, pid.SenderSMTPAddress, pid.SenderAddressType, pid.SenderSearchKey, pid.SenderEntryID),
	to(bookkeeping,
		pid.MessageFlags, pid.ClientSubmitTime, pid.MessageDeliveryTime, pid.ConversationIndex, pid.InternetMessageID,
		pid.LastVerbExecuted, pid.ReadReceiptRequested, pid.OriginatorDeliveryReportRequested),
)

// AppointmentFields is the mapping table of an appointment's own properties.
var AppointmentFields = slices.Concat(
	to("DTSTART", pid.AppointmentStartWhole),
	to("DTEND", pid.AppointmentEndWhole),
	to("dates without times", pid.AppointmentSubType),
	to("RRULE, EXDATE, changed occurrences", pid.AppointmentRecur),
	to("VTIMEZONE", pid.TimeZoneStruct, pid.AppointmentTimeZoneDefinitionRecur,
		pid.AppointmentTimeZoneDefinitionStartDisplay, pid.AppointmentTimeZoneDefinitionEndDisplay),
	to("LOCATION", pid.Location),
	to("free/busy status, TRANSP", pid.BusyStatus),
	to("UID", pid.CleanGlobalObjectID, pid.GlobalObjectID),
	to("RECURRENCE-ID", pid.ExceptionReplaceTimeUTC),
	to("SEQUENCE", pid.AppointmentSequence),
	to("ORGANIZER", pid.SentRepresentingName, pid.SentRepresentingEmailAddress, pid.SentRepresentingSMTPAddress),
	to("ORGANIZER, STATUS", pid.AppointmentStateFlags),
	to("the owner's answer", pid.ResponseStatus),
	to("RSVP", pid.ResponseRequested),
	to("TRIGGER", pid.ReminderDelta),
	to(`notes line "Attendees", where there are no recipients`, pid.AllAttendeesString),
	noteFields(appointmentNotes),
	commonFields,
	to(model.DuplicateField,
		pid.StartDate, pid.EndDate, pid.AppointmentStartDate, pid.AppointmentStartTime, pid.AppointmentEndDate, pid.AppointmentEndTime,
		pid.AppointmentDuration, pid.ClipStart, pid.ClipEnd, pid.ReminderTime, pid.Where, pid.TimeZone, pid.TimeZoneDescription,
		pid.Recurring, pid.IsRecurring, pid.IsException, pid.RecurrenceType, pid.RecurrencePattern, pid.OldRecurrenceType, pid.CalendarType,
		pid.StartRecurrenceDate, pid.StartRecurrenceTime, pid.EndRecurrenceDate, pid.EndRecurrenceTime,
		pid.DayInterval, pid.WeekInterval, pid.MonthInterval, pid.YearInterval,
		pid.DayOfWeekMask, pid.DayOfMonthMask, pid.MonthOfYearMask, pid.DayOfWeekPreference,
		pid.DisplayTo, pid.ToAttendeesString, pid.CcAttendeesString, pid.AllAttendeesList,
		pid.RequiredAttendees, pid.OptionalAttendees, pid.ResourceAttendees, pid.OrganizerAlias, pid.AppointmentMessageClass),
	to(bookkeeping,
		pid.OwnerAppointmentID, pid.SendMeetingAsICal, pid.AppointmentSequenceTime, pid.AppointmentLastSequence, pid.ChangeHighlight,
		pid.FExceptionalBody, pid.FExceptionalAttendees, pid.FInvited, pid.FOthersAppointment, pid.AppointmentAuxiliaryFlags,
		pid.AppointmentReplyTime, pid.AppointmentReplyName, pid.AppointmentUpdateTime, pid.IntendedBusyStatus, pid.OwnerName,
		pid.OriginalStoreEntryID, pid.AutoFillLocation, pid.ConferencingCheck, pid.ConferencingType, pid.AutoStartCheck,
		pid.AutoStartWhen, pid.AllowExternalCheck, pid.AppointmentProposedDuration, pid.AppointmentCounterProposal,
		pid.AppointmentProposalNumber, pid.AppointmentNotAllowPropose, pid.AttendeeCriticalChange, pid.OwnerCriticalChange,
		pid.IsSilent, pid.DelegateMail, pid.SingleInvite, pid.MeetingType, pid.OldLocation, pid.OldWhenStartWhole, pid.OldWhenEndWhole),
)

// TaskFields is the mapping table of a task's own properties.
var TaskFields = slices.Concat(
	to("DTSTART", pid.TaskStartDate),
	to("DUE", pid.TaskDueDate),
	to("STATUS", pid.TaskStatus, pid.TaskComplete),
	to("PERCENT-COMPLETE", pid.PercentComplete),
	to("COMPLETED", pid.TaskDateCompleted),
	to(`RRULE, notes line "Repeats"`, pid.TaskRecurrence, pid.TaskDeadOccurrence),
	to("TRIGGER", pid.ReminderTime),
	noteFields(taskNotes),
	commonFields,
	to(model.DuplicateField, pid.TaskFRecurring),
	to(bookkeeping,
		pid.ReminderDelta, pid.SentRepresentingName, pid.SentRepresentingEmailAddress, pid.SentRepresentingSMTPAddress,
		pid.TeamTask, pid.TaskResetReminder, pid.TaskAccepted, pid.TaskVersion, pid.TaskState, pid.TaskLastUpdate, pid.TaskAssigners,
		pid.TaskStatusOnComplete, pid.TaskHistory, pid.TaskUpdates, pid.TaskFCreator, pid.TaskMultipleRecips, pid.TaskLastUser,
		pid.TaskOrdinal, pid.TaskNoCompute, pid.TaskLastDelegate, pid.TaskOwnership, pid.TaskAcceptanceState, pid.TaskFFixOffline,
		pid.TaskCustomFlags),
)

// AttendeeFields adds to mail.RecipientFields for an appointment's recipients.
var AttendeeFields = slices.Concat(
	to("ORGANIZER or ATTENDEE", pid.RecipientFlags),
	to("PARTSTAT", pid.RecipientTrackStatus),
	to("time of the answer", pid.RecipientTrackStatusTime),
)

// ExceptionFields adds to mail.AttachmentFields for the attachments that hold
// changed occurrences. Their embedded items follow AppointmentFields.
var ExceptionFields = slices.Concat(
	to("RECURRENCE-ID", pid.ExceptionReplaceTime),
	to(model.DuplicateField, pid.ExceptionStartTime, pid.ExceptionEndTime),
)
