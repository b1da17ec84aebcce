package pid

// When and where an appointment is ([MS-OXOCAL] 2.2.1).
var (
	Location                = lid(SetAppointment, 0x8208, String, "PidLidLocation")
	AppointmentStartWhole   = lid(SetAppointment, 0x820D, Time, "PidLidAppointmentStartWhole")
	AppointmentEndWhole     = lid(SetAppointment, 0x820E, Time, "PidLidAppointmentEndWhole")
	AppointmentDuration     = lid(SetAppointment, 0x8213, Int32, "PidLidAppointmentDuration")
	AppointmentSubType      = lid(SetAppointment, 0x8215, Bool, "PidLidAppointmentSubType") // all day
	AppointmentRecur        = lid(SetAppointment, 0x8216, Binary, "PidLidAppointmentRecur")
	Recurring               = lid(SetAppointment, 0x8223, Bool, "PidLidRecurring")
	ExceptionReplaceTimeUTC = lid(SetAppointment, 0x8228, Time, "PidLidExceptionReplaceTime")
	RecurrenceType          = lid(SetAppointment, 0x8231, Int32, "PidLidRecurrenceType")
	RecurrencePattern       = lid(SetAppointment, 0x8232, String, "PidLidRecurrencePattern")
	TimeZoneStruct          = lid(SetAppointment, 0x8233, Binary, "PidLidTimeZoneStruct")
	TimeZoneDescription     = lid(SetAppointment, 0x8234, String, "PidLidTimeZoneDescription")
	StartTimeZone           = lid(SetAppointment, 0x825E, Binary, "PidLidAppointmentTimeZoneDefinitionStartDisplay")
	EndTimeZone             = lid(SetAppointment, 0x825F, Binary, "PidLidAppointmentTimeZoneDefinitionEndDisplay")
	SeriesTimeZone          = lid(SetAppointment, 0x8260, Binary, "PidLidAppointmentTimeZoneDefinitionRecur")
)

// An appointment's state and people.
var (
	AppointmentSequence   = lid(SetAppointment, 0x8201, Int32, "PidLidAppointmentSequence")
	BusyStatus            = lid(SetAppointment, 0x8205, Int32, "PidLidBusyStatus")
	FExceptionalBody      = lid(SetAppointment, 0x8206, Bool, "PidLidFExceptionalBody")
	MeetingWorkspaceURL   = lid(SetAppointment, 0x8209, String, "PidLidMeetingWorkspaceUrl")
	AppointmentColor      = lid(SetAppointment, 0x8214, Int32, "PidLidAppointmentColor")
	AppointmentStateFlags = lid(SetAppointment, 0x8217, Int32, "PidLidAppointmentStateFlags")
	ResponseStatus        = lid(SetAppointment, 0x8218, Int32, "PidLidResponseStatus")
	AllAttendeesString    = lid(SetAppointment, 0x8238, String, "PidLidAllAttendeesString")
	ToAttendeesString     = lid(SetAppointment, 0x823B, String, "PidLidToAttendeesString")
	CcAttendeesString     = lid(SetAppointment, 0x823C, String, "PidLidCcAttendeesString")
	Directory             = lid(SetAppointment, 0x8242, String, "PidLidDirectory")
	CollaborateDoc        = lid(SetAppointment, 0x8247, String, "PidLidCollaborateDoc")
	NetShowURL            = lid(SetAppointment, 0x8248, String, "PidLidNetShowUrl")
	ProposedStart         = lid(SetAppointment, 0x8250, Time, "PidLidAppointmentProposedStartWhole")
	ProposedEnd           = lid(SetAppointment, 0x8251, Time, "PidLidAppointmentProposedEndWhole")
)

// What ties a meeting to its requests and answers ([MS-OXOCAL] 2.2.5).
var (
	Where               = lid(SetMeeting, 0x02, String, "PidLidWhere")
	GlobalObjectID      = lid(SetMeeting, 0x03, Binary, "PidLidGlobalObjectId")
	RequiredAttendees   = lid(SetMeeting, 0x06, String, "PidLidRequiredAttendees")
	OptionalAttendees   = lid(SetMeeting, 0x07, String, "PidLidOptionalAttendees")
	ResourceAttendees   = lid(SetMeeting, 0x08, String, "PidLidResourceAttendees")
	CleanGlobalObjectID = lid(SetMeeting, 0x23, Binary, "PidLidCleanGlobalObjectId")
)

// Tagged properties of appointments.
var (
	StartDate         = tag(0x0060, Time, "PR_START_DATE")
	EndDate           = tag(0x0061, Time, "PR_END_DATE")
	ResponseRequested = tag(0x0063, Bool, "PR_RESPONSE_REQUESTED")
)

