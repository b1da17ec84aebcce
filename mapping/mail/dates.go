package mail

import (
	"cmp"
	"iter"
	"math"
	netmail "net/mail"
	"strings"
	"time"

	"e4l2zimbra/mapi/pid"
)

// dates gives the item's dates, the best one for sorting a folder first.
func (m *message) dates() iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		offer := func(date time.Time) bool { return date.IsZero() || yield(date) }
		_ = offer(m.props.Time(pid.LogStart)) &&
			offer(m.props.Time(pid.MessageDeliveryTime)) &&
			offer(m.props.Time(pid.ClientSubmitTime)) &&
			offer(m.headerDate("Received")) &&
			offer(m.headerDate("Date")) &&
			offer(m.props.Time(pid.CreationTime)) &&
			offer(m.props.Time(pid.LastModificationTime))
	}
}

// headerDate reads the date of a field, which in Received follows a semicolon.
func (m *message) headerDate(name string) time.Time {
	value := m.transport.Get(name)
	date, _ := netmail.ParseDate(strings.TrimSpace(value[strings.LastIndexByte(value, ';')+1:])) // zero if it is damaged
	return date
}

// received gives the date under which Zimbra lists the message.
func (m *message) received() time.Time {
	epoch := time.Unix(0, 0).UTC()
	var refused time.Time
	for date := range m.dates() {
		if date.Before(epoch) || m.isFuture(date) {
			refused = cmp.Or(refused, date)
			continue
		}
		if !refused.IsZero() {
			m.found.Add(DateOutOfRange, "%s", refused.Format(time.DateOnly))
		}
		return date.UTC()
	}
	m.found.Add(NoDate, "")
	return epoch
}

// isFuture finds the dates that Zimbra would replace with the day of the import.
// Mapping has no clock. But the migration has begun and the item has been saved,
// so a date well after both is yet to come.
func (m *message) isFuture(date time.Time) bool {
	if m.ctx.Cut.IsZero() || date.Unix() > math.MaxInt32 {
		return date.Unix() > math.MaxInt32
	}
	saved := m.props.Time(pid.LastModificationTime)
	if saved.IsZero() {
		saved = m.ctx.Cut.AddDate(1, 0, 0)
	}
	const slack = 48 * time.Hour
	return date.Sub(m.ctx.Cut) > slack && date.Sub(saved) > slack
}

// sent gives the Date field, in the sender's own zone where the headers tell it.
func (m *message) sent() time.Time {
	submitted, stated := m.props.Time(pid.ClientSubmitTime), m.headerDate("Date")
	switch {
	case !stated.IsZero() && (submitted.IsZero() || submitted.Unix() == stated.Unix()):
		return stated
	case !submitted.IsZero() && !m.props.Has(pid.LogStart):
		return m.local(submitted)
	}
	for date := range m.dates() {
		return m.local(date)
	}
	return time.Unix(0, 0).UTC()
}
