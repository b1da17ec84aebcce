package calendar

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/address"
	"e4l2zimbra/mapping/contentline"
	"e4l2zimbra/zimbraclient"
)

// Bits of pid.AppointmentStateFlags and of pid.RecipientFlags ([MS-OXOCAL]
// 2.2.1.10, 2.2.4.10.1), and a value of pid.ResponseStatus.
const (
	stateMeeting   = 0x1
	stateReceived  = 0x2
	stateCancelled = 0x4

	recipientOrganizer = 0x02
	recipientRemoved   = 0x20

	responseOrganized = 1
)

// The values of PARTSTAT.
var (
	unanswered = keyword{"NEEDS-ACTION", "NE"}
	accepted   = keyword{"ACCEPTED", "AC"}
	answers    = map[int64]keyword{
		responseOrganized: accepted,
		2:                 {"TENTATIVE", "TE"},
		3:                 accepted,
		4:                 {"DECLINED", "DE"},
	}
)

// roles gives ROLE and CUTYPE for a recipient type. Outlook keeps resources as Bcc.
var roles = map[int64]struct{ role, userType keyword }{
	address.Originator: {role: keyword{"REQ-PARTICIPANT", "REQ"}},
	address.To:         {role: keyword{"REQ-PARTICIPANT", "REQ"}},
	address.Cc:         {role: keyword{"OPT-PARTICIPANT", "OPT"}},
	address.Bcc:        {role: keyword{"NON-PARTICIPANT", "NON"}, userType: keyword{"RESOURCE", "RES"}},
}

// people are those of a meeting. Other items have only the owner's answer.
type people struct {
	organizer   address.Mailbox
	attendees   []attendee
	ownAnswer   keyword
	ownMeeting  bool // the mailbox's owner is the organizer
	wantsAnswer bool
	// hidesOrganizer is set in an archive, where the account must not pass for the organizer.
	hidesOrganizer bool
}

type attendee struct {
	address.Mailbox
	kind     int64
	answer   keyword
	answered time.Time
}

func isOrganizerRow(rows []mapi.Props, row mapi.Props) bool {
	return row.Int(pid.RecipientFlags)&recipientOrganizer != 0 || address.IsOriginator(rows, row) ||
		len(rows) == 1 && address.RecipientType(row) == address.Originator
}

// hasAttendees reports whether an item or any of its exceptions invites anybody.
func hasAttendees(item *mapi.Item) bool {
	return slices.ContainsFunc(item.Recipients, func(row mapi.Props) bool { return !isOrganizerRow(item.Recipients, row) }) ||
		slices.ContainsFunc(item.Attachments, func(a mapi.Attachment) bool { return IsException(a) && hasAttendees(a.Embedded) })
}

// readOrganizer finds the one organizer of all components of a meeting.
// Without one, Zimbra drops the attendees.
func (m *mapper) readOrganizer() people {
	props := m.item.Props
	state := props.Int(pid.AppointmentStateFlags)
	received := state&stateReceived != 0
	if !received && !hasAttendees(m.item) {
		return people{}
	}
	var unresolved finding.List
	organizer, known := m.account(m.storedOrganizer(&unresolved))

	// Only its organizer can change a meeting, so the owner's own meetings
	// go to the new address even where the old one is in no list.
	organized := !received && (state&stateMeeting != 0 || props.Int(pid.ResponseStatus) == responseOrganized || organizer.Address == "")
	if organized && !known && m.ctx.Owner != "" && m.ctx.Archive == nil {
		return people{organizer: address.Mailbox{Name: organizer.Name, Address: m.ctx.Owner}, ownMeeting: true}
	}
	m.found.Merge(unresolved...)
	if organized && m.ctx.Archive != nil {
		organizer = cmp.Or(organizer, *m.ctx.Archive)
	}
	if organizer == (address.Mailbox{}) {
		organizer.Name = "Unknown organizer"
		m.found.Add(unknownOrganizer, "")
	}
	organizer.Address = organizer.AddressOrPlaceholder()
	if m.ctx.Archive != nil {
		return m.archivedOrganizer(organizer, organized)
	}
	return people{organizer: organizer, ownMeeting: strings.EqualFold(organizer.Address, m.ctx.Owner)}
}

// account gives a migrated person the new address, by which Zimbra knows
// whose meeting or answer it is.
func (m *mapper) account(person address.Mailbox) (address.Mailbox, bool) {
	account, known := m.ctx.Directory.Account(person.Address)
	if known {
		person.Address = account
	}
	return person, known
}

func (m *mapper) storedOrganizer(unresolved *finding.List) address.Mailbox {
	resolver := m.ctx.Directory.On(m.item, unresolved)
	var inRow address.Mailbox
	rows := m.item.Recipients
	if i := slices.IndexFunc(rows, func(row mapi.Props) bool { return isOrganizerRow(rows, row) }); i >= 0 {
		inRow = resolver.Recipient(rows[i])
	}
	if inRow.Address != "" {
		return inRow
	}
	author := resolver.From()
	if author.Address != "" {
		*unresolved = nil
		return author
	}
	return cmp.Or(inRow, author)
}