// AppointmentDuplicates repeat what other properties say, mostly for older clients.
var AppointmentDuplicates = []ID{
	lid(SetAppointment, 0x8212, Time, "PidLidAppointmentStartDate"),
	lid(SetAppointment, 0x820F, Time, "PidLidAppointmentStartTime"),
	lid(SetAppointment, 0x8211, Time, "PidLidAppointmentEndDate"),
	lid(SetAppointment, 0x8210, Time, "PidLidAppointmentEndTime"),
	lid(SetAppointment, 0x8235, Time, "PidLidClipStart"),
	lid(SetAppointment, 0x8236, Time, "PidLidClipEnd"),
	lid(SetMeeting, 0x0C, Int32, "PidLidTimeZone"),
	lid(SetMeeting, 0x05, Bool, "PidLidIsRecurring"),
	lid(SetMeeting, 0x0A, Bool, "PidLidIsException"),
	lid(SetMeeting, 0x18, Int16, "PidLidOldRecurrenceType"),
	lid(SetMeeting, 0x1C, Int32, "PidLidCalendarType"),
	lid(SetMeeting, 0x0D, Int32, "PidLidStartRecurrenceDate"),
	lid(SetMeeting, 0x0E, Int32, "PidLidStartRecurrenceTime"),
	lid(SetMeeting, 0x0F, Int32, "PidLidEndRecurrenceDate"),
	lid(SetMeeting, 0x10, Int32, "PidLidEndRecurrenceTime"),
	lid(SetMeeting, 0x11, Int16, "PidLidDayInterval"),
	lid(SetMeeting, 0x12, Int16, "PidLidWeekInterval"),
	lid(SetMeeting, 0x13, Int16, "PidLidMonthInterval"),
	lid(SetMeeting, 0x14, Int16, "PidLidYearInterval"),
	lid(SetMeeting, 0x15, Int32, "PidLidDayOfWeekMask"),
	lid(SetMeeting, 0x16, Int32, "PidLidDayOfMonthMask"),
	lid(SetMeeting, 0x17, Int32, "PidLidMonthOfYearMask"),
	lid(SetMeeting, 0x19, Int16, "PidLidDayOfWeekPreference"),
	lid(SetMeeting, 0x1D, String, "PidLidAllAttendeesList"),
	lid(SetAppointment, 0x8243, String, "PidLidOrganizerAlias"),
	lid(SetMeeting, 0x24, String, "PidLidAppointmentMessageClass"),
}

// AppointmentBookkeeping is Outlook's own record of a meeting.
var AppointmentBookkeeping = []ID{
	lid(SetAppointment, 0x8200, Bool, "PidLidSendMeetingAsIcal"),
	lid(SetAppointment, 0x8202, Time, "PidLidAppointmentSequenceTime"),
	lid(SetAppointment, 0x8203, Int32, "PidLidAppointmentLastSequence"),
	lid(SetAppointment, 0x8204, Int32, "PidLidChangeHighlight"),
	lid(SetAppointment, 0x822B, Bool, "PidLidFExceptionalAttendees"),
	lid(SetAppointment, 0x8229, Bool, "PidLidFInvited"),
	lid(SetAppointment, 0x822F, Bool, "PidLidFOthersAppointment"),
	lid(SetAppointment, 0x8207, Int32, "PidLidAppointmentAuxiliaryFlags"),
	lid(SetAppointment, 0x8220, Time, "PidLidAppointmentReplyTime"),
	lid(SetAppointment, 0x8230, String, "PidLidAppointmentReplyName"),
	lid(SetAppointment, 0x8226, Time, "PidLidAppointmentUpdateTime"),
	lid(SetAppointment, 0x8224, Int32, "PidLidIntendedBusyStatus"),
	lid(SetAppointment, 0x822E, String, "PidLidOwnerName"),
	lid(SetAppointment, 0x8237, Binary, "PidLidOriginalStoreEntryId"),
	lid(SetAppointment, 0x823A, Bool, "PidLidAutoFillLocation"),
	lid(SetAppointment, 0x8240, Bool, "PidLidConferencingCheck"),
	lid(SetAppointment, 0x8241, Int32, "PidLidConferencingType"),
	lid(SetAppointment, 0x8244, Bool, "PidLidAutoStartCheck"),
	lid(SetAppointment, 0x8245, Int32, "PidLidAutoStartWhen"),
	lid(SetAppointment, 0x8246, Bool, "PidLidAllowExternalCheck"),
	lid(SetAppointment, 0x8256, Int32, "PidLidAppointmentProposedDuration"),
	lid(SetAppointment, 0x8257, Bool, "PidLidAppointmentCounterProposal"),
	lid(SetAppointment, 0x8259, Int32, "PidLidAppointmentProposalNumber"),
	lid(SetAppointment, 0x825A, Bool, "PidLidAppointmentNotAllowPropose"),
	lid(SetMeeting, 0x01, Time, "PidLidAttendeeCriticalChange"),
	lid(SetMeeting, 0x1A, Time, "PidLidOwnerCriticalChange"),
	lid(SetMeeting, 0x04, Bool, "PidLidIsSilent"),
	lid(SetMeeting, 0x09, Bool, "PidLidDelegateMail"),
	lid(SetMeeting, 0x0B, Bool, "PidLidSingleInvite"),
	lid(SetMeeting, 0x26, Int32, "PidLidMeetingType"),
	lid(SetMeeting, 0x28, String, "PidLidOldLocation"),
	lid(SetMeeting, 0x29, Time, "PidLidOldWhenStartWhole"),
	lid(SetMeeting, 0x2A, Time, "PidLidOldWhenEndWhole"),
}
