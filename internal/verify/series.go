package verify

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-ical"

	"e4l2zimbra/zimbraclient"
)

// component is a series' rule or a changed occurrence, with the digests of its files.
type component struct {
	zimbraclient.Component
	files []string
}

// seriesDifference compares one part of a series with all its changed occurrences.
func (m *mailbox) seriesDifference(ctx context.Context, part zimbraclient.CalendarItem) (string, error) {
	result, err := m.zimbra.RunOne(ctx, zimbraclient.GetCalendarItem{UID: part.UID, WithFiles: true})
	if err != nil {
		return "", err
	}
	var want, got []component
	for _, invite := range append([]zimbraclient.Invite{part.Default}, part.Exceptions...) {
		sent, err := readInvite(invite, true)
		if err != nil {
			return "", err
		}
		want = append(want, sent)
	}
	for _, stored := range append([]zimbraclient.Component{result.Calendar.Default}, result.Calendar.Exceptions...) {
		one := component{Component: stored}
		for _, file := range stored.Files {
			sum, err := m.digestOfStored(ctx, file)
			if err != nil {
				return "", err
			}
			one.files = append(one.files, sum)
		}
		got = append(got, one)
	}
	return firstDifference(seriesFacts(want), seriesFacts(got)), nil
}

func seriesFacts(components []component) []fact {
	slices.SortStableFunc(components, func(a, b component) int { return cmp.Compare(a.RecurrenceID.Text, b.RecurrenceID.Text) })
	facts := []fact{{"the number of changed occurrences", fmt.Sprint(len(components))}}
	for _, c := range components {
		var of string
		if c.RecurrenceID.Text != "" {
			of = " of the occurrence " + c.RecurrenceID.Text
		}
		excluded := make([]string, len(c.Excluded))
		for i, date := range c.Excluded {
			excluded[i] = date.Text
		}
		facts = append(facts,
			fact{"start" + of, c.onClock(c.Start)}, fact{"end" + of, c.onClock(c.End)},
			fact{"rule" + of, unordered(strings.Split(c.Rule, ";"))}, fact{"excluded dates" + of, unordered(excluded)},
			fact{"summary" + of, words(c.Summary)}, fact{"location" + of, words(c.Location)},
			fact{"description" + of, words(c.Description)}, fact{"attachments" + of, unordered(c.files)})
	}
	return facts
}

func unordered(values []string) string {
	return strings.Join(slices.Sorted(slices.Values(values)), " ")
}

// onClock states a zone by its offsets, since Zimbra swaps its name for a known one.
func (c component) onClock(when zimbraclient.DateTime) string {
	for _, zone := range c.Zones {
		if zone.ID == when.Zone {
			return fmt.Sprint(when.Text, zone.Standard, zone.Daylight)
		}
	}
	return when.Text
}

// readInvite reads what a migration sends as Zimbra would answer it.
func readInvite(invite zimbraclient.Invite, withFiles bool) (read component, _ error) {
	var unparsed error
	err := stream(invite.MIME.Write, func(r *bufio.Reader) {
		var header textproto.MIMEHeader
		if header, unparsed = textproto.NewReader(r).ReadMIMEHeader(); unparsed != nil {
			return
		}
		unparsed = eachLeaf(header, r, 0, func(part leaf) (err error) {
			switch {
			case part.isFile:
				var sum string
				part.exact = true // as Zimbra serves it
				sum, err = digestOf(part.writeTo)
				read.files = append(read.files, sum)
			case part.mediaType == ical.MIMEType:
				if read.Component, err = readCalendar(part.body); err == nil && !withFiles {
					err = errEnough
				}
			}
			return err
		})
	})
	if errors.Is(unparsed, errEnough) {
		unparsed = nil
	}
	return read, cmp.Or(err, unparsed)
}

func readCalendar(r io.Reader) (read zimbraclient.Component, _ error) {
	calendar, err := ical.NewDecoder(r).Decode()
	if err != nil {
		return read, err
	}
	var zones []zimbraclient.Zone
	for _, child := range calendar.Children {
		if child.Name == ical.CompTimezone {
			zones = append(zones, readZone(child))
		} else {
			read = readEvent(child)
		}
	}
	read.Zones = zones
	return read, nil
}

var unescape = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\,`, ",", `\;`, ";").Replace

func propOf(from *ical.Component, name string) *ical.Prop {
	return cmp.Or(from.Props.Get(name), &ical.Prop{})
}

func readEvent(event *ical.Component) zimbraclient.Component {
	text := func(name string) string { return unescape(propOf(event, name).Value) }
	when := func(name string) zimbraclient.DateTime {
		prop := propOf(event, name)
		return zimbraclient.DateTime{Text: prop.Value, Zone: prop.Params.Get(ical.ParamTimezoneID)}
	}
	read := zimbraclient.Component{
		Summary: text(ical.PropSummary), Location: text(ical.PropLocation), Description: text(ical.PropDescription),
		Start: when(ical.PropDateTimeStart), End: when(ical.PropDue), RecurrenceID: when(ical.PropRecurrenceID),
		Rule: propOf(event, ical.PropRecurrenceRule).Value,
	}
	if event.Name == ical.CompEvent {
		read.End = storedEnd(read.Start, when(ical.PropDateTimeEnd))
	}
	for _, prop := range event.Props.Values(ical.PropExceptionDates) {
		read.Excluded = append(read.Excluded, zimbraclient.DateTime{Text: prop.Value})
	}
	return read
}

// storedEnd is the last day of an all-day event. A timed one lasts at least a second (Invite.sanitize).
func storedEnd(start, end zimbraclient.DateTime) zimbraclient.DateTime {
	const dateLayout, wallLayout = "20060102", "20060102T150405"
	if day, err := time.Parse(dateLayout, end.Text); err == nil {
		end.Text = day.AddDate(0, 0, -1).Format(dateLayout)
	} else if wall, err := time.Parse(wallLayout, strings.TrimSuffix(end.Text, "Z")); err == nil && end == start {
		end.Text = wall.Add(time.Second).Format(wallLayout) + end.Text[len(wallLayout):]
	}
	return end
}

func readZone(from *ical.Component) zimbraclient.Zone {
	zone := zimbraclient.Zone{ID: unescape(propOf(from, ical.PropTimezoneID).Value)}
	// The standard time comes first, and may be all.
	for _, observance := range from.Children {
		clock, _ := time.Parse("-0700", propOf(observance, ical.PropTimezoneOffsetTo).Value) // our own writing
		_, seconds := clock.Zone()
		if zone.Daylight = time.Duration(seconds) * time.Second; observance.Name == ical.CompTimezoneStandard {
			zone.Standard = zone.Daylight
		}
	}
	return zone
}
