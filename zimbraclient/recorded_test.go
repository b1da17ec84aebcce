package zimbraclient

import (
	"encoding/xml"
	"errors"
	"iter"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/internal/testutil/shareddata"
)

// recorded gives the response of a pair that Zimbra's own code answered.
func recorded(t *testing.T, pair string) string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(shareddata.Dir(t, "zimbra"), pair+"-*.response.*"))
	if len(paths) != 1 {
		t.Fatalf("pair %s: found %q", pair, paths)
	}
	data, err := os.ReadFile(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// replay gives an account that gets the response for whatever it asks.
func replay(t *testing.T, pair string) *fake {
	t.Helper()
	return newFake(t, respond(http.StatusOK, recorded(t, pair)))
}

// recordedMember reads a pair's response, or one member if it is a batch.
func recordedMember(t *testing.T, pair string, member int) (response memberResponse) {
	t.Helper()
	_, body, _ := strings.Cut(recorded(t, pair), "<soap:Body>")
	decoder := xml.NewDecoder(strings.NewReader(strings.TrimPrefix(body, `<BatchResponse xmlns="urn:zimbra">`)))
	for range member {
		if err := decoder.Decode(new(struct{})); err != nil {
			t.Fatal(err)
		}
	}
	if err := decoder.Decode(&response); err != nil {
		t.Fatal(err)
	}
	return response
}

// decoded reads a recorded response as the result of a request.
func decoded(t *testing.T, pair string, member int, request Request) Result {
	t.Helper()
	response := recordedMember(t, pair, member)
	response.RequestID = "0"
	batch := newFake(t, hangUp).NewBatch()
	if err := batch.Add(t.Context(), request); err != nil {
		t.Fatal(err)
	}
	results, err := batch.results([]*memberResponse{&response})
	if err != nil {
		t.Fatalf("pair %s: %v", pair, err)
	}
	return results[0]
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func collect(t *testing.T, listing iter.Seq2[Stored, error]) (items []Stored) {
	t.Helper()
	for item, err := range listing {
		if err != nil {
			t.Fatal(err)
		}
		items = append(items, item)
	}
	return items
}

func TestRecordedResults(t *testing.T) {
	invite := CalendarItem{Default: Invite{MIME: smallMail.MIME}}
	task := invite
	task.Task = true
	same(t, decoded(t, "25", 0, smallMail), Result{ID: 279, Rev: 21})
	same(t, decoded(t, "64", 0, CreateContact{}), Result{ID: 330, Rev: 67})
	same(t, decoded(t, "121", 1, ModifyContact{}), Result{ID: 265, Rev: 16})
	same(t, decoded(t, "100", 0, SetCalendarItem{CalendarItem: invite}), Result{ID: 259})
	same(t, decoded(t, "106", 0, SetCalendarItem{CalendarItem: task}), Result{ID: 281})
	same(t, decoded(t, "22", 0, CreateTag{}), Result{ID: 271})
	same(t, decoded(t, "135", 0, CreateMountpoint{}), Result{ID: 257, Rev: 2})
	same(t, decoded(t, "109", 0, GetMetadata{}), Result{Metadata: map[string]string{"batch": "7"}})
	same(t, strings.HasSuffix(string(decoded(t, "41", 0, GetMessage{}).Stored), "MIME-Version: 1.0\r\n\r\nBody text.\r\n"), true)
	same(t, decoded(t, "35", 0, GetMessage{}), Result{ID: 303})
	same(t, decoded(t, "112", 2, Silence{}), Result{})
	same(t, decoded(t, "134", 3, SetACL{}), Result{})
	same(t, decoded(t, "57", 1, smallMail), Result{Err: &Fault{CodeNoSuchItem, "no such item: 9999", map[string]string{"itemId": "9999"}}})
	if id := decoded(t, "97", 0, smallMail).ID; !strings.Contains(recorded(t, "97"), ":"+strconv.Itoa(int(id))+`"`) {
		t.Errorf("a qualified id reads as %d", id)
	}
}

func TestRecordedLoginsAndFaults(t *testing.T) {
	admin := Options{Admin: &Credentials{"admin@example.org", "secret"}}
	for pair, code := range map[string]string{"01": "", "06": "", "07": "", "02": CodeAuthFailed, "04": CodeAuthExpired, "47": CodeInvalidRequest} {
		if err := replay(t, pair).clientWith(t, admin).Login(t.Context()); code == "" && err != nil || code != "" && !IsFault(err, code) {
			t.Errorf("pair %s: %v", pair, err)
		}
	}
	_, body, _ := strings.Cut(strings.ReplaceAll(recorded(t, "55"), "\r", ""), "\n\n")
	if _, err := newFake(t, respond(http.StatusOK, body)).Do(t.Context(), mail(text("\xff"))); !errors.As(err, new(*TooLargeError)) {
		t.Error(err)
	}
}

func TestRecordedListings(t *testing.T) {
	folders, err := replay(t, "08").Folders(t.Context())
	calendar := Folder{ID: CalendarFolder, Parent: RootFolder, Name: "Calendar", View: AppointmentView, Flags: "#", Modified: 1}
	if err != nil || folders[0].ID != RootFolder || !slices.ContainsFunc(folders, func(f Folder) bool { return cmp.Equal(f, calendar) }) {
		t.Errorf("got %v, %v", folders, err)
	}
	tags, err := replay(t, "29").Tags(t.Context())
	if err != nil || !slices.Contains(tags, Tag{ID: 274, Name: "a,b", Count: 1}) {
		t.Errorf("got %v, %v", tags, err)
	}
	same(t, collect(t, replay(t, "110").Messages(t.Context(), Query{Above: 282, Header: "X-E4L-Key"})),
		[]Stored{{ID: 283, Folder: 2, Rev: 15, Date: time.UnixMilli(1798908967000), Sent: time.Date(2015, 3, 3, 9, 0, 0, 0, time.UTC), Size: 189, Stamp: "k2"}})
	for first, err := range replay(t, "58").Messages(t.Context(), Query{}) {
		same(t, err, nil)
		same(t, first.Tags, []string{"Important", "Implicit", "a,b"})
		break
	}
	same(t, collect(t, replay(t, "65").Contacts(t.Context(), Query{Header: "e4lId"}))[0],
		Stored{ID: 324, Folder: 7, Rev: 61, Modified: 61, Date: time.UnixMilli(1798908742000), Tags: []string{"Important"}, Stamp: "4711"})
}

func TestRecordedItems(t *testing.T) {
	same(t, decoded(t, "66", 0, GetContact{}).Contact.Members, []Member{{Address: `"Dave" <dave@example.com>`}, {Contact: 99999}, {Contact: 324}})

	series := decoded(t, "75", 0, GetCalendarItem{}).Calendar
	same(t, series.Default, Component{
		Summary: "Weekly", Description: "Notes", Fragment: "Notes", Status: "CONF", Class: "PUB", FreeBusy: "B",
		Modified: time.UnixMilli(1798908742000), Rule: "FREQ=WEEKLY;COUNT=5;INTERVAL=1;BYDAY=MO",
		Start: DateTime{"20240318T100000", "Europe/Berlin", time.UnixMilli(1710752400000)},
		End:   DateTime{"20240318T110000", "Europe/Berlin", time.UnixMilli(1710756000000)},
		Zones: []Zone{{ID: "Europe/Berlin", Standard: time.Hour, Daylight: 2 * time.Hour}},
	})
	same(t, series.Exceptions[0].RecurrenceID, DateTime{"20240325T100000", "Europe/Berlin", time.UnixMilli(1711357200000)})
	same(t, series.Exceptions[1].Status, "CANC")
	same(t, decoded(t, "78", 0, GetCalendarItem{}).Calendar.Default.Files,
		[]Part{{Item: 345, Invite: 344, Number: "2", Filename: "note.txt"}})

	ringing := decoded(t, "112", 1, GetCalendarItem{}).Calendar
	same(t, ringing.Default.XProps, []Attr{{"X-E4L-KEY", "a1"}})
	same(t, ringing.NextAlarm, time.UnixMilli(2088143100000))
	same(t, recordedMember(t, "107", 0).Task.calendarItem().Default.End.Text, "20060109")
}
