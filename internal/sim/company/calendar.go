package company

import (
	"slices"
	"sync"
	"time"
	_ "time/tzdata" // the company's zone must not depend on the machine

	"e4l2zimbra/internal/sim/bag"
)

const (
	lidBusy      = 0x8205
	lidLocation  = 0x8208
	lidStart     = 0x820D
	lidEnd       = 0x820E
	lidAllDay    = 0x8215
	lidState     = 0x8217
	lidResponse  = 0x8218
	lidRecurring = 0x8223

	responseOrganized           = 1
	responseAccepted            = 3
	responseNone                = 5
	stateMeeting, stateReceived = 1, 2
)

// Zone is the company's time zone.
const Zone = "Europe/Berlin"

var berlin = sync.OnceValue(func() *time.Location {
	zone, err := time.LoadLocation(Zone)
	if err != nil {
		panic(err) // the zone data is compiled in
	}
	return zone
})

// zoneStruct is Central European Time as a PidLidTimeZoneStruct, [MS-OXOCAL] 2.2.1.39.
func zoneStruct() []byte {
	const lastWeek = 5
	return appendShorts(appendWords(nil, -60, 0, -60),
		0, 0, int(time.October), int(time.Sunday), lastWeek, 3, 0, 0, 0,
		0, 0, int(time.March), int(time.Sunday), lastWeek, 2, 0, 0, 0)
}

func appendShorts(out []byte, shorts ...int) []byte {
	for _, short := range shorts {
		out = le.AppendUint16(out, uint16(short))
	}
	return out
}

// globalObjectID is as in [MS-OXOCAL] 2.2.1.27, with no instance date.
func (b *Builder) globalObjectID(made time.Time) []byte {
	id := []byte("\x04\x00\x00\x00\x82\x00\xE0\x00\x74\xC5\xB7\x10\x1A\x82\xE0\x08\x00\x00\x00\x00")
	id = le.AppendUint64(id, uint64(made.Unix()-windowsEpoch)*1e7)
	return append(appendWords(id, 0, 0, 16), b.uid()...)
}

var rooms = []string{"Raum 1.04", "Großer Saal", "Canteen", "Customer's site; gate 2"}

// AppointmentAt is an appointment with these times.
func (b *Builder) AppointmentAt(start, end time.Time) *bag.Bag {
	const busy = 2
	item := b.item("IPM.Appointment", b.subject()).Set(tagBody, b.paragraph())
	id := b.globalObjectID(created(item))
	return setTimes(item, start, end).SetNamed(bag.Meeting, 0x03, bag.Binary, id).SetNamed(bag.Meeting, 0x23, bag.Binary, id).
		SetNamed(bag.Appointment, lidLocation, bag.Unicode, oneOf(b, rooms)).SetNamed(bag.Appointment, lidBusy, bag.Int32, busy).
		SetNamed(bag.Appointment, lidAllDay, bag.Bool, false).SetNamed(bag.Appointment, lidRecurring, bag.Bool, false).
		SetNamed(bag.Appointment, lidState, bag.Int32, 0).SetNamed(bag.Appointment, 0x8201, bag.Int32, 0).
		SetNamed(bag.Appointment, 0x8234, bag.Unicode, "(GMT+01:00) Amsterdam, Berlin, Bern, Rom, Stockholm, Wien")
}

func setTimes(item *bag.Bag, start, end time.Time) *bag.Bag {
	start, end = start.UTC(), end.UTC()
	return item.SetNamed(bag.Appointment, lidStart, bag.Time, start).SetNamed(bag.Appointment, lidEnd, bag.Time, end).
		SetNamed(bag.Common, 0x8516, bag.Time, start).SetNamed(bag.Common, 0x8517, bag.Time, end).
		SetNamed(bag.Appointment, 0x8213, bag.Int32, int(end.Sub(start).Minutes()))
}

// Appointment is an hour's appointment with a reminder.
func (b *Builder) Appointment() *bag.Bag {
	start := b.moment().Truncate(30 * time.Minute)
	return remind(b.AppointmentAt(start, start.Add(time.Hour)), start, 15)
}

// AllDay is an event of one to three whole days.
func (b *Builder) AllDay() *bag.Bag {
	year, month, day := b.moment().Date()
	start := time.Date(year, month, day, 0, 0, 0, 0, berlin())
	return b.AppointmentAt(start, start.AddDate(0, 0, 1+b.random.IntN(3))).
		SetNamed(bag.Appointment, lidAllDay, bag.Bool, true).SetNamed(bag.Appointment, lidBusy, bag.Int32, 0)
}

// Meeting is the owner's copy of a meeting that they organize, and that all attendees have accepted.
func (b *Builder) Meeting(attendees ...Person) *bag.Bag {
	const tagRecipientFlags, tagTrackStatus, sendable, organizer = 0x5FFD0003, 0x5FFF0003, 1, 2
	item := Address(From(b.Appointment(), b.Owner), To, slices.Concat([]Person{b.Owner}, attendees)...)
	item.Recipients[0].Set(tagRecipientFlags, sendable|organizer).Set(tagTrackStatus, 0)
	for _, attendee := range item.Recipients[1:] {
		attendee.Set(tagRecipientFlags, sendable).Set(tagTrackStatus, responseAccepted)
	}
	return item.SetNamed(bag.Appointment, lidState, bag.Int32, stateMeeting).
		SetNamed(bag.Appointment, lidResponse, bag.Int32, responseOrganized).SetNamed(bag.Appointment, 0x8229, bag.Bool, true)
}

// Attend is the owner's copy of another's Meeting, with the same global object id.
func (b *Builder) Attend(meeting *bag.Bag) *bag.Bag {
	item := meeting.Clone().Set(tagSearchKey, b.uid())
	for _, attendee := range item.Recipients {
		attendee.Delete(0x5FFF0003) // only the organizer tracks answers
	}
	return item.SetNamed(bag.Appointment, lidState, bag.Int32, stateMeeting|stateReceived).
		SetNamed(bag.Appointment, lidResponse, bag.Int32, responseAccepted)
}

// MeetingRequest is the mail that invited the owner to another's Meeting.
func (b *Builder) MeetingRequest(meeting *bag.Bag) *bag.Bag {
	return b.Attend(meeting).Set(tagClass, "IPM.Schedule.Meeting.Request").Set(tagSubmitted, created(meeting)).
		SetNamed(bag.Appointment, lidResponse, bag.Int32, responseNone)
}
