package zimbraclient

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"image"
	"image/png"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/internal/sim/zimbrasim"
)

// The contract holds for the simulator and for a real Zimbra alike. For the
// latter, set E4L2ZIMBRA_TEST_ZIMBRA_URL (its admin port), _ADMIN, _PASSWORD and
// _ACCOUNT. The tests work in a folder of their own, which they remove.
func TestContract(t *testing.T) {
	const prefix = "E4L2ZIMBRA_TEST_ZIMBRA_"
	t.Run("simulator", func(t *testing.T) {
		_, url := simulate(t, zimbrasim.Options{Accounts: []string{"ann@example.org"}})
		runContract(t, url, Credentials{zimbrasim.AdminName, zimbrasim.AdminPassword}, "ann@example.org")
	})
	t.Run("real", func(t *testing.T) {
		if os.Getenv(prefix+"URL") == "" {
			t.Skip(prefix + "URL is not set")
		}
		runContract(t, os.Getenv(prefix+"URL"), Credentials{os.Getenv(prefix + "ADMIN"), os.Getenv(prefix + "PASSWORD")}, os.Getenv(prefix+"ACCOUNT"))
	})
}

func simulate(t *testing.T, options zimbrasim.Options) (*zimbrasim.Server, string) {
	t.Helper()
	sim := zimbrasim.New(options)
	t.Cleanup(sim.Close)
	server := httptest.NewServer(sim)
	t.Cleanup(server.Close)
	return sim, server.URL
}

func open(t *testing.T, options Options, address, password string) *Account {
	t.Helper()
	client, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	account, err := client.Account(t.Context(), address, password)
	if err != nil {
		t.Fatal(err)
	}
	return account
}

// sandbox is a folder that one test has to itself.
type sandbox struct {
	*testing.T
	*Account
	peer   *Account // the administrator's own mailbox
	folder ID
	unique string
}

func runContract(t *testing.T, url string, admin Credentials, address string) {
	options := Options{URL: url, Admin: &admin}
	account, peer := open(t, options, address, ""), open(t, options, admin.Username, "")
	for name, test := range map[string]func(sandbox){
		"info": sandbox.info, "mail": sandbox.mail, "changes": sandbox.changes, "batches": sandbox.batches, "paging": sandbox.paging,
		"folders": sandbox.folders, "sharing": sandbox.sharing, "contacts": sandbox.contacts, "series": sandbox.series, "task": sandbox.task,
		"odd series": sandbox.oddSeries,
	} {
		t.Run(name, func(t *testing.T) {
			s := sandbox{T: t, Account: account, peer: peer, unique: "e4l2zimbra-test-" + rand.Text()}
			s.folder = s.do(CreateFolder{RootFolder, s.unique, MessageView, "i"}).ID
			s.afterwards(account, DeleteFolder{s.folder})
			test(s)
		})
	}
}

func (s sandbox) afterwards(account *Account, request Request) {
	s.Cleanup(func() {
		if _, err := account.Do(context.Background(), request); err != nil {
			s.Error(err)
		}
	})
}

func (s sandbox) do(request Request) Result {
	s.Helper()
	result, err := s.Do(s.Context(), request)
	s.must(err)
	return result
}

func (s sandbox) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s sandbox) faults(request Request, code string) {
	s.Helper()
	if _, err := s.Do(s.Context(), request); !IsFault(err, code) {
		s.Errorf("%T: got %v, want %s", request, err, code)
	}
}

func (s sandbox) tag() string {
	name := s.unique + ", Grün"
	s.afterwards(s.Account, DeleteTag{s.do(CreateTag{name, 5}).ID})
	return name
}

func (s sandbox) message(stamp, body string) AddMessage {
	return AddMessage{s.folder, Message{MIME: text("Subject: Test\r\nX-Stamp: " + stamp + "\r\n\r\n" + body)}}
}

func (s sandbox) stored(id ID) Stored {
	s.Helper()
	items := collect(s.T, s.Messages(s.Context(), Query{IDs: []ID{id, id + 1_000_000}, Header: "X-Stamp"}))
	if len(items) != 1 {
		s.Fatalf("message %d: got %v", id, items)
	}
	return items[0]
}

