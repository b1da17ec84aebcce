package verify

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/textproto"
	"regexp"
	"slices"
	"strings"
	"time"

	"e4l2zimbra/internal/engine/account/diff"
	"e4l2zimbra/mapping/calendar"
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
		if isMadeByReply(stored, part, result.Calendar.Replies) {
			continue
		}
		read := component{Component: stored}
		for _, file := range stored.Files {
			sum, err := m.digestOfStored(ctx, file)
			if err != nil {
				return "", err
			}
			read.files = append(read.files, sum)
		}
		got = append(got, read)
	}
	got[0].Rule = withEndAsSent(got[0].Rule, want[0].Component)
	if difference := diff.First(seriesFacts(want), seriesFacts(got)); difference != "" || len(want) == 1 {
		return difference, nil
	}
	return m.hiddenOccurrence(ctx, result.ID, want[1:])
}

// isMadeByReply knows the exception in which Zimbra notes an answer to one occurrence.
func isMadeByReply(stored zimbraclient.Component, part zimbraclient.CalendarItem, replies []zimbraclient.Reply) bool {
	original := stored.RecurrenceID
	return original.Text != "" && slices.ContainsFunc(replies, func(r zimbraclient.Reply) bool { return r.Occurrence.Is(original) }) &&
		!slices.ContainsFunc(part.Exceptions, func(i zimbraclient.Invite) bool { return i.Component.RecurrenceID.Is(original) })
}

// hiddenOccurrence asks as a calendar does, since Zimbra can hold a changed
// occurrence and yet show it as the series has it.
func (m *mailbox) hiddenOccurrence(ctx context.Context, id zimbraclient.ID, changed []component) (string, error) {
	const margin = 48 * time.Hour // a date has no zone
	starts := make([]time.Time, len(changed))
	for i, c := range changed {
		starts[i] = parseAsUTC(c.Start.Text)
	}
	from, to := slices.MinFunc(starts, time.Time.Compare), slices.MaxFunc(starts, time.Time.Compare)
	result, err := m.zimbra.RunOne(ctx, zimbraclient.GetInstances{ID: id, From: from.Add(-margin), To: to.Add(margin)})
	if err != nil {
		return "", err
	}
	for _, c := range changed {
		shown := zimbraclient.Instance{Original: c.RecurrenceID.Text, Changed: true}
		if !c.RecurrenceID.UTC.IsZero() {
			shown.Original = c.RecurrenceID.UTC.Format(wallLayout) + "Z"
		}
		if !slices.Contains(result.Calendar.Instances, shown) {
			return "the calendar does not show the change to the occurrence " + c.RecurrenceID.Text, nil
		}
	}
	return "", nil
}

func seriesFacts(components []component) []diff.Fact {
	slices.SortStableFunc(components, func(a, b component) int { return cmp.Compare(a.RecurrenceID.Text, b.RecurrenceID.Text) })
	facts := []diff.Fact{{"the number of changed occurrences", fmt.Sprint(len(components))}}
	for _, c := range components {
		for _, each := range c.facts() {
			if c.RecurrenceID.Text != "" {
				each.Name += " of the occurrence " + c.RecurrenceID.Text
			}
			facts = append(facts, each)
		}
	}
	return facts
}

// facts leaves out the attendees' answers, which go on arriving in Zimbra.
func (c component) facts() []diff.Fact {
	return []diff.Fact{
		{"start", c.onClock(c.Start)}, {"end", c.onClock(c.End)},
		{"rule", unordered(strings.Split(c.Rule, ";"))},
		{"excluded dates", eachUnordered(c.Excluded, func(date zimbraclient.DateTime) string { return date.Text })},
		{"summary", c.Summary}, {"location", c.Location}, {"description", strings.TrimSpace(calendar.Storable(c.Description))},
		{"attachments", unordered(c.files)},
		{"status", fmt.Sprint(c.Status, c.PercentComplete)}, {"privacy", c.Class}, {"free or busy", c.FreeBusy}, {"priority", fmt.Sprint(c.Priority)},
		{"organizer", personText(c.Organizer)},
		{"attendees", eachUnordered(c.Attendees, func(a zimbraclient.Attendee) string { return personText(a.Person) + a.Role })},
		{"reminder", eachUnordered(c.Alarms, func(a zimbraclient.Alarm) string { return fmt.Sprint(a.At.Text, a.Lead) })},
	}
}

func personText(p zimbraclient.Person) string { return p.Name + "\x00" + strings.ToLower(p.Address) }

func unordered(values []string) string {
	return strings.Join(slices.Sorted(slices.Values(values)), " ")
}

func eachUnordered[T any](values []T, text func(T) string) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = text(value)
	}
	return unordered(texts)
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

// readInvite gives what Zimbra should answer for an invite.
func readInvite(invite zimbraclient.Invite, withContent bool) (read component, _ error) {
	read.Component = invite.Component
	if !read.AllDay && read.End.Text != "" && read.End.UTC.Equal(read.Start.UTC) {
		// A timed event lasts at least a second (Invite.validateDuration).
		read.End = read.Start
		read.End.Text = parseAsUTC(read.End.Text).Add(time.Second).Format(wallLayout) + read.End.Text[len(wallLayout):]
	}
	if !withContent {
		return read, nil
	}
	var unparsed error
	err := diff.Stream(invite.MIME.Write, func(r *bufio.Reader) {
		var header textproto.MIMEHeader
		header, unparsed = textproto.NewReader(r).ReadMIMEHeader()
		if unparsed == nil {
			unparsed = diff.EachLeaf(header, r, read.addPart)
		}
	})
	return read, cmp.Or(err, unparsed)
}

func (c *component) addPart(part diff.Leaf) error {
	switch {
	case part.IsFile:
		part.Exact = true // as Zimbra serves it
		sum, err := diff.Digest(part.Write)
		c.files = append(c.files, sum)
		return err
	case part.MediaType == "text/plain":
		text, err := io.ReadAll(part.Body)
		c.Description = string(text)
		return err
	default:
		return nil
	}
}

const wallLayout = "20060102T150405"

// parseAsUTC reads a date or a time as if it were in UTC.
func parseAsUTC(text string) time.Time {
	text = strings.TrimSuffix(text, "Z")
	at, _ := time.Parse(wallLayout[:min(len(text), len(wallLayout))], text)
	return at
}

var until = regexp.MustCompile(`;UNTIL=([0-9TZ]+)`)

// seriesLimits lie just within Zimbra's defaults, in years, months and days.
var seriesLimits = map[string][3]int{
	"FREQ=DAILY": {0, 0, 728}, "FREQ=WEEKLY": {0, 0, 519*7 - 1}, "FREQ=MONTHLY": {0, 359, -4}, "FREQ=YEARLY": {99, 0, -2},
}

// withEndAsSent takes back the end that Zimbra's XML form gives a rule at its
// limit, past which it shows no occurrence in any case.
func withEndAsSent(stored string, sent zimbraclient.Component) string {
	got := until.FindStringSubmatch(stored)
	if got == nil {
		return stored
	}
	frequency, _, _ := strings.Cut(sent.Rule, ";")
	limit := seriesLimits[frequency]
	end := parseAsUTC(got[1])
	want := until.FindStringSubmatch(sent.Rule)
	if end.Before(parseAsUTC(sent.Start.Text).AddDate(limit[0], limit[1], limit[2])) || want != nil && end.After(parseAsUTC(want[1])) {
		return stored
	}
	return until.ReplaceAllString(stored, "") + until.FindString(sent.Rule)
}
