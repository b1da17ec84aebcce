package zimbrasim

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/internal/shareddata"
)

var leftOut = map[int]string{
	52: "REST import is not simulated",
	53: "reads what 52 imported",
	87: "SaveDocument is not simulated",
	88: "SaveDocument is not simulated",
	89: "SaveDocument is not simulated",
	93: "Sync is not simulated",
	94: "Sync is not simulated",
}

// notCompared has the sizes of messages that JavaMail composed, and the change
// numbers after requests that Zimbra splits into more transactions than the simulator.
var notCompared = map[int][]string{78: {"appt@s"}, 125: {"m@s", "change@token"}, 129: {"change@token"}, 130: {"change@token"}}

// replay holds what the recording's server had from outside the recorded pairs.
type replay struct {
	*site
	clock atomic.Int64
	aid   string
}

// skipTo uses up the numbers that went to what is not recorded or not simulated.
func (r *replay) skipTo(change, lastID int) {
	r.locked(func() {
		box := r.tokens[r.token].account.box
		for box.change = change; len(box.items) <= lastID; {
			box.nextID()
		}
	})
}

func recordedMail(subject, id string) string {
	return "From: Carol <carol@example.com>\r\nSubject: " + subject + "\r\nMessage-ID: <" + id + "@example.com>\r\nX-Filler: " +
		strings.Repeat("x", 69) + "\r\n\r\nBody text.\r\n"
}

func monthEnd(uid, day string) string {
	return setAppointment("", `<m><inv><content>`+icalendar("UID:"+uid, "SUMMARY:"+uid, "DESCRIPTION:Agenda",
		"DTSTART;TZID=Europe/Berlin:20260131T090000", "DTEND;TZID=Europe/Berlin:20260131T093000",
		"RRULE:FREQ=MONTHLY;COUNT=4;BYMONTHDAY="+day)+`</content></inv></m>`)
}

// prepare makes the calls that came before a pair but were not recorded.
func (r *replay) prepare(pair int) {
	switch pair {
	case 4:
		r.ExpireTokens()
	case 46:
		r.skipTo(51, 311)
	case 56:
		r.skipTo(55, 318)
	case 61:
		r.soap("%s", batch(addMsg(`l="4"`, recordedMail("Hello", "junk")), addMsg(`l="3"`, recordedMail("Hello", "junk"))))
	case 63:
		r.aid = r.upload("", "p.png", "image/png", pngSignature+strings.Repeat("p", 70-len(pngSignature)))
	case 71:
		r.soap(`<CreateFolderRequest><folder name="Second" l="1" view="appointment"/></CreateFolderRequest>`)
	case 77:
		r.aid = r.upload("", "note.txt", "text/plain", "attached text\n")
	case 90:
		r.skipTo(93, 367)
	case 98:
		r.skipTo(6, 261)
	case 99:
		r.skipTo(2, 257)
		lock := &r.Mailbox("erin@example.com").box.lock
		lock.Lock()
		lock.waiters.Store(maxWaiters)
	case 105:
		r.soap("%s", monthEnd("month-31-plain", "31"))
		r.soap("%s", monthEnd("month-last", "-1"))
	case 126:
		r.skipTo(30, 277)
	case 131:
		r.skipTo(41, 279)
	}
}

func recordedOptions(r *replay) Options {
	options := Options{Now: func() time.Time { return time.Unix(r.clock.Load(), 0) }}
	for name := range strings.FieldsSeq("admin alice bob carol brief dave erin frank load30 load31 load32") {
		options.Users = append(options.Users, Account{Address: name + "@example.com", Password: "test-password"})
	}
	options.Users = append(options.Users, Account{Address: "small@example.com", Quota: 2000, ContactLimit: 1})
	return options
}