func (s sandbox) find(account *Account, id ID) Folder {
	s.Helper()
	folders, err := account.Folders(s.Context())
	s.must(err)
	at := slices.IndexFunc(folders, func(f Folder) bool { return f.ID == id })
	if at < 0 {
		s.Fatalf("folder %d is not listed", id)
	}
	return folders[at]
}

func (s sandbox) part(part Part) string {
	var got strings.Builder
	s.must(s.DownloadPart(s.Context(), part, &got))
	return got.String()
}

func (s sandbox) info() {
	info, err := s.Info(s.Context())
	s.must(err)
	if info.ID == "" || info.ID == s.peer.ID() || info.Version == "" || info.UploadLimit <= 0 {
		s.Errorf("got %+v", info)
	}
	if _, err := s.client.Account(s.Context(), s.unique+s.Address(), ""); !IsFault(err, CodeNoSuchAccount) {
		s.Errorf("a missing account: %v", err)
	}
}

func (s sandbox) mail() {
	for i, body := range []string{"plain <&>\r\n", "bare\nend\r\n", "\x1b$B\r\n", "Grüße <&> 😀\r\n \r\n", "Gr\xfc\xdfe\r\n", "a]]>b\r\n", strings.Repeat("0123456789abcd\r\n", 140_000)} {
		request := s.message("k", body)
		var want, got bytes.Buffer
		s.must(request.MIME.Write(&want))
		id := s.do(request).ID
		s.must(s.Download(s.Context(), id, &got))
		if !bytes.Equal(got.Bytes(), want.Bytes()) {
			s.Errorf("%.20q: got %.200q", body, got.String())
		}
		// An answer has the exact bytes or none.
		if inAnswer := s.do(GetMessage{id}).Stored; (i == 0 || inAnswer != nil) && !bytes.Equal(inAnswer, want.Bytes()) {
			s.Errorf("%.20q: the answer has %.200q", body, inAnswer)
		}
	}
}

func (s sandbox) changes() {
	request := s.message("k1", "text\r\n")
	request.Flags = "uf"
	request.Tags = []string{s.tag()}
	request.Received = time.Unix(1136214245, 0)
	added := s.do(request)
	got := s.stored(added.ID)
	same(s.T, got, Stored{
		ID: added.ID, Folder: s.folder, Rev: added.Rev, Size: got.Size,
		Flags: "fu", Tags: request.Tags, Date: request.Received, Stamp: "k1",
	})
	s.do(MarkRead{added.ID, true})
	same(s.T, s.stored(added.ID).Flags, "f")
	below := s.do(CreateFolder{s.folder, "Below", MessageView, "i"}).ID
	s.do(Move{added.ID, below})
	s.do(Retag{added.ID, "u", nil})
	got = s.stored(added.ID)
	if got.Folder != below || got.Flags != "u" || got.Tags != nil || got.Rev != added.Rev {
		s.Errorf("got %+v", got)
	}
	s.do(Delete{added.ID})
	if err := s.Download(s.Context(), added.ID, new(bytes.Buffer)); !IsFault(err, CodeNoSuchItem) {
		s.Errorf("a deleted message: %v", err)
	}
}

func (s sandbox) batches() {
	marker := SetMetadata{s.folder, "test", []Attr{{"batch", "7"}}}
	answer, err := send(s.T, s.NewBatch(), s.message("a", ""), Move{1 << 30, s.folder}, marker, GetMetadata{s.folder, "test"})
	s.must(err)
	first := answer.Results[0]
	if !IsFault(answer.Results[1].Err, CodeNoSuchItem) || answer.Results[3].Metadata["batch"] != "7" || answer.Token <= first.Rev {
		s.Errorf("got %+v", answer)
	}
	s.do(MarkRead{first.ID, false})
	marker.Item = first.ID
	answer, err = send(s.T, s.NewGuardedBatch(Guard{Token: answer.Token}), marker, Delete{first.ID})
	s.must(err)
	if !IsFault(answer.Results[0].Err, CodeModifyConflict) || !errors.Is(answer.Results[1].Err, ErrNotRun) {
		s.Errorf("guarded: got %+v", answer)
	}
	answer, err = send(s.T, s.NewGuardedBatch(Guard{Token: first.Rev, ContentOnly: true}), marker, Delete{first.ID})
	s.must(errors.Join(err, answer.Results[0].Err, answer.Results[1].Err))
}

