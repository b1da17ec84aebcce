package split

import "e4l2zimbra/mapi/recurrence"

// windows are stretches of time that are each short enough for one part. They
// are counted from the cut, so every copy of a series has the same ones.
type windows struct {
	anchor, span recurrence.Date
	// from and to bound the days that are looked at.
	from, to recurrence.Date
	// oneFuture is set where all that follows the anchor is one window.
	oneFuture bool
}

func newWindows(pattern recurrence.Pattern, cut recurrence.Date) windows {
	limit := limits[pattern.Frequency]
	first, _ := pattern.Next(pattern.Start)
	anchor := max(cut, pattern.Start)
	_, outruns := pattern.Next(first + limit.fit + 1)
	if !outruns || pattern.Endless() && first+limit.fit >= cut+longEnough {
		anchor = pattern.Start
	}

	reach := limit.parts * limit.span
	w := windows{anchor: anchor, span: limit.span, from: anchor - reach, to: anchor + reach - 1}
	if pattern.Until < anchor {
		// What ended long ago keeps its last parts.
		w.from = w.startOf(pattern.Until) + limit.span - reach
	}
	if next, ok := pattern.Next(anchor); ok {
		if _, outruns := pattern.Next(next + limit.fit + 1); !outruns || pattern.Endless() {
			w.oneFuture = true
			w.to = next + limit.fit
		}
	}
	return w
}

// startOf gives the first day of the window that holds a day.
func (w windows) startOf(day recurrence.Date) recurrence.Date {
	if day >= w.anchor && w.oneFuture {
		return w.anchor
	}
	return day - ((day-w.anchor)%w.span+w.span)%w.span
}

// clips reports whether the pattern has occurrences that no part will have.
func (w windows) clips(pattern recurrence.Pattern) bool {
	first, some := pattern.Next(pattern.Start)
	_, later := pattern.Next(w.to + 1)
	return some && first < w.from || later && !pattern.Endless()
}