func TestRecordedPairs(t *testing.T) {
	dir := shareddata.Dir(t, "zimbra")
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		return data
	}
	r := &replay{}
	r.clock.Store(1798908700)
	r.site = newSite(t, recordedOptions(r))
	r.mustAccount("admin@example.com").admin = true
	rows := strings.Split(strings.TrimSpace(string(read("index.tsv"))), "\n")[1:]
	expect(t, "recorded pairs", len(rows), 143)
	for i, row := range rows {
		pair, fields := i+1, strings.Split(row, "\t")
		if leftOut[pair] != "" {
			continue
		}
		r.clock.Add(1)
		if r.site = r.withToken(""); fields[1] != "-" {
			r.site = r.as(fields[1] + "@example.com")
		}
		r.prepare(pair)
		var status int
		var got, want any
		if _, path, _ := strings.Cut(fields[2], " "); strings.HasSuffix(path, "soap") {
			var answer []byte
			status, answer = r.send(http.MethodPost, path, http.Header{}, r.localise(read(fields[0]+".request.xml")))
			got, want = outline(parseNode(t, answer), pair), outline(parseNode(t, read(fields[0]+".response.xml")), pair)
		} else {
			_, recorded, _ := bytes.Cut(read(fields[0]+".response.http"), []byte("\r\n\r\n"))
			var answer string
			status, answer = r.sendHTTP(r.localise(read(fields[0] + ".request.http")))
			got, want = normalise(answer), normalise(string(recorded))
		}
		expect(t, fields[0], strconv.Itoa(status), fields[3])
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-recorded +simulated):\n%s", fields[0], diff)
		}
	}
}

func (r *replay) sendHTTP(request []byte) (int, string) {
	head, body, _ := bytes.Cut(request, []byte("\r\n\r\n"))
	lines := strings.Split(strings.TrimSpace(string(head)), "\r\n")
	header := http.Header{}
	for _, line := range lines[1:] {
		name, value, _ := strings.Cut(line, ": ")
		header.Set(name, value)
	}
	status, answer := r.send(strings.Fields(lines[0])[0], strings.Fields(lines[0])[1], header, body)
	if aid := aids.Find(answer); aid != nil {
		r.aid = string(aid)
	}
	return status, string(answer)
}

const uuid = `[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`

var (
	aids       = regexp.MustCompile(uuid + ":" + uuid)
	accountIDs = regexp.MustCompile(`zid="[0-9a-f-]{34}4([012])"`)
	elided     = regexp.MustCompile(`\[ELIDED (\d+) lines of 74 x\]\r?\n?`)
	varying    = regexp.MustCompile(uuid + `|^17989\d{5}(000)?$|^http://[^/]+|^<.*(JavaMail|` + uuid + `).*>$`)
)

func (r *replay) localise(request []byte) []byte {
	request = bytes.ReplaceAll(request, []byte("AUTH-TOKEN"), []byte(r.token))
	request = aids.ReplaceAll(request, []byte(r.aid))
	request = accountIDs.ReplaceAllFunc(request, func(zid []byte) []byte {
		return []byte(`zid="` + r.Mailbox("load3"+string(zid[len(zid)-2])+"@example.com").AccountID() + `"`)
	})
	lineEnd := "\r\n"
	if request[0] == '<' {
		lineEnd = "&#13;\n"
	}
	return elided.ReplaceAllFunc(request, func(note []byte) []byte {
		lines, _ := strconv.Atoi(string(elided.FindSubmatch(note)[1]))
		return bytes.Repeat([]byte(strings.Repeat("x", 74)+lineEnd), lines)
	})
}

func normalise(value string) string { return varying.ReplaceAllString(value, "*") }

// outline gives a line for each element, with what varies between two real servers taken out.
func outline(n node, pair int) []string {
	name := n.XMLName.Local
	var attrs []string
	for _, a := range n.Attrs {
		// Zimbra itself gives an empty url at one time and none at another.
		if a.Name.Local != "xmlns" && a.Name.Space != "xmlns" && (a.Name.Local != "url" || a.Value != "") &&
			!slices.Contains(notCompared[pair], name+"@"+a.Name.Local) {
			attrs = append(attrs, a.Name.Local+"="+normalise(a.Value))
		}
	}
	slices.Sort(attrs)
	text := normalise(n.Text)
	switch name {
	case "Trace", "authToken":
		text = ""
	case "lifetime":
		milliseconds, _ := strconv.Atoi(text)
		text = (time.Duration(milliseconds) * time.Millisecond).Round(time.Minute).String()
	case "Text":
		text = regexp.MustCompile(`size \d+`).ReplaceAllString(text, "size *")
	}
	var children [][]string
	for _, child := range n.Children {
		children = append(children, outline(child, pair))
	}
	// Order counts among siblings of one name, unless Zimbra takes them from a hash map.
	hashed := name == "cn" || name == "GetTagResponse"
	slices.SortStableFunc(children, func(a, b []string) int {
		if hashed {
			return strings.Compare(a[0], b[0])
		}
		return strings.Compare(strings.Fields(a[0])[0], strings.Fields(b[0])[0])
	})
	return append([]string{n.XMLName.Space + ":" + name + " " + strings.Join(attrs, " ") + " " + text}, slices.Concat(children...)...)
}
