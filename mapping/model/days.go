package model

import (
	"time"

	"e4l2zimbra/mapi/recurrence"
	"e4l2zimbra/mapi/timezone"
)

const day = 24 * time.Hour

// MidnightDate gives the day that begins at an instant, in the first of the
// zones where one does. Failing that, the instant's own time of day tells the
// offset, which is taken to lie between Hawaii's and New Zealand's.
func MidnightDate(instant time.Time, zones ...timezone.Zone) recurrence.Date {
	for _, zone := range zones {
		if wall := timezone.Wall(zone, instant); wall.Equal(wall.Truncate(day)) {
			return recurrence.DateOf(wall)
		}
	}
	return recurrence.DateOf(instant.UTC().Add(14*time.Hour - time.Second))
}

// WholeDays rounds the length of an all-day event, which has at least one.
func WholeDays(length time.Duration) recurrence.Date {
	return recurrence.Date(max(length.Round(day)/day, 1))
}
