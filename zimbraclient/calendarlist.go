package zimbraclient

import (
	"context"
	"iter"
	"slices"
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
	return listing(func(emit func([]Stored) bool) error {
		var ids []ID
		for hit, err := range a.search(ctx, calendarTypes, query) {
			if err != nil {
				return err
			}
			if query.Except == nil || !query.Except(hit.ID) {
				ids = append(ids, hit.ID)
			}
		}
		for some := range slices.Chunk(ids, calendarItemsAtOnce) {
			page, err := a.readEach(ctx, some, func(id ID) Request { return GetCalendarItem{ID: id} },
				func(read Result) Stored { return read.Calendar.Stored })
			if err != nil || !emit(page) {
				return err
			}
		}
		return nil
	})
}
