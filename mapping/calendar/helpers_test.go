package calendar

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"testing"
	"testing/fstest"
	"time"
	_ "time/tzdata"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	rt "e4l2zimbra/mapi/recurrence/recurrencetest"
	"e4l2zimbra/mapping/address"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/stream"
	"e4l2zimbra/zimbraclient"
)

// tester is what testing.T and rapid.T have in common.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

func check(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// utc reads "2006-01-02" or "2006-01-02 15:04".
func utc(text string) time.Time {
	moment, err := time.Parse("2006-01-02 15:04"[:len(text)], text)
	if err != nil {
		panic(err)
	}
	return moment
}

func contextIn(t tester, place string) *model.Context {
	zone, err := time.LoadLocation(place)
	check(t, err)
	return &model.Context{
		Key: finding.NewKey("ann", "1"), Owner: "ann@example.org", Zone: zone, Cut: utc("2027-01-02"),
		Directory: address.NewDirectory([]address.Person{
			{Source: "ann", Target: "ann@example.org", Aliases: []string{"ann@old.example.org"}},
			{Source: "bob", Target: "bob@example.org", Aliases: []string{"bob@old.example.org"}},
		}, nil),
	}
}

func itemOf(props ...mapi.Props) *mapi.Item {
	item := &mapi.Item{Props: mapi.Props{pid.Subject: "Review", pid.LastModificationTime: utc("2020-05-05 05:05")}}
	for _, more := range props {
		maps.Copy(item.Props, more)
	}
	return item
}

func between(start, end string) mapi.Props {
	return mapi.Props{pid.AppointmentStartWhole: utc(start), pid.AppointmentEndWhole: utc(end)}
}

func repeating(blob rt.Blob) mapi.Props {
	return mapi.Props{pid.Recurring: true, pid.AppointmentRecur: mapi.BlobOf(blob.Appointment())}
}

// mondays gives a weekly series from 10:00 to 11:00.
func mondays(start string, count int) rt.Blob {
	return rt.Blob{Frequency: rt.Weekly, Type: rt.Week, Period: 1, Days: 1 << time.Monday, Start: utc(start), Count: count, StartMinute: 600, EndMinute: 660}
}

func fileOf(name, data string) mapi.Attachment {
	return mapi.Attachment{Props: mapi.Props{pid.AttachLongFilename: name, pid.AttachData: mapi.BlobOf([]byte(data))}}
}

// result is an entry as Zimbra gets it.
type result struct {
	*mapitest.Calendar
	entry    *Entry
	found    finding.List
	parts    []zimbraclient.CalendarItem
	messages [][]byte
}

func (r result) main() *mapitest.CalendarComponent { return r.Components[0] }

type mapFunc func(*mapi.Item, *model.Context, *finding.List) (*Entry, error)

func run(t tester, mapItem mapFunc, item *mapi.Item, ctx *model.Context) result {
	t.Helper()
	var r result
	var err error
	r.entry, err = mapItem(item, ctx, &r.found)
	check(t, err)
	r.parts = r.entry.Parts("UID", "STAMP")
	for _, part := range r.parts {
		for _, invite := range append([]zimbraclient.Invite{part.Default}, part.Exceptions...) {
			r.messages = append(r.messages, bytesOf(t, invite.MIME))
		}
	}
	r.Calendar, err = mapitest.ParseInvites(r.messages...)
	check(t, err)
	return r
}

func inBerlin(t tester, item *mapi.Item) result {
	t.Helper()
	return run(t, Appointment, item, contextIn(t, "Europe/Berlin"))
}

func bytesOf(t tester, content stream.Content) []byte {
	var data bytes.Buffer
	check(t, content.Write(&data))
	return data.Bytes()
}

func (r result) export(t tester) ([]byte, fstest.MapFS) {
	name := func(i int) string { return "a: file #" + strconv.Itoa(i) }
	files := fstest.MapFS{}
	for i, file := range r.entry.Files {
		files[name(i)] = &fstest.MapFile{Data: bytesOf(t, file.Content)}
	}
	var ics bytes.Buffer
	check(t, r.entry.WriteICS(&ics, "UID", name))
	return ics.Bytes(), files
}

func (r result) instances(t tester) []mapitest.Instance {
	t.Helper()
	instances, err := r.Instances(utc("2040-01-01"))
	check(t, err)
	return instances
}

// wantStarts takes times in UTC, or dates.
func (r result) wantStarts(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, instance := range r.instances(t) {
		if instance.AllDay {
			got = append(got, instance.Start.Format(time.DateOnly))
		} else {
			got = append(got, instance.Start.Format("2006-01-02 15:04"))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("starts are %q, want %q", got, want)
	}
}

func (r result) wantFindings(t *testing.T, want ...finding.Rule) {
	t.Helper()
	if len(r.found) != len(want) || slices.ContainsFunc(want, func(rule finding.Rule) bool { return !r.found.Has(rule) }) {
		t.Errorf("findings are %v, want %v", r.found, want)
	}
}

// wantValues takes names and values in turn. An empty value must be absent.
func wantValues(t *testing.T, c *mapitest.CalendarComponent, pairs ...string) {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if got := c.Value(pair[0]); got != pair[1] {
			t.Errorf("%s is %q, want %q", pair[0], got, pair[1])
		}
	}
}

func wantFiles(t *testing.T, c *mapitest.CalendarComponent, want ...string) {
	t.Helper()
	var got []string
	for _, file := range c.Content.Files {
		got = append(got, file.Name)
	}
	if !slices.Equal(got, want) {
		t.Errorf("files are %q, want %q", got, want)
	}
}
