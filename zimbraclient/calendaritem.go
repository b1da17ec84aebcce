package zimbraclient

import (
	"time"

	"e4l2zimbra/stream"
)

// CalendarItem is an appointment or a task, with its whole series.
type CalendarItem struct {
	Task    bool
	UID     string
	Tags    []string
	Flagged bool
	Default Invite
	// Exceptions lose their files unless Zimbra has a reason to keep the message
	// of the series or of the first of them (processNewInviteExceptions).
	Exceptions []Invite
	Replies    []Reply
	// Silent keeps even future reminders from ringing.
	Silent bool
}

// Invite is one component with its body and files.
type Invite struct {
	PartStat string // the mailbox owner's answer: NE, AC, TE or DE
	// MIME has the body and the files, which Zimbra takes exactly as they are.
	MIME      stream.Content
	Component Component
	// Calendar, if set, is the component as iCalendar, and is sent in its place.
	// Zimbra's reader of that alters text. In the other form, its XML, it ends a
	// rule at its limit, and knows nothing of an exception's files.
	Calendar string
}

// Component is a single event, a task, a series' rule, or a changed occurrence.
// Its codes are Zimbra's, such as CONF, PRI and B.
type Component struct {
	Summary         string   `xml:"name,attr"`
	Location        string   `xml:"loc,attr"`
	Categories      []string `xml:"category"`
	Status          string   `xml:"status,attr"`
	Class           string   `xml:"class,attr"`
	FreeBusy        string   `xml:"fb,attr"`
	Priority        int      `xml:"priority,attr"`
	PercentComplete int      `xml:"percentComplete,attr"`
	Completed       DateTime
	Sequence        int       `xml:"seq,attr"`
	Modified        time.Time // DTSTAMP

	AllDay bool `xml:"allDay,attr"`
	// End is the last day of an all-day event, not the one after, and a task's due date.
	Start, End   DateTime
	RecurrenceID DateTime // set in an exception
	Rule         string   // as an RRULE's value, its parts in the order of RFC 5545
	Excluded     []DateTime
	Zones        []Zone

	Organizer Person     `xml:"or"`
	Attendees []Attendee `xml:"at"`
	Alarms    []Alarm
	XProps    []Attr

	// Fragment is the start of the body, for lists and tooltips.
	Fragment string `xml:"fr"`
	// These are only read, and the files only by GetCalendarItem.WithFiles.
	Description string `xml:"desc"`
	Files       []Part
}

// DateTime is a date or time as iCalendar writes it.
type DateTime struct {
	Text string // 20060102, 20060102T150405 or 20060102T150405Z
	// Zone may differ from the one that was sent: Zimbra swaps a private zone
	// for a known one that has the same rules.
	Zone string
	UTC  time.Time // zero for a date, and for an excluded time
}

// Is reports whether two are the same date, or the same instant in whatever zone.
func (d DateTime) Is(other DateTime) bool {
	return d.UTC.Equal(other.UTC) && (!d.UTC.IsZero() || d.Text == other.Text)
}

// Zone is a time zone's offsets east of UTC. Its onsets are only sent.
type Zone struct {
	ID                     string
	Standard, Daylight     time.Duration
	ToStandard, ToDaylight Onset
}

// Onset is when the clock changes each year.
type Onset struct {
	Month   time.Month
	Week    int // -1 is the last
	Weekday time.Weekday
	Clock   time.Duration
}

// Person is an organizer or an attendee.
type Person struct {
	Address string `xml:"a,attr"`
	Name    string `xml:"d,attr"`
}

type Attendee struct {
	Person
	Role     string `xml:"role,attr"`
	UserType string `xml:"cutype,attr"`
	PartStat string `xml:"ptst,attr"`
	RSVP     bool   `xml:"rsvp,attr"`
}

// Alarm is a pop-up at a time, or else some time before the start.
type Alarm struct {
	At   DateTime
	Lead time.Duration
}

// Reply is an attendee's answer, as the organizer's copy holds it. An attendee's
// copy holds the answer that its owner has given in Zimbra.
type Reply struct {
	Address  string `xml:"at,attr"`
	PartStat string `xml:"ptst,attr"`
	Sequence int    `xml:"seq,attr"`
	Time     time.Time
	SentBy   string `xml:"sentBy,attr"`
	// Occurrence is set for an answer to one occurrence, and Range says in Zimbra's
	// numbers whether it holds for others too.
	Occurrence DateTime
	Range      string `xml:"rangeType,attr"`
}
