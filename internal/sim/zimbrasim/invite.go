package zimbrasim

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
)

// invite is one component of a calendar item: the series, an exception or a
// cancelled instance. Its codes are those of Zimbra's XML.
type invite struct {
	id       int
	task     bool
	method   string
	uid      string
	sequence int
	stamp    int64 // ms

	name, location, url    string
	description, html      string
	fragment               string
	categories, comments   []string
	status, class          string
	freeBusy, transparency string
	priority, percent      string
	completed              moment

	start, end, recurrenceID moment
	allDay                   bool
	rule                     *rule
	excluded                 []moment

	organizer   *Attendee
	attendees   []Attendee
	isOrganizer bool
	partStat    string // the mailbox owner's answer
	rsvp        bool

	alarms []alarm
	xprops []attribute

	content        blob // the MIME message, where Zimbra keeps it
	hasAttachments bool
}

// Attendee is an attendee or an organizer, with Zimbra's codes.
type Attendee struct {
	Address, Name  string
	Role, PartStat string
	UserType       string
	RSVP           string // "1", "0" or ""
}

type alarm struct {
	action, description string
	absolute            moment
	offset              time.Duration
	related             string // START, END or ""
}

func (a alarm) trigger(in instance) int64 {
	switch {
	case a.absolute.exists():
		return a.absolute.millis()
	case a.related == "END":
		return in.end.millis() + a.offset.Milliseconds()
	}
	return in.start.millis() + a.offset.Milliseconds()
}

const maxDescriptionInMetadata = 4096

// outlookUID matches a global object id in hexadecimal.
var outlookUID = regexp.MustCompile(`(?i)^040000008200E00074C5B7101A82E008([0-9A-F]{2}){25,}$`)

// hasLongDescription tells whether Zimbra reads the description from the message, not from its database.
func (inv *invite) hasLongDescription() bool {
	return javaLength(inv.description) > maxDescriptionInMetadata || javaLength(inv.html) > 3*maxDescriptionInMetadata
}

func (inv *invite) needsMessage() bool { return inv.hasAttachments || inv.hasLongDescription() }

func (inv *invite) isCancel() bool { return inv.method == "CANCEL" || inv.status == "CANC" }

// minimalLength is that of an event that ends when it starts, or before.
func (inv *invite) minimalLength() time.Duration {
	if inv.start.dateOnly {
		return oneDay
	}
	return time.Second
}

// length is counted on the clocks of the start's zone.
func (inv *invite) length() time.Duration {
	if !inv.end.exists() || inv.task && inv.rule != nil {
		return inv.minimalLength()
	}
	return momentAt(inv.end.instant(), inv.start.zone).wall.Sub(inv.start.wall)
}

// sanitize mends the invite silently, as Invite.sanitize does.
func (inv *invite) sanitize(owner *account) {
	if outlookUID.MatchString(inv.uid) {
		inv.uid = strings.ToUpper(inv.uid)
	}
	inv.class = cmp.Or(inv.class, "PUB")
	if inv.task {
		inv.status = cmp.Or(inv.status, "NEED")
		inv.freeBusy = ""
		inv.transparency = ""
	} else {
		inv.status = cmp.Or(inv.status, "CONF")
		inv.freeBusy = cmp.Or(inv.freeBusy, "B")
		inv.transparency = cmp.Or(inv.transparency, "O")
	}
	inv.sanitizeTimes()
	inv.isOrganizer = len(inv.attendees) == 0
	if inv.organizer != nil {
		inv.isOrganizer = owner.hasAddress(inv.organizer.Address)
	} else {
		inv.attendees = nil
	}
	switch own := inv.attendee(owner); {
	case inv.isOrganizer:
		inv.partStat = "AC"
	case own == nil:
		inv.rsvp = true
	case inv.method == "REQUEST":
		inv.rsvp, own.PartStat = own.RSVP == "1", inv.partStat
	default:
		inv.rsvp, inv.partStat = own.RSVP == "1", cmp.Or(own.PartStat, "NE")
	}
}

func (inv *invite) sanitizeTimes() {
	switch {
	case !inv.start.exists():
	case inv.task && !inv.end.exists():
		inv.start = moment{}
	case inv.task && inv.end.millis() < inv.start.millis():
		inv.end = inv.start
	case !inv.task && inv.end.exists() && inv.end.millis() <= inv.start.millis():
		inv.end = inv.start.add(inv.minimalLength())
	}
	if !inv.start.exists() {
		inv.rule = nil
	}
	first := cmp.Or(inv.start, inv.end)
	inv.allDay = first.dateOnly || inv.allDay && first.exists() && clockOf(first.wall) == 0
}

