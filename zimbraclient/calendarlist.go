package zimbraclient

import (
	"context"
	"iter"
	"slices"
	"time"
)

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
