package recurrence

import (
	"time"

	"e4l2zimbra/mapi/structure"
)

const minutesPerDay = 24 * 60

// readDate reads a day, which is stored as the minutes since 1601.
func readDate(r *structure.Reader) Date { return Date(r.Uint32() / minutesPerDay) }

func readDates(r *structure.Reader) (dates []Date) {
	for count := r.Uint32(); count > 0 && r.Err == nil; count-- {
		dates = append(dates, readDate(r))
	}
	return dates
}

func readTime(r *structure.Reader) time.Time {
	minutes := r.Uint32()
	return Date(minutes / minutesPerDay).Time().Add(time.Duration(minutes%minutesPerDay) * time.Minute)
}
