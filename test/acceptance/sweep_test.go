package acceptance_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
	rt "e4l2zimbra/mapi/recurrence/recurrencetest"
)

var (
	sweepSeed  = flag.Uint64("sweep-seed", 1, "the seed of the random texts and series")
	sweepItems = flag.Int("sweep-items", 0, "how many of each are migrated, if not the usual number")
)

func itemsToSweep() int { return cmp.Or(*sweepItems, scale.Count(8, 60)) }

const (
	tagClass                         = 0x001A001F
	lidLocation, lidAllDay, lidRecur = 0x8208, 0x8215, 0x8216
)

var oddPieces = []string{
	`"`, `17" `, `"a, b"`, `\`, `\n`, `\N`, `\\`, `\,`, "\t", ";", ":", ",", "=", "^", "^'", "^n", "'", "<b>", "&amp;", "]]>", "%s", "${x}",
	"\u0085", "\u0096", "\u00a0", "\u2028", "ß", "日本", "😀", "=?utf-8?q?x?=", "END:VEVENT", "word", " ", "  ",
}

// oddText is plain now and then, so that fields take each form beside the others.
func oddText(random *rand.Rand) string {
	var text strings.Builder
	for range random.IntN(3) * (1 + random.IntN(4)) {
		text.WriteString(oddPieces[random.IntN(len(oddPieces))])
	}
	return "a" + text.String() + "z"
}

// oddEvent is what a user typed into an appointment, a changed occurrence or a task.
type oddEvent struct{ subject, location, body, file string }

func newOddEvent(random *rand.Rand, number int) oddEvent {
	event := oddEvent{subject: fmt.Sprint(number, oddText(random), " "[:random.IntN(9)/8]), location: oddText(random)}
	event.body = strings.Repeat(oddText(random)+"\r\n"+oddText(random), 1+random.IntN(5)/4*600)
	if random.IntN(3) == 0 {
		event.file = oddText(random)
	}
	return event
}

func (e oddEvent) fill(item *bag.Bag) *bag.Bag {
	item.Delete(0x0E1D001F, 0x003D001F).Set(scene.SubjectTag, e.subject).Set(tagBody, e.body).SetNamed(bag.Appointment, lidLocation, bag.Unicode, e.location)
	if e.file != "" {
		company.Attach(item, company.File("notes.bin", e.file))
	}
	return item
}

func eventOf(read invite) oddEvent {
	event := oddEvent{subject: read.get("name"), location: read.get("loc"), body: strings.ReplaceAll(read.first("desc").Text, "\n", "\r\n")}
	for _, file := range read.files {
		event.file += string(file.Data)
	}
	return event
}

func TestProgramLeavesOddTextAlone(t *testing.T) {
	onEachZimbra(t, func(t *testing.T, s *site) {
		random := rand.New(rand.NewPCG(*sweepSeed, 1))
		b := company.NewBuilder(*sweepSeed, company.Anna)
		store := swapsim.NewMailbox(owner, swapsim.English)
		var checks []func(*account)
		for i := range itemsToSweep() {
			add := []func(*testing.T, *rand.Rand, *company.Builder, *swapsim.Store, oddEvent) func(*account){addOddMeeting, addOddSeries, addOddTask}[i%3]
			checks = append(checks, add(t, random, b, store, newOddEvent(random, i)))
		}
		found := s.migrateOne(company.Zone, store)
		for _, check := range checks {
			check(found)
		}
	})
}

func wantEvent(t *testing.T, read invite, want oddEvent) {
	t.Helper()
	if got := eventOf(read); got != want {
		t.Errorf("Zimbra has\n%.300q, want\n%.300q", got, want)
	}
	if start := strings.Fields(want.body)[0]; len(start) < 100 && !strings.ContainsAny(start, "\"\\\u0096") && !strings.HasPrefix(read.first("fr").Text, start) {
		t.Errorf("the fragment of %.100q is %q", want.body, read.first("fr").Text)
	}
}

func addOddMeeting(t *testing.T, random *rand.Rand, b *company.Builder, store *swapsim.Store, event oddEvent) func(*account) {
	// Names lose their odd blanks on the way, as in mail.
	name := func() string {
		return strings.Join(strings.Fields(strings.ReplaceAll(oddText(random), "\u0096", "")), " ")
	}
	guests := []company.Person{{Name: name(), Address: "one@example.net"}, {Name: name(), Address: "list-x=y@example.net"}}
	store.Add(swapsim.Calendar, event.fill(b.Meeting(guests...)))
	return func(found *account) {
		read := assert.One(t, found.named(event.subject)).invites[0]
		wantEvent(t, read, event)
		var got []company.Person
		for _, guest := range read.all("at") {
			got = append(got, company.Person{Name: guest.get("d"), Address: guest.get("a")})
		}
		if !slices.Equal(got, guests) || !read.is("isOrg") || len(read.all("alarm")) != 1 {
			t.Errorf("%q has the attendees %q, want %q, its owner as organizer and a reminder", event.subject, got, guests)
		}
	}
}

func addOddSeries(t *testing.T, random *rand.Rand, b *company.Builder, store *swapsim.Store, event oddEvent) func(*account) {
	start := time.Date(2020, time.February, 3, 9, 0, 0, 0, time.UTC)
	changed := newOddEvent(random, 0)
	series := b.Series(company.Pattern{
		Frequency: company.Weekly, Start: start, Length: time.Hour, Count: 4, Deleted: []int{0}, Changed: []company.Change{{Occurrence: 2, Shift: 24 * time.Hour}},
	})
	changed.fill(series.Attachments[0].Embedded)
	store.Add(swapsim.Calendar, event.fill(series))
	changed.file = cmp.Or(changed.file, event.file)
	return func(found *account) {
		read := assert.One(t, found.named(event.subject))
		wantEvent(t, read.invites[0], event)
		wantEvent(t, assert.One(t, read.invites[1:]), changed)
		var got []string
		for _, in := range shown([]*entry{read}, start.AddDate(-1, 0, 0), start.AddDate(1, 0, 0)) {
			got = append(got, in.start.Format("02 15:04 ")+in.name)
		}
		if want := []string{"10 08:00 " + event.subject, "18 08:00 " + changed.subject, "24 08:00 " + event.subject}; !slices.Equal(got, want) || !read.found {
			t.Errorf("the calendar shows %q, want %q; a search finds it: %v", got, want, read.found)
		}
	}
}

func addOddTask(t *testing.T, _ *rand.Rand, b *company.Builder, store *swapsim.Store, event oddEvent) func(*account) {
	store.Add(swapsim.Tasks, event.fill(b.Task()))
	return func(found *account) {
		read := assert.One(t, found.named(event.subject)).invites[0]
		got := eventOf(read)
		// A task has no place, and its details follow its text.
		event.location = ""
		if strings.HasPrefix(got.body, event.body+"\r\n\r\n") {
			event.body = got.body
		}
		wantEvent(t, read, event)
	}
}

// randomSeries is what Outlook shows of a pattern. Whole days count as days of UTC.
type randomSeries struct {
	subject string
	blob    rt.Blob
	spans   []rt.Span
}

// lastDay is as far as Zimbra has to show the series.
func (r randomSeries) lastDay(today time.Time) time.Time {
	last := time.Date(lastYear, time.December, 1, 0, 0, 0, 0, time.UTC)
	switch {
	case r.blob.Count > 0 || !r.blob.End.IsZero():
		return last
	case r.blob.Type == rt.Day:
		return slices.MinFunc([]time.Time{last, today.AddDate(0, 0, 700)}, time.Time.Compare)
	}
	return slices.MinFunc([]time.Time{last, today.AddDate(0, 0, 3600)}, time.Time.Compare)
}

func addRandomSeries(random *rand.Rand, place *time.Location, store *swapsim.Store, number int) (r randomSeries) {
	allDay := random.IntN(4) == 0
	if allDay {
		place = time.UTC
	}
	for r.blob.Start.Year() < 1995 || r.blob.Start.Year() > 2026 {
		r.blob, r.spans = rt.RandomSeries(random, place, allDay)
	}
	// The quote has it sent in Zimbra's XML, and the file has Zimbra keep its message.
	r.subject = fmt.Sprint(number, []string{"", `"`}[random.IntN(2)])
	item := bag.New().Set(tagClass, "IPM.Appointment").Set(scene.SubjectTag, r.subject).
		SetNamed(bag.Appointment, lidRecur, bag.Binary, r.blob.Appointment()).SetNamed(bag.Appointment, lidAllDay, bag.Bool, allDay)
	if random.IntN(2) == 0 {
		company.Attach(item, company.File("agenda.txt", "agenda"))
	}
	store.Add(swapsim.Calendar, item)
	return r
}