// readPeople adds to the organizer the attendees of an item, and the answers.
// Zimbra knows an attendee by the address, so those whose address is taken by
// someone of another name are only named, in merged.
func (m *mapper) readPeople(meeting people, item *mapi.Item) (_ people, merged []string) {
	if meeting.organizer.Address == "" {
		return people{ownAnswer: accepted}, nil
	}
	meeting.wantsAnswer = item.Props.Bool(pid.ResponseRequested)
	meeting.ownAnswer = cmp.Or(answers[item.Props.Int(pid.ResponseStatus)], unanswered)
	if meeting.ownMeeting {
		meeting.ownAnswer = accepted
	}
	resolver := m.ctx.Directory.On(item, m.found)
	names := map[string]string{strings.ToLower(meeting.organizer.Address): meeting.organizer.Name}
	for _, row := range item.Recipients {
		if row.Int(pid.RecipientFlags)&recipientRemoved != 0 {
			continue
		}
		person, _ := m.account(resolver.Recipient(row))
		guest := attendee{
			Mailbox:  person,
			kind:     address.RecipientType(row),
			answer:   cmp.Or(answers[row.Int(pid.RecipientTrackStatus)], unanswered),
			answered: row.Time(pid.RecipientTrackStatusTime),
		}
		organizes := isOrganizerRow(item.Recipients, row)
		if guest.Mailbox == (address.Mailbox{}) || organizes && guest.Address == "" {
			continue
		}
		guest.Address = guest.AddressOrPlaceholder()
		switch {
		case organizes:
			guest.answer = accepted
		case strings.EqualFold(guest.Address, m.ctx.Self().Address):
			guest.answer = meeting.ownAnswer
		}
		key := strings.ToLower(guest.Address)
		switch first, taken := names[key]; {
		case !taken:
			names[key] = guest.Name
			meeting.attendees = append(meeting.attendees, guest)
		case !organizes && guest.Name != "" && !strings.EqualFold(guest.Name, first) && !strings.EqualFold(guest.Name, guest.Address):
			merged = append(merged, guest.Label())
		}
	}
	return meeting, merged
}

func (p people) write(out *contentline.Writer) {
	if p.organizer.Address == "" {
		return
	}
	out.Raw("ORGANIZER", "mailto:"+p.organizer.Address, param("CN", p.organizer.Name))
	rsvp := ""
	if p.wantsAnswer {
		rsvp = "TRUE"
	}
	for _, guest := range p.attendees {
		out.Raw("ATTENDEE", "mailto:"+guest.Address, param("CN", guest.Name), param("CUTYPE", roles[guest.kind].userType.ical),
			param("ROLE", roles[guest.kind].role.ical), param("PARTSTAT", guest.answer.ical), param("RSVP", rsvp))
	}
}

// replies gives the answers that the organizer has received.
func (d *details) replies() []zimbraclient.Reply {
	var replies []zimbraclient.Reply
	for _, guest := range d.attendees {
		if d.ownMeeting && guest.answer != unanswered {
			replies = append(replies, zimbraclient.Reply{
				Address: guest.Address, PartStat: guest.answer.zimbra, Sequence: d.sequence, Time: cmp.Or(guest.answered, d.modified),
			})
		}
	}
	return replies
}

// attendeeLists name a meeting's people. They also have those who were not
// invited by mail, and so have no recipient row ([MS-OXOCAL] 2.2.1.16).
var attendeeLists = []pid.ID{
	pid.AllAttendeesString, pid.ToAttendeesString, pid.CcAttendeesString,
	pid.RequiredAttendees, pid.OptionalAttendees, pid.ResourceAttendees,
}

// namesWithoutRow gives the attendees of whom an event has only the name.
func (m *mapper) namesWithoutRow(item *mapi.Item) (names []string) {
	// A changed occurrence inherits the series' lists, with those whom it has dropped.
	rows := slices.Concat(item.Recipients, m.item.Recipients)
	lists := attendeeLists
	if len(rows) == 0 {
		lists = slices.Concat(lists, []pid.ID{pid.DisplayTo, pid.DisplayCc, pid.DisplayBcc})
	}
	known := map[string]bool{}
	for _, name := range namesIn(item.Props, pid.SentRepresenting.Name) {
		known[strings.ToLower(name)] = true
	}
	for _, row := range rows {
		for _, name := range namesIn(row, pid.DisplayName, pid.RecipientDisplayName, pid.EmailAddress, pid.SMTPAddress) {
			known[strings.ToLower(name)] = true
		}
	}
	for _, name := range namesIn(item.Props, lists...) {
		if key := strings.ToLower(name); !known[key] {
			known[key] = true
			names = append(names, name)
		}
	}
	return names
}

// namesIn gives the names in these lists, without the quotes that Outlook puts round some.
func namesIn(props mapi.Props, lists ...pid.ID) (names []string) {
	for _, list := range lists {
		for _, quoted := range address.SplitNames(props.Text(list)) {
			if name := strings.Trim(quoted, `'" `); name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}

// withDisplayLists gives an item's properties, with the lists of names that
// only its recipient rows have. Servers compute these lists, and need not.
func withDisplayLists(item *mapi.Item) mapi.Props {
	names := map[pid.ID][]any{}
	props := maps.Clone(item.Props)
	for _, row := range item.Recipients {
		list := address.ListOf(row)
		name := cmp.Or(row.Text(pid.DisplayName), row.Text(pid.SMTPAddress), row.Text(pid.EmailAddress))
		if list.Type == address.RecipientType(row) && name != "" && item.Props.Text(list.Names) == "" {
			names[list.Names] = append(names[list.Names], name)
		}
	}
	for id, values := range names {
		props[id] = values
	}
	return props
}
