package zimbrasim

import (
	"cmp"
	"slices"
	"time"
)

// calendarItem is an appointment or a task.
type calendarItem struct {
	uid      string
	invites  []*invite
	zones    []*zone
	replies  []Reply
	recorded window // the span that range queries go by, however far the rule reaches
	alarm    *pendingAlarm
	// earlyStart is the time of an alarm before the first instance, which Zimbra has made the item's start.
	earlyStart int64
	// unsaved is set where the database has the series' rule without its exceptions,
	// which therefore show only while the item is cached.
	unsaved bool
	// cachedUntil is the id that pushes it out. In Zimbra, reading other items does too.
	cachedUntil int
}

const cachedItems = 30

// Reply is an attendee's answer, as the organizer's copy holds it.
type Reply struct {
	Address, PartStat string
	Sequence          int
	Time              time.Time
	Occurrence        string // empty for the whole item
	zone              string
}

type instance struct {
	*invite
	start, end moment
}

type pendingAlarm struct {
	instance
	alarm alarm
	at    int64
}

// main gives the series or the single event, or else the first exception.
func (ci *calendarItem) main() *invite { return cmp.Or(ci.inviteFor(moment{}), ci.invites[0]) }

func (ci *calendarItem) inviteFor(recurrenceID moment) *invite {
	for _, inv := range ci.invites {
		if inv.recurrenceID.millis() == recurrenceID.millis() {
			return inv
		}
	}
	return nil
}

func (inv *invite) single() instance {
	in := instance{inv, inv.start, inv.end}
	if in.start.exists() && !in.end.exists() {
		in.end = in.start.add(inv.minimalLength())
	}
	return in
}

// own gives the invite's instances in the window, without regard to exceptions.
func (inv *invite) own(w window) (instances []instance) {
	if inv.rule == nil {
		if in := inv.single(); !inv.isCancel() && (!in.start.exists() || w.overlaps(in.start.millis(), in.end.millis())) {
			instances = append(instances, in)
		}
		return instances
	}
	length := inv.length()
	starts := inv.rule.starts(inv.start, window{w.start - length.Milliseconds(), w.end})
	if len(starts) == 0 || starts[0] != inv.start {
		starts = append([]moment{inv.start}, starts...)
	}
	excluded := map[int64]bool{}
	for _, m := range inv.excluded {
		excluded[m.millis()] = true
	}
	for _, start := range starts {
		at, end := start.millis(), start.add(length)
		if !excluded[at] && w.overlaps(at, end.millis()) {
			instances = append(instances, instance{inv, start, end})
		}
	}
	return instances
}

// savesExceptions follows processNewInviteExceptions, which saves the rule only
// for an item with no stored message, and updateNextAlarm, which saves an alarm.
func (ci *calendarItem) savesExceptions() bool {
	return ci.alarm != nil || ci.main().rule == nil || !slices.ContainsFunc(ci.invites, func(inv *invite) bool { return inv.content.size > 0 })
}

// fromDatabase gives the item as it is expanded once it has left the cache.
func (ci *calendarItem) fromDatabase() *calendarItem {
	if !ci.unsaved {
		return ci
	}
	loaded := *ci
	loaded.invites = []*invite{ci.main()}
	return &loaded
}

// instances shows an exception even if it replaces no instance of the series.
func (ci *calendarItem) instances(w window) (instances []instance) {
	main := ci.main()
	key := func(m moment) int64 {
		if main.allDay {
			return m.wall.UnixMilli()
		}
		return m.millis()
	}
	replaced := map[int64]bool{}
	for _, inv := range ci.invites {
		if inv != main {
			replaced[key(inv.recurrenceID)] = true
			instances = append(instances, inv.own(w)...)
		}
	}
	instances = append(instances, slices.DeleteFunc(main.own(w), func(in instance) bool {
		return main.rule != nil && replaced[key(in.start)]
	})...)
	order := func(a, b instance) int {
		return cmp.Or(cmp.Compare(a.start.millis(), b.start.millis()), cmp.Compare(a.end.millis(), b.end.millis()))
	}
	slices.SortStableFunc(instances, order)
	// Of those with the same times, Zimbra shows one.
	return slices.CompactFunc(instances, func(a, b instance) bool { return order(a, b) == 0 })
}

func (ci *calendarItem) setInvites(invites []*invite) {
	ci.invites, ci.zones = invites, zonesOf(ci.zones, invites...)
	ci.earlyStart = 0
	first := ci.main().single()
	ci.recorded = window{first.start.millis(), first.end.millis()}
	for _, inv := range invites {
		in := inv.single()
		end := in.end.millis()
		if inv.rule != nil {
			end = max(end, inv.rule.lastStart(inv.start)+inv.length().Milliseconds())
		}
		if !inv.isCancel() {
			ci.recorded = window{min(ci.recorded.start, in.start.millis()), max(ci.recorded.end, end)}
		}
	}
}

func (ci *calendarItem) recordedIn(w window) bool {
	return w == noWindow || !ci.main().start.exists() || w.overlaps(ci.recorded.start, ci.recorded.end)
}

// scheduleAlarm finds the first alarm at or after a time, among the instances
// that start within a year from now or from the item's start.
func (ci *calendarItem) scheduleAlarm(atOrAfter int64, now time.Time) {
	ci.alarm = nil
	if !slices.ContainsFunc(ci.invites, func(inv *invite) bool { return len(inv.alarms) > 0 }) {
		return
	}
	from := min(atOrAfter, now.UnixMilli())
	until := max(ci.recorded.start, now.UnixMilli()) + (365 * oneDay).Milliseconds()
	if ci.recorded.end >= ci.recorded.start {
		until = min(until, ci.recorded.end)
	}
	instances := slices.DeleteFunc(ci.instances(window{from, until}), func(in instance) bool { return !in.task && in.start.millis() < from })
	if ci.main().task {
		instances = append(instances, ci.main().single())
	}
	for _, in := range instances {
		for _, a := range in.alarms {
			if at := a.trigger(in); a.action != "EMAIL" && at >= atOrAfter && (ci.alarm == nil || at < ci.alarm.at) {
				ci.alarm = &pendingAlarm{in, a, at}
			}
		}
	}
	if ci.alarm != nil && ci.alarm.at < cmp.Or(ci.earlyStart, ci.recorded.start) {
		ci.earlyStart = ci.alarm.at
	}
}

// hasNothingAtStart reports whether the alarm that the item starts with has been dismissed.
func (ci *calendarItem) hasNothingAtStart() bool {
	return ci.earlyStart != 0 && (ci.alarm == nil || ci.alarm.at != ci.earlyStart)
}