func (inv *invite) attendee(owner *account) *Attendee {
	if at := slices.IndexFunc(inv.attendees, func(a Attendee) bool { return owner.hasAddress(a.Address) }); at >= 0 {
		return &inv.attendees[at]
	}
	return nil
}

// checkOrganizer follows CalendarItem.organizerChangeCheck.
func (inv *invite) checkOrganizer(original *invite) {
	was, is := cmp.Or(original.organizer, &Attendee{}).Address, cmp.Or(inv.organizer, &Attendee{}).Address
	if !strings.EqualFold(was, is) && (!original.isOrganizer || is != "" && !inv.isOrganizer) {
		throw(invalid("Changing the organizer of an appointment/task is not allowed: old=%q, new=%q", was, is))
	}
}

func (inv *invite) actualFreeBusy() string {
	switch {
	case inv.freeBusy == "F" || inv.partStat == "AC":
		return inv.freeBusy
	case inv.partStat == "NE" || inv.partStat == "TE" || inv.status == "TENT":
		return "T"
	case inv.partStat == "DE" || inv.partStat == "DG" || inv.status == "CANC":
		return "F"
	}
	return inv.freeBusy
}

func (inv *invite) flags() flags {
	level := "0"
	if len(inv.priority) == 1 {
		level = inv.priority
	}
	return flags(0).with('a', inv.hasAttachments).with('!', level >= "1" && level <= "4").with('?', level >= "6")
}

// vocabulary pairs Zimbra's codes with iCalendar's words.
type vocabulary []attribute

var (
	statuses = vocabulary{
		{"TENT", "TENTATIVE"}, {"CONF", "CONFIRMED"}, {"CANC", "CANCELLED"}, {"NEED", "NEEDS-ACTION"}, {"COMP", "COMPLETED"},
		{"INPR", "IN-PROCESS"}, {"WAITING", "X-ZIMBRA-STATUS-WAITING"}, {"DEFERRED", "X-ZIMBRA-STATUS-DEFERRED"},
	}
	partStats = vocabulary{
		{"NE", "NEEDS-ACTION"}, {"AC", "ACCEPTED"}, {"TE", "TENTATIVE"}, {"DE", "DECLINED"}, {"DG", "DELEGATED"},
		{"CO", "COMPLETED"}, {"IN", "IN-PROCESS"}, {"WA", "X-ZIMBRA-PARTSTAT-WAITING"}, {"DF", "X-ZIMBRA-PARTSTAT-DEFERRED"},
	}
	classes        = vocabulary{{"PUB", "PUBLIC"}, {"PRI", "PRIVATE"}, {"CON", "CONFIDENTIAL"}}
	freeBusyStates = vocabulary{{"F", "FREE"}, {"B", "BUSY"}, {"T", "TENTATIVE"}, {"O", "OOF"}}
	transparencies = vocabulary{{"O", "OPAQUE"}, {"T", "TRANSPARENT"}}
	roles          = vocabulary{{"CHA", "CHAIR"}, {"REQ", "REQ-PARTICIPANT"}, {"OPT", "OPT-PARTICIPANT"}, {"NON", "NON-PARTICIPANT"}}
	userTypes      = vocabulary{{"IND", "INDIVIDUAL"}, {"GRO", "GROUP"}, {"RES", "RESOURCE"}, {"ROO", "ROOM"}, {"UNK", "UNKNOWN"}}
	frequencies    = vocabulary{{"DAI", "DAILY"}, {"WEE", "WEEKLY"}, {"MON", "MONTHLY"}, {"YEA", "YEARLY"}}
	booleans       = vocabulary{{"1", "TRUE"}, {"0", "FALSE"}}
)

func (v vocabulary) code(word string) string {
	for _, pair := range v {
		if strings.EqualFold(pair.value, word) {
			return pair.name
		}
	}
	return ""
}

func (v vocabulary) word(code string) string {
	for _, pair := range v {
		if pair.name == code {
			return pair.value
		}
	}
	return ""
}

// read gives an attribute that must be absent or one of the codes.
func (v vocabulary) read(e *element, name string) string {
	code := e.get(name)
	if code != "" && v.word(code) == "" {
		throw(invalid("Invalid value '%s' specified for attribute: %s", code, name))
	}
	return code
}
