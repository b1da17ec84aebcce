package calendar

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	rt "e4l2zimbra/mapi/recurrence/recurrencetest"
	"e4l2zimbra/zimbraclient"
)

var cut = utc("2027-01-02")

// inZimbra gives what the simulated Zimbra holds once it has been sent these appointments.
func inZimbra(t *testing.T, place string, items ...*mapi.Item) []zimbrasim.CalendarItem {
	t.Helper()
	ctx := contextIn(t, place)
	sim := zimbrasim.New(zimbrasim.Options{Accounts: []string{ctx.Owner}})
	t.Cleanup(sim.Close)
	server := httptest.NewServer(sim)
	defer server.Close()
	client, err := zimbraclient.New(zimbraclient.Options{URL: server.URL})
	check(t, err)
	account, err := client.Account(t.Context(), ctx.Owner, zimbrasim.DefaultPassword)
	check(t, err)
	for i, item := range items {
		entry, err := Appointment(item, ctx, new(finding.List))
		check(t, err)
		for _, part := range entry.Parts(strconv.Itoa(i), "STAMP") {
			_, err := account.Do(t.Context(), zimbraclient.SetCalendarItem{Folder: zimbraclient.CalendarFolder, CalendarItem: part})
			check(t, err)
		}
	}
	return sim.Mailbox(ctx.Owner).Snapshot().CalendarItems
}

func seriesItem(subject string, blob rt.Blob, allDay bool) *mapi.Item {
	return itemOf(repeating(blob), mapi.Props{pid.Subject: subject, pid.AppointmentSubType: allDay})
}

// randomSeries is what Outlook shows of a pattern. Whole days count as days of UTC.
type randomSeries struct {
	blob   rt.Blob
	allDay bool
	spans  []rt.Span
}

func oldSeries(random *rand.Rand, place *time.Location) (s randomSeries) {
	s.allDay = random.IntN(4) == 0
	if s.allDay {
		place = time.UTC
	}
	for s.blob.Start.Year() < 1995 || s.blob.Start.After(cut) {
		s.blob, s.spans = rt.RandomSeries(random, place, s.allDay)
	}
	slices.SortFunc(s.spans, byStart)
	return s
}

func byStart(a, b rt.Span) int { return cmp.Compare(a.Start, b.Start) }

// lastDay is as far as Zimbra has to show the series.
func (s randomSeries) lastDay() time.Time {
	switch {
	case s.blob.Count > 0 || !s.blob.End.IsZero():
		return time.Date(2039, time.December, 1, 0, 0, 0, 0, time.UTC)
	case s.blob.Type == rt.Day:
		return cut.Add(700 * day)
	}
	return cut.Add(3600 * day)
}

// check compares the days from one midnight to another.
func (s randomSeries) check(t *testing.T, parts []zimbrasim.CalendarItem, from, to time.Time) {
	t.Helper()
	want := slices.DeleteFunc(slices.Clone(s.spans), func(s rt.Span) bool { return s.End <= from.Unix() || s.Start >= to.Unix() })
	if s.allDay {
		// These hours are on the same days in the account's zone, Los Angeles.
		from, to = from.Add(9*time.Hour), to.Add(6*time.Hour)
	}
	var got []rt.Span
	for _, part := range parts {
		for _, in := range part.Instances(from, to) {
			if in.AllDay {
				in.Start, in.End = inUTC(in.Start), inUTC(in.End)
			}
			got = append(got, rt.Span{Start: in.Start.Unix(), End: in.End.Truncate(time.Minute).Unix()})
		}
	}
	slices.SortFunc(got, byStart)
	if !slices.Equal(got, want) {
		t.Fatalf("from %v to %v Zimbra shows %d occurrences and Outlook %d, or others, of %+v", from, to, len(got), len(want), s.blob)
	}
}

func inUTC(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}

func TestZimbraShowsWhatOutlookShowed(t *testing.T) {
	for seed, name := range []string{"America/New_York", "Australia/Sydney", "Europe/Moscow", "Asia/Kathmandu"} {
		place, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		random := rand.New(rand.NewPCG(uint64(seed), 2))
		all := make([]randomSeries, scale.Count(6, 25))
		items := make([]*mapi.Item, len(all))
		for i := range all {
			all[i] = oldSeries(random, place)
			items[i] = seriesItem(strconv.Itoa(i), all[i].blob, all[i].allDay)
		}
		stored := inZimbra(t, name, items...)
		for i, s := range all {
			parts := slices.DeleteFunc(slices.Clone(stored), func(item zimbrasim.CalendarItem) bool { return item.Name != strconv.Itoa(i) })
			s.check(t, parts, s.blob.Start.Add(-30*day), s.lastDay())

			// Days around the seams between the parts, and some with an occurrence.
			days := []time.Time{cut}
			for _, part := range parts {
				days = append(days, part.Start, time.Unix(s.spans[random.IntN(len(s.spans))].Start, 0))
			}
			for _, middle := range days {
				for at := inUTC(middle).Add(-3 * day); at.Before(middle.Add(3*day)) && at.Before(s.lastDay()); at = at.Add(day) {
					s.check(t, parts, at, at.Add(day))
				}
			}
		}
	}
}