func TestProgramLeavesRandomSeriesAlone(t *testing.T) {
	scale.FullOnly(t)
	zones := []string{"America/New_York", "Australia/Sydney", "Europe/Moscow", "Asia/Kathmandu"}
	for i, zone := range scale.Cases(1, zones) {
		t.Run(zone, func(t *testing.T) {
			onEachZimbra(t, func(t *testing.T, s *site) {
				place, err := time.LoadLocation(zone)
				assert.NoError(t, err)
				random := rand.New(rand.NewPCG(*sweepSeed, uint64(i)))
				store := swapsim.NewMailbox(owner, swapsim.English)
				all := make([]randomSeries, itemsToSweep()/len(zones))
				for number := range all {
					all[number] = addRandomSeries(random, place, store, number)
				}
				found := s.migrateOne(zone, store)
				for _, series := range all {
					series.check(t, found.named(series.subject))
				}
			})
		})
	}
}

func (r randomSeries) check(t *testing.T, parts []*entry) {
	last := r.lastDay(time.Now())
	want := slices.DeleteFunc(slices.Clone(r.spans), func(s rt.Span) bool { return s.Start >= last.Unix() })
	slices.SortFunc(want, func(a, b rt.Span) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) })
	var got []rt.Span
	for _, in := range shown(parts, time.Time{}, last) {
		got = append(got, rt.Span{Start: in.start.Unix(), End: in.end.Truncate(time.Minute).Unix()})
	}
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || got[i] != want[i] {
			t.Errorf("%s: Zimbra shows %d occurrences and Outlook %d, which differ from number %d on: %v and %v of %+v",
				r.subject, len(got), len(want), i+1, got[i:min(i+1, len(got))], want[i:min(i+1, len(want))], r.blob)
			return
		}
	}
}
