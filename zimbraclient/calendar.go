package zimbraclient

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"
)

// SetCalendarItem stores an appointment or a task, and mails nobody. It
// replaces, and moves to Folder, any item of the mailbox that has the same UID,
// with its flags and the replies to it.
type SetCalendarItem struct {
	Folder ID
	CalendarItem
}

func (r SetCalendarItem) encode(w *requestWriter) decoder {
	name := "SetAppointment"
	if r.Task {
		name = "SetTask"
	}
	w.begin(name, number("l", r.Folder), when(r.Flagged, attr{"f", string(FlagFlagged)}), optional("tn", joinTags(r.Tags)), when(r.Silent, attr{"noNextAlarm", "1"}))
	w.invite("default", &r.CalendarItem, &r.Default)
	for _, exception := range r.Exceptions {
		w.invite("except", &r.CalendarItem, &exception)
	}
	// Of a series whose message it keeps, Zimbra saves the changed occurrences only
	// in passing, when it saves an alarm or this list (Mailbox.setCalendarItem).
	w.open("replies")
	for _, reply := range r.Replies {
		w.leaf("reply", attr{"at", reply.Address}, attr{"ptst", reply.PartStat}, optional("sentBy", reply.SentBy),
			number("seq", reply.Sequence), number("d", max(reply.Time.UnixMilli(), 0)),
			optional("recurId", reply.Occurrence.Text), optional("tz", reply.Occurrence.Zone), optional("rangeType", reply.Range))
	}
	return calendarItemID
}

func (w *requestWriter) invite(element string, item *CalendarItem, invite *Invite) {
	w.open(element, optional("ptst", invite.PartStat))
	w.message(invite.MIME)
	w.open("inv")
	if invite.Calendar != "" {
		// Zimbra demands both attributes, and goes by the text.
		w.text("content", invite.Calendar, attr{"uid", item.UID}, attr{"summary", item.UID})
	} else {
		w.component(item, &invite.Component)
	}
	w.close()
	w.close()
	w.close()
}

func calendarItemID(response *memberResponse) (Result, bool) {
	switch id := response.CalendarItemID; {
	case id == nil:
		return Result{}, false
	case *id <= 0:
		return Result{Err: &Fault{Code: CodeInvalidRequest, Reason: "the calendar item was accepted but not stored"}}, true
	default:
		return Result{ID: *id}, true
	}
}

// Silence stops all reminders of an appointment or a task, and leaves its
// content alone.
type Silence struct{ ID ID }

// endOfTime lies after every reminder. Zimbra keeps only the first one after
// the last dismissal (CalendarItem.getNextAlarm), and so keeps none.
var endOfTime = time.Date(9000, time.January, 1, 0, 0, 0, 0, time.UTC)

func (r Silence) encode(w *requestWriter) decoder {
	w.begin("DismissCalendarItemAlarm")
	// The handler takes either kind of item under either name.
	w.leaf("appt", number("id", r.ID), number("dismissedAt", endOfTime.UnixMilli()))
	return emptyResult
}

// GetCalendarItem reads an appointment or a task into Result.Calendar. A
// missing one is CodeNoSuchCalendarItem.
type GetCalendarItem struct {
	ID  ID // where UID is empty
	UID string
	// WithFiles also lists each component's files, for which Zimbra parses its MIME.
	WithFiles bool
}

func (r GetCalendarItem) encode(w *requestWriter) decoder {
	// This handler and GetTask's are one, and find both kinds.
	w.begin("GetAppointment", optional("uid", r.UID), when(r.UID == "", number("id", r.ID)), attr{"sync", "1"}, when(r.WithFiles, attr{"includeContent", "1"}))
	return func(response *memberResponse) (Result, bool) {
		item := cmp.Or(response.Appointment, response.Task)
		if item == nil {
			return Result{}, false
		}
		result, complete := item.result()
		result.Calendar = item.calendarItem()
		result.Calendar.Task = item == response.Task
		return result, complete
	}
}

// StoredCalendarItem is an appointment or a task as Zimbra holds it.
type StoredCalendarItem struct {
	Stored
	NextAlarm  time.Time // zero if no reminder is due
	Default    Component
	Exceptions []Component
	Replies    []Reply
	Instances  []Instance // only from GetInstances
}

type wireCalendarItem struct {
	wireItem
	NextAlarm int64        `xml:"nextAlarm,attr"`
	Invites   []wireInvite `xml:"inv"`
	Replies   []wireReply  `xml:"replies>reply"`
	Instances []Instance   `xml:"inst"`
}

type wireReply struct {
	Reply
	Time       int64  `xml:"d,attr"`
	Occurrence string `xml:"recurId,attr"`
	Zone       string `xml:"tz,attr"`
	Original   string `xml:"ridZ,attr"`
}

func (c *wireCalendarItem) calendarItem() *StoredCalendarItem {
	item := &StoredCalendarItem{Stored: c.stored(), NextAlarm: fromMillis(c.NextAlarm)}
	for _, invite := range c.Invites {
		component := invite.component(item.ID)
		if component.RecurrenceID.Text == "" {
			item.Default = component
		} else {
			item.Exceptions = append(item.Exceptions, component)
		}
	}
	for _, r := range c.Replies {
		r.Reply.Time = fromMillis(r.Time)
		r.Reply.Occurrence = DateTime{Text: r.Occurrence, Zone: r.Zone, UTC: parseUTC(r.Original)}
		item.Replies = append(item.Replies, r.Reply)
	}
	return item
}

func fromMillis(milliseconds int64) time.Time {
	if milliseconds == 0 {
		return time.Time{}
	}
	return time.UnixMilli(milliseconds).UTC()
}

const (
	calendarTypes       = "appointment,task"
	calendarItemsAtOnce = 100
)

// CalendarItems lists appointments and tasks by ascending id, without Stamp.
// Zimbra leaves a full hit out where a series' first occurrence is deleted or
// moved (SearchResponse.add), so the search gives only ids, and each item is read.
func (a *Account) CalendarItems(ctx context.Context, query Query) iter.Seq2[Stored, error] {
	query.Header = ""
	return listing(func(yield func(Stored) bool) error {
		var ids []ID
		for hit, err := range a.search(ctx, calendarTypes, query) {
			if err != nil {
				return err
			}
			if query.Except == nil || !query.Except(hit.ID) {
				ids = append(ids, hit.ID)
			}
		}
		return a.readEach(ctx, slices.Chunk(ids, calendarItemsAtOnce), func(id ID) Request { return GetCalendarItem{ID: id} },
			func(read Result) bool { return yield(read.Calendar.Stored) })
	})
}

// GetInstances reads into Result.Calendar.Instances what a calendar shows of an
// appointment between two times. It may differ from what the components say.
type GetInstances struct {
	ID       ID
	From, To time.Time
}

// Instance is one occurrence, as a calendar shows it.
type Instance struct {
	// Original is the start that the rule gives it, as a date or in UTC.
	Original string `xml:"ridZ,attr"`
	Changed  bool   `xml:"ex,attr"`
}

func (r GetInstances) encode(w *requestWriter) decoder {
	w.begin("Search", attr{"types", "appointment"}, number("calExpandInstStart", r.From.UnixMilli()), number("calExpandInstEnd", r.To.UnixMilli()))
	w.text("query", Query{}.terms([]ID{r.ID}))
	return func(response *memberResponse) (Result, bool) {
		result := Result{ID: r.ID, Calendar: &StoredCalendarItem{}}
		if response.Appointment != nil {
			result.Calendar.Instances = response.Appointment.Instances
		}
		return result, true
	}
}