func TestBirthdaysKeepTheirUIDAtTheCut(t *testing.T) {
	for _, year := range []int{1604, 1921, 1950, 1969, 2001} {
		born := time.Date(year, time.May, 5, 0, 0, 0, 0, time.UTC)
		blob := rt.Blob{Frequency: rt.Yearly, Type: rt.Month, Period: 12, Days: 5, Start: born, EndMinute: 1440}
		shown := 0
		for _, part := range inZimbra(t, "UTC", seriesItem("Birthday", blob, true)) {
			shown += len(part.Instances(born, cut.AddDate(25, 0, 0)))
			if coming := len(part.Instances(cut, cut.AddDate(1, 0, 0))) > 0; coming == strings.Contains(part.UID, "-from-") {
				t.Errorf("born in %d: the part from %v has the UID %s", year, part.Start, part.UID)
			}
		}
		if want := cut.Year() + 25 - year; shown != want {
			t.Errorf("born in %d: %d birthdays, want %d", year, shown, want)
		}
	}
}

// daily has a changed occurrence for each message.
func daily(changes ...*mapi.Item) *mapi.Item {
	blob := rt.Blob{Frequency: rt.Daily, Period: 1440, Start: cut, Count: 9, EndMinute: 60}
	var attachments []mapi.Attachment
	for i, message := range changes {
		at := cut.AddDate(0, 0, i)
		blob.Exceptions = append(blob.Exceptions, rt.Exception{Original: at, Start: at, End: at.Add(time.Hour)})
		message.Props[pid.ExceptionReplaceTimeUTC] = at
		attachments = append(attachments, mapi.Attachment{Props: mapi.Props{pid.AttachmentFlags: int64(attachmentIsException)}, Embedded: message})
	}
	return withFiles(seriesItem("Review", blob, false), attachments...)
}

func withBody(item *mapi.Item, body string) *mapi.Item {
	item.Props[pid.Body] = body
	return item
}

func withFiles(item *mapi.Item, files ...mapi.Attachment) *mapi.Item {
	item.Attachments = files
	return item
}

func TestZimbraKeepsEveryBodyAndFile(t *testing.T) {
	text := func(body string) *mapi.Item { return withBody(itemOf(), body) }
	// The longer text has the fewer bytes.
	long, short, path := strings.Repeat("a", 4097), strings.Repeat("ä", 4096), `see \\files\news and C:\New`
	for name, test := range map[string]struct {
		item *mapi.Item
		want []string
	}{
		"a file on a later occurrence only": {daily(text("one"), withFiles(text("two"), fileOf("a.txt", "A"))), []string{"", "one", "two a.txt=A"}},
		"a long text on a later occurrence": {daily(text(short), text(long)), []string{"", short, long}},
		"file paths":                        {withBody(daily(text(path+"!")), path), []string{path, path + "!"}},
		"a web page beside a long text":     {withFiles(withBody(daily(), long), fileOf("a.html", "<p>A</p>")), []string{long + " a.html=<p>A</p>"}},
	} {
		item := inZimbra(t, "UTC", test.item)[0]
		slices.SortFunc(item.Exceptions, func(a, b zimbrasim.Invite) int { return a.Start.Compare(b.Start) })
		var got []string
		for _, invite := range append([]zimbrasim.Invite{item.Invite}, item.Exceptions...) {
			content := invite.Description + invite.HTML
			for _, file := range invite.Attachments {
				content += fmt.Sprintf(" %s=%s", file.Name, file.Bytes())
			}
			got = append(got, content)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: Zimbra has %.40q, want %.40q", name, got, test.want)
		}
	}
}

func TestOccurrencesWithTheSameTimesAllShow(t *testing.T) {
	for allDay, length := range map[bool]time.Duration{false: time.Hour, true: day} {
		blob := rt.Blob{Frequency: rt.Daily, Period: 1440, Start: cut, Count: 3, EndMinute: int(length.Minutes())}
		for i := range 2 {
			blob.Exceptions = append(blob.Exceptions, rt.Exception{Original: cut.AddDate(0, 0, i+1), Start: cut, End: cut.Add(length)})
		}
		item := inZimbra(t, "UTC", seriesItem("Review", blob, allDay))[0]
		if shown := item.Instances(cut.Add(-day), cut.Add(2*day)); len(shown) != 3 {
			t.Errorf("all day %v: Zimbra shows %v, want 3 occurrences", allDay, shown)
		}
	}
}