func (s sandbox) paging() {
	answer, err := send(s.T, s.NewBatch(), slices.Repeat([]Request{s.message("k", "text\r\n")}, pageSize+3)...)
	s.must(err)
	var want []ID
	for _, result := range answer.Results {
		want = append(want, result.ID)
	}
	for _, query := range []Query{{Folder: s.folder, Above: want[0]}, {IDs: want[1:]}} {
		var got []ID
		for _, item := range collect(s.T, s.Messages(s.Context(), query)) {
			got = append(got, item.ID)
		}
		same(s.T, got, want[1:])
	}
	same(s.T, collect(s.T, s.Messages(s.Context(), Query{IDs: []ID{}})), nil)
}

func (s sandbox) folders() {
	first := s.do(CreateFolder{s.folder, "Entwürfe <&>", AppointmentView, "i#"}).ID
	s.faults(CreateFolder{s.folder, "ENTWURFE <&>", MessageView, "i"}, CodeAlreadyExists)
	s.faults(CreateFolder{s.folder, "a:b", MessageView, "i"}, "mail.INVALID_NAME")
	second := s.do(CreateFolder{s.folder, "Second", TaskView, "i"}).ID
	s.do(RenameFolder{second, first, "Moved"})
	renamed := s.find(s.Account, second)
	same(s.T, renamed, Folder{ID: second, Parent: first, Name: "Moved", View: TaskView, Flags: "i", Modified: renamed.Modified})
	s.do(SetMetadata{second, "notes", []Attr{{"a", "b"}}})
	alone, err := s.Folder(s.Context(), second)
	s.must(err)
	same(s.T, alone, s.find(s.Account, second))
	if alone.Modified <= renamed.Modified || alone.Metadata["notes"]["a"] != "b" {
		s.Errorf("got %+v", alone)
	}
	name := s.tag()
	s.faults(CreateTag{Name: strings.ToUpper(name)}, CodeAlreadyExists)
	if tags, err := s.Tags(s.Context()); !slices.ContainsFunc(tags, func(tag Tag) bool { return tag.Name == name }) {
		s.Errorf("got %v, %v", tags, err)
	}
}

func (s sandbox) sharing() {
	_, domainName, _ := strings.Cut(s.Address(), "@")
	for separator, domain := range map[string]bool{"@": false, ".": true} {
		if _, err := s.Grantee(s.Context(), s.unique+separator+domainName, domain); !errors.Is(err, ErrUnknownGrantee) {
			s.Errorf("an unknown grantee: %v", err)
		}
	}
	user, err := s.Grantee(s.Context(), s.peer.Address(), false)
	s.must(err)
	domain, err := s.Grantee(s.Context(), domainName, true)
	s.must(err)
	child := s.do(CreateFolder{s.folder, "Child", MessageView, "i"}).ID
	for folder, grants := range map[ID][]Grant{s.folder: {{Grantee: domain, Rights: "r"}}, child: {{Grantee: user, Rights: "rwid"}}} {
		s.do(SetACL{folder, grants})
		same(s.T, s.find(s.Account, folder).Grants, grants)
	}
	link, err := s.peer.Do(s.Context(), CreateMountpoint{Parent: RootFolder, Name: s.unique, View: MessageView, Owner: s.ID(), Remote: child})
	s.must(err)
	s.afterwards(s.peer, DeleteFolder{link.ID})
	if got := s.find(s.peer, link.ID); !got.Link || got.Owner != s.ID() || got.Remote != child {
		s.Errorf("got %+v", got)
	}
	before := Guard{Token: s.find(s.Account, child).Modified}
	s.do(SetACL{Folder: child})
	if answer, _ := send(s.T, s.NewGuardedBatch(before), SetACL{child, []Grant{{Grantee: user, Rights: "r"}}}); !IsFault(answer.Results[0].Err, CodeModifyConflict) {
		s.Errorf("a revoked grant is written back: %+v", answer)
	}
	same(s.T, s.find(s.Account, child).Grants, nil)
	s.do(GrantToDomain{child, domainName, "ri"})
	same(s.T, s.find(s.Account, child).Grants, []Grant{{Grantee: domain, Rights: "ri"}})
	s.faults(GrantToDomain{child, domainName, "ri"}, CodeGrantExists)
}

