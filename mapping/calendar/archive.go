package calendar

import (
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/address"
)

// reminds is false in an archive. Zimbra could be told to keep a reminder silent,
// but a phone that has fetched the item would still ring.
func (m *mapper) reminds(props mapi.Props) bool {
	return props.Bool(pid.ReminderSet) && m.ctx.Archive == nil
}

// archivedOrganizer gives the organizer of a meeting in an archive. Zimbra lets an
// account mail the attendees if the organizer's address is one of its own, and a
// leaver's address often becomes that. So neither of the two is left in that place.
func (m *mapper) archivedOrganizer(organizer address.Mailbox, organized bool) people {
	isOwner := strings.EqualFold(organizer.Address, m.ctx.Owner)
	_, hasAccount := m.ctx.Directory.Account(organizer.Address)
	own := organized && (isOwner || !hasAccount)
	return people{organizer: organizer, ownMeeting: own, hidesOrganizer: own || isOwner || m.ctx.Directory.IsArchived(organizer.Address)}
}

// hideOrganizer leaves the organizer the name alone, and gives the notes that keep the address.
func (m *mapper) hideOrganizer(meeting *people) (notes []string) {
	organizer := meeting.organizer
	if !meeting.hidesOrganizer || strings.HasSuffix(organizer.Address, "@"+address.PlaceholderDomain) {
		return nil
	}
	meeting.organizer.Address = address.Mailbox{Name: organizer.Address}.AddressOrPlaceholder()
	m.found.Add(archivedMeeting, "")
	return []string{"Organizer: " + organizer.Label()}
}
