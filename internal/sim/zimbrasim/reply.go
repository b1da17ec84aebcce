package zimbrasim

import (
	"slices"
	"strings"
	"time"
)

// ReceiveReply records an attendee's answer, as the delivery of its mail does.
// One to a single occurrence, given by its start, also makes that a changed one.
func (m *Mailbox) ReceiveReply(id int, attendee, partStat string, occurrence time.Time) {
	m.server.locked(func() {
		m.box.commit()
		it := m.box.need(id, calendarKinds)
		ci, main := it.calendar, it.calendar.main()
		reply := Reply{Address: attendee, PartStat: partStat, Sequence: main.sequence, Time: m.server.now().Truncate(time.Second)}
		answered := main
		if !occurrence.IsZero() {
			start := momentAt(occurrence, main.start.zone)
			reply.Occurrence = start.zulu() // as the attendee's client spelt it
			answered = ci.inviteFor(start)
			if answered == nil {
				answered = main.occurrence(start, m.box.nextID(), reply.Time)
				ci.invites = append(ci.invites, answered)
			}
		}
		answered.attendees = slices.Clone(answered.attendees)
		for i, guest := range answered.attendees {
			if strings.EqualFold(guest.Address, attendee) {
				answered.attendees[i].PartStat = partStat
			}
		}
		ci.replies = append(slices.DeleteFunc(slices.Clone(ci.replies), func(r Reply) bool {
			return strings.EqualFold(r.Address, attendee) && r.Occurrence == reply.Occurrence
		}), reply)
		m.box.touch(it)
	})
}

// occurrence makes an exception that differs from its series in nothing (Invite.makeInstanceInvite).
func (inv *invite) occurrence(start moment, id int, now time.Time) *invite {
	one := *inv
	one.id = id
	one.stamp = now.UnixMilli()
	one.rule = nil
	one.excluded = nil
	one.xprops = nil
	one.recurrenceID = start
	one.start = start
	one.end = start.add(inv.length())
	return &one
}