func (s sandbox) contacts() {
	var photo strings.Builder
	s.must(png.Encode(&photo, image.NewGray(image.Rect(0, 0, 2, 2))))
	ann := s.do(CreateContact{s.folder, Contact{
		Attrs: []Attr{{"firstName", "Ann"}, {"notes", "old"}, {"vcardUID", "k1"}},
		Files: []ContactFile{{"image", "ann.png", "image/png", text(photo.String())}},
	}})
	group := Contact{Attrs: []Attr{{"type", "group"}, {"nickname", "Team"}}, Members: []Member{{Address: "bob@example.org"}}}
	team := s.do(CreateContact{s.folder, group}).ID

	s.do(ModifyContact{ann.ID, Contact{Attrs: []Attr{{"lastName", "Müller"}}}, []string{"notes"}})
	got := s.do(GetContact{ann.ID}).Contact
	slices.SortFunc(got.Attrs, func(a, b Attr) int { return strings.Compare(a.Name, b.Name) })
	same(s.T, got.Attrs, []Attr{{"firstName", "Ann"}, {"lastName", "Müller"}, {"vcardUID", "k1"}})
	if len(got.Files) != 1 || got.Files[0].Attr != "image" || s.part(got.Files[0]) != photo.String() || got.Rev <= ann.Rev {
		s.Errorf("got %+v", got)
	}
	group.Members = []Member{{Contact: ann.ID}, {Address: "Cy <cy@example.org>"}}
	s.do(ModifyContact{ID: team, Contact: group})
	same(s.T, s.do(GetContact{team}).Contact.Members, group.Members)

	for _, query := range []Query{{Folder: s.folder}, {IDs: []ID{team, 1 << 30, ann.ID}}} {
		query.Header = "vcardUID"
		if list := collect(s.T, s.Contacts(s.Context(), query)); len(list) != 2 || list[0].Stamp != "k1" || list[1].ID != team {
			s.Errorf("got %+v", list)
		}
	}
}

func (s sandbox) invite(kind, lines string) Invite {
	const mime = `Subject: Test
MIME-Version: 1.0
Content-Type: multipart/mixed; boundary=b

--b
Content-Type: text/calendar; charset=utf-8; method=PUBLISH

BEGIN:VCALENDAR
VERSION:2.0
PRODID:test
METHOD:PUBLISH
BEGIN:{kind}
UID:{uid}
DTSTAMP:20240101T000000Z
X-TEST:stamp
{lines}
BEGIN:VALARM
ACTION:DISPLAY
DESCRIPTION:Reminder
TRIGGER:-PT15M
END:VALARM
END:{kind}
END:VCALENDAR
--b
Content-Type: application/octet-stream
Content-Disposition: attachment; filename=agenda.bin

agenda
--b--
`
	filled := strings.NewReplacer("{kind}", kind, "{uid}", s.unique, "{lines}", lines).Replace(mime)
	filled = strings.ReplaceAll(filled, "\n", "\r\n")
	calendar := filled[strings.Index(filled, "BEGIN:VCALENDAR"):strings.Index(filled, "--b\r\nContent-Type: application")]
	return Invite{PartStat: "AC", MIME: text(filled), Calendar: calendar}
}

// silence checks that a stored item rings until it is silenced, and is unchanged then.
func (s sandbox) silence(before *StoredCalendarItem) {
	s.do(Silence{before.ID})
	if after := s.do(GetCalendarItem{UID: s.unique}).Calendar; before.NextAlarm.IsZero() || !after.NextAlarm.IsZero() || after.Rev != before.Rev {
		s.Errorf("the reminder was %v and is %v", before.NextAlarm, after.NextAlarm)
	}
}

