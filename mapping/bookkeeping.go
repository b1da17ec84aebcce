package mapping

import (
	"slices"

	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/model"
)

// sharedFields hold for every kind, recipient and attachment, wherever its own
// table does not name the property.
var sharedFields = slices.Concat(
	model.To("kind of item", pid.MessageClass),
	model.Bookkeeping(pid.Bookkeeping...),
	model.Bookkeeping(
		pid.RecordKey, pid.ObjectType, pid.EntryID, pid.SearchKey, pid.CreationTime, pid.LastModificationTime,
		pid.MessageFlags, pid.MessageSize, pid.MessageStatus, pid.HasAttachments, pid.IconIndex, pid.FollowUpIcon, pid.ToDoTitle,
		pid.ReadReceiptRequested, pid.OriginatorDeliveryReportRequested, pid.ResponseRequested, pid.OwnerAppointmentID,
		pid.SendRichInfo, pid.SendInternetEncoding, pid.TransmittableDisplayName,
		pid.RecipientFlags, pid.RecipientTrackStatus, pid.RecipientTrackStatusTime,
		pid.ReceivedByName, pid.ReceivedByAddressType, pid.ReceivedByEmailAddress, pid.ReceivedBySMTPAddress,
		pid.ReceivedByEntryID, pid.ReceivedBySearchKey,
		pid.ReceivedRepresentingName, pid.ReceivedRepresentingAddressType, pid.ReceivedRepresentingEmailAddress,
		pid.ReceivedRepresentingSMTPAddress, pid.ReceivedRepresentingEntryID, pid.ReceivedRepresentingSearchKey,
		pid.AttachNum, pid.AttachSize, pid.AttachMethod, pid.AttachFlags, pid.RenderingPosition,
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
