// Package calendar maps appointments ([MS-OXOCAL]) and tasks ([MS-OXOTASK])
// to iCalendar, written so that Zimbra shows what Outlook showed.
//
// An item becomes an Entry of parts, each one item in Zimbra: a series may need
// several (package split). A part has a master component and one for each changed
// occurrence, or exception. The cut is the day of the migration's first run.
//
//   - fields.go, notes.go: the mapping tables
//   - appointment.go, series.go, exception.go, task.go: reading an item, with mapper.go
//   - people.go, uid.go, zones.go: its organizer and attendees, its UID and its time zones
//   - archive.go: what differs in an archive
//   - component.go, moment.go, rrule.go: writing iCalendar
//   - invite.go, zimbraform.go: what is sent to Zimbra
package calendar

import (
	"io"
	"net/url"
	"slices"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi/recurrence"
	"e4l2zimbra/mapping/contentline"
	"e4l2zimbra/mapping/mail"
	"e4l2zimbra/zimbraclient"
)

// StampProperty holds the stamp that Parts is given.
const StampProperty = "X-E4L-KEY"

// Entry is an appointment or a task, with its whole series.
type Entry struct {
	// SharedUID is the same in every attendee's copy. It is empty where the
	// item has no global object id, and in an archive.
	SharedUID string
	// OwnUID belongs to this item alone.
	OwnUID string
	Tags   []string    // of each part
	Files  []mail.File // of the series and of its changed occurrences

	key   finding.Key
	task  bool
	parts []part
}

// part is one item in Zimbra.
type part struct {
	label      string
	master     component
	exceptions []component
	past       bool // over before the cut
	tooOld     bool // over before firstDayInZimbra
}

// Zimbra deletes an item that has no instance from this day on when it revises
// it, which it also does to add a changed occurrence.
var firstDayInZimbra = recurrence.DateOf(time.Date(1970, time.January, 2, 0, 0, 0, 0, time.UTC))

// SurvivesUpdate reports whether Zimbra keeps every part when it is sent again.
func (e *Entry) SurvivesUpdate() bool {
	return !slices.ContainsFunc(e.parts, func(p part) bool { return p.tooOld })
}

// IsAlteredAsICalendar reports whether Zimbra would store the entry wrongly from
// its messages alone: with altered text, or without its changed occurrences.
func (e *Entry) IsAlteredAsICalendar() bool {
	return slices.ContainsFunc(e.parts, func(p part) bool {
		return slices.ContainsFunc(p.components(), func(c component) bool {
			return c.alteredAsICalendar || len(p.exceptions) > 0 && c.needsMessage() || !survivesICalendar(e.SharedUID, c.zimbraForm(""))
		})
	})
}

func (p part) components() []component { return append([]component{p.master}, p.exceptions...) }

// UIDs gives the UIDs of Parts, without the work of writing them.
func (e *Entry) UIDs(uid string) []string {
	uids := make([]string, len(e.parts))
	for i := range uids {
		uids[i] = e.partUID(uid, i)
	}
	return uids
}

// Parts gives the entry as Zimbra's items. The first has exactly this UID; the
// others are history or far future, and have UIDs derived from it. Each
// component carries the stamp, unless it is empty.
func (e *Entry) Parts(uid, stamp string) []zimbraclient.CalendarItem {
	items := make([]zimbraclient.CalendarItem, len(e.parts))
	for i, part := range e.parts {
		form := form{uid: e.partUID(uid, i), stamp: stamp, forZimbra: true}
		items[i] = zimbraclient.CalendarItem{
			Task:    e.task,
			UID:     form.uid,
			Tags:    e.Tags,
			Default: e.invite(part.master, part.master.details, form),
			Replies: part.master.replies(),
			Silent:  part.past,
		}
		for _, exception := range largestFirst(part.exceptions) {
			items[i].Exceptions = append(items[i].Exceptions, e.invite(exception, part.master.details, form))
		}
	}
	return items
}

// WriteICS writes all parts as one calendar. fileName gives the name, beside
// the calendar, of the file with that index in Files.
func (e *Entry) WriteICS(w io.Writer, uid string, fileName func(i int) string) error {
	var all []component
	for _, part := range e.parts {
		all = append(all, part.components()...)
	}
	link := func(out *contentline.Writer, i int) {
		out.Raw("ATTACH", (&url.URL{Path: fileName(i)}).String(), param("FMTTYPE", e.Files[i].MediaType), param("X-FILENAME", e.Files[i].Name))
	}
	return writeCalendar(w, all, func(out *contentline.Writer) {
		for i, part := range e.parts {
			for _, component := range part.components() {
				component.write(out, form{uid: e.partUID(uid, i), link: link})
			}
		}
	})
}

func (e *Entry) partUID(uid string, i int) string {
	if i == 0 {
		return uid
	}
	return uid + "-from-" + e.parts[i].label
}

// addFiles keeps files and gives their indexes.
func (e *Entry) addFiles(files ...mail.File) []int {
	indexes := make([]int, len(files))
	for i := range files {
		indexes[i] = len(e.Files) + i
	}
	e.Files = append(e.Files, files...)
	return indexes
}