func (s sandbox) series() {
	s.faults(GetCalendarItem{UID: s.unique}, CodeNoSuchCalendarItem)
	id := s.do(SetCalendarItem{s.folder, CalendarItem{
		UID: s.unique,
		Default: s.invite("VEVENT", "SUMMARY:Weekly\nDTSTART:20990105T090000Z\nDTEND:20990105T100000Z\n"+
			"RRULE:FREQ=WEEKLY;COUNT=5;INTERVAL=1;BYDAY=MO\nEXDATE:20990112T090000Z"),
		Exceptions: []Invite{s.invite("VEVENT", "SUMMARY:Moved\nRECURRENCE-ID:20990119T090000Z\nDTSTART:20990120T090000Z\nDTEND:20990120T100000Z")},
	}}).ID
	got := s.do(GetCalendarItem{UID: s.unique, WithFiles: true}).Calendar
	if got.ID != id || got.Task || got.Default.XProp("X-TEST") != "stamp" || len(got.Exceptions) != 1 || len(got.Default.Files) != 1 || len(got.Default.Excluded) != 1 {
		s.Fatalf("got %+v", got)
	}
	same(s.T, got.Default.Start.UTC, time.Date(2099, 1, 5, 9, 0, 0, 0, time.UTC))
	same(s.T, []string{got.Default.Rule, got.Default.Excluded[0].Text[:15], got.Exceptions[0].Summary, s.part(got.Default.Files[0])},
		[]string{"FREQ=WEEKLY;COUNT=5;INTERVAL=1;BYDAY=MO", "20990112T090000", "Moved", "agenda"})
	s.silence(got)
}

// oddSeries covers what no recorded exchange shows.
func (s sandbox) oddSeries() {
	const event = "DTSTART:20990105T090000Z\nDTEND:20990105T100000Z\nRRULE:FREQ=WEEKLY;COUNT=5\nEXDATE:20990105T090000Z\n"
	series := Invite{
		MIME: text("Content-Type: multipart/alternative; boundary=b\r\n\r\n--b\r\nContent-Type: text/plain\r\n\r\nC:\\new\r\n--b--\r\n"),
		Calendar: strings.ReplaceAll("BEGIN:VCALENDAR\nVERSION:2.0\nMETHOD:PUBLISH\nBEGIN:VEVENT\nUID:"+s.unique+
			"\nDTSTAMP:20240101T000000Z\n"+event+"END:VEVENT\nEND:VCALENDAR\n", "\n", "\r\n"),
	}
	moved := s.invite("VEVENT", "RECURRENCE-ID:20990119T090000Z\nDTSTART:20990120T090000Z\nATTACH;ENCODING=BASE64;VALUE=BINARY:AA==")
	id := s.do(SetCalendarItem{s.folder, CalendarItem{UID: s.unique, Default: series, Exceptions: []Invite{moved}}}).ID
	if list := collect(s.T, s.CalendarItems(s.Context(), Query{Folder: s.folder})); len(list) != 1 || list[0].ID != id || list[0].UID != s.unique {
		s.Errorf("a series without its first occurrence is listed as %+v", list)
	}
	got := s.do(GetCalendarItem{ID: id, WithFiles: true}).Calendar
	if got.Default.Description != `C:\new` || len(got.Exceptions) != 1 || len(got.Exceptions[0].Files) != 1 {
		s.Errorf("got %+v", got)
	}
}

func (s sandbox) task() {
	invite := s.invite("VTODO", "SUMMARY:Tax\nDTSTART:20990105T090000Z\nDUE:20990109T090000Z")
	id := s.do(SetCalendarItem{s.folder, CalendarItem{Task: true, UID: s.unique, Default: invite}}).ID
	got := s.do(GetCalendarItem{UID: s.unique}).Calendar
	listed := collect(s.T, s.CalendarItems(s.Context(), Query{Folder: s.folder}))
	if got.ID != id || !got.Task || len(listed) != 1 || !listed[0].Task || listed[0].UID != s.unique || listed[0].Rev != got.Rev {
		s.Errorf("got %+v and %+v", got, listed)
	}
	s.silence(got)
}
