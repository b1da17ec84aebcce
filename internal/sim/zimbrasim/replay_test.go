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

	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/shareddata"
)

// recording is a run of recorded pairs, which are replayed in order on a new server.
type recording struct {
	dir         string // "zimbra" or "zimbra/ldap"
	first, last int
	// options need not name the accounts that send the requests.
	options Options
	// prepare makes the calls that came before a pair but were not recorded.
	// It is logged in as the pair's sender.
	prepare func(r *replay, pair int)
	// leftOut has the reason why a pair is not sent.
	leftOut map[int]string
	// notCompared names attributes ("m@s") and elements ("crumb") of a pair's answer.
	notCompared map[int][]string
}

// everyPair is a key of notCompared.
const everyPair = 0

// replay holds what the recording's server had from outside the recorded pairs.
type replay struct {
	*site
	dir   string
	clock atomic.Int64
	aid   string
	// standIns replace text in requests, such as a recorded account's id.
	standIns map[string]string
}

// recordedPair is a row of index.tsv.
type recordedPair struct {
	number             int
	name, sender, path string
	status             string
}

func (g recording) replay(t *testing.T) {
	r := &replay{dir: shareddata.Dir(t, g.dir), standIns: map[string]string{}}
	r.clock.Store(1799090000)
	g.options.Now = func() time.Time { return time.Unix(r.clock.Load(), 0) }
	r.site = newSite(t, g.options)
	r.locked(func() { r.addAccount(Account{Address: "admin@example.com"}).admin = true })
	pairs := slices.DeleteFunc(r.index(), func(p recordedPair) bool { return p.number < g.first || p.number > g.last })
	expect(t, "recorded pairs", len(pairs), g.last-g.first+1)
	for _, p := range pairs {
		if p.sender != "" {
			r.locked(func() { r.addAccount(Account{Address: p.sender}) })
		}
	}
	for _, p := range pairs {
		if g.leftOut[p.number] != "" {
			continue
		}
		r.clock.Add(1)
		r.site = r.withToken("")
		if p.sender != "" {
			r.site = r.as(p.sender)
		}
		if g.prepare != nil {
			g.prepare(r, p.number)
		}
		r.compare(p, slices.Concat(g.notCompared[everyPair], g.notCompared[p.number]))
	}
}

func (r *replay) read(name string) []byte {
	data, err := os.ReadFile(filepath.Join(r.dir, name))
	assert.NoError(r.t, err)
	return data
}

func (r *replay) index() (pairs []recordedPair) {
	for _, row := range strings.Split(strings.TrimSpace(string(r.read("index.tsv"))), "\n")[1:] {
		fields := strings.Split(row, "\t")
		p := recordedPair{name: fields[0], status: fields[3]}
		number, _, _ := strings.Cut(p.name, "-")
		p.number, _ = strconv.Atoi(number)
		_, p.path, _ = strings.Cut(fields[2], " ")
		if fields[1] != "-" {
			p.sender = fields[1] + "@example.com"
		}
		pairs = append(pairs, p)
	}
	return pairs
}

func (r *replay) compare(p recordedPair, notCompared []string) {
	var status int
	var got, want any
	if strings.HasSuffix(p.path, "soap") {
		var answer []byte
		status, answer = r.send(http.MethodPost, p.path, http.Header{}, r.localise(r.read(p.name+".request.xml")))
		recorded := parseNode(r.t, r.read(p.name+".response.xml"))
		got, want = outline(elideLike(recorded, parseNode(r.t, answer)), notCompared), outline(recorded, notCompared)
	} else {
		_, recorded, _ := bytes.Cut(r.read(p.name+".response.http"), []byte("\r\n\r\n"))
		var answer string
		status, answer = r.sendHTTP(r.localise(r.read(p.name + ".request.http")))
		got, want = normalise(answer), normalise(string(recorded))
	}
	expect(r.t, p.name, strconv.Itoa(status), p.status)
	if diff := cmp.Diff(want, got); diff != "" {
		r.t.Errorf("%s (-recorded +simulated):\n%s", p.name, diff)
	}
}

// elideLike takes out of an answer the settings for which the recorded one has an ELIDED comment.
func elideLike(recorded, simulated node) node {
	var kept []node
	for _, child := range simulated.Children {
		twin := slices.IndexFunc(recorded.Children, func(n node) bool { return n.label() == child.label() })
		switch {
		case twin >= 0:
			kept = append(kept, elideLike(recorded.Children[twin], child))
		case !strings.Contains(recorded.Comment, "ELIDED"):
			kept = append(kept, child)
		}
	}
	simulated.Children = kept
	return simulated
}

// label is the element's name and that of the setting which it holds.
func (n node) label() string {
	for _, a := range n.Attrs {
		if a.Name.Local == "n" || a.Name.Local == "name" {
			return n.XMLName.Local + " " + a.Value
		}
	}
	return n.XMLName.Local
}

// skipTo uses up the numbers that went to what is not recorded or not simulated.
func (r *replay) skipTo(change, lastID int) {
	r.locked(func() {
		box := r.tokens[r.token].account.box
		box.change = change
		for len(box.items) <= lastID {
			box.nextID()
		}
	})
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
	aids    = regexp.MustCompile(uuid + ":" + uuid)
	elided  = regexp.MustCompile(`\[ELIDED (\d+) lines of 74 x\]\r?\n?`)
	varying = regexp.MustCompile(uuid + `|^179(89|90|91)\d{5}(000)?$|^http://[^/]+|^<.*(JavaMail|` + uuid + `).*>$`)
)

func (r *replay) localise(request []byte) []byte {
	request = bytes.ReplaceAll(request, []byte("AUTH-TOKEN"), []byte(r.token))
	request = aids.ReplaceAll(request, []byte(r.aid))
	for recorded, simulated := range r.standIns {
		request = bytes.ReplaceAll(request, []byte(recorded), []byte(simulated))
	}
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
func outline(n node, notCompared []string) []string {
	name := n.XMLName.Local
	var attrs []string
	for _, a := range n.Attrs {
		// Zimbra itself gives an empty url at one time and none at another.
		if a.Name.Local != "xmlns" && a.Name.Space != "xmlns" && (a.Name.Local != "url" || a.Value != "") &&
			!slices.Contains(notCompared, name+"@"+a.Name.Local) {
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
		if !slices.Contains(notCompared, child.XMLName.Local) {
			children = append(children, outline(child, notCompared))
		}
	}
	// Order counts among siblings of one name, unless Zimbra takes them from a hash map.
	hashed := slices.Contains([]string{"cn", "GetTagResponse", "account", "attrs", "prefs"}, name)
	slices.SortStableFunc(children, func(a, b []string) int {
		if hashed {
			return strings.Compare(a[0], b[0])
		}
		return strings.Compare(strings.Fields(a[0])[0], strings.Fields(b[0])[0])
	})
	return append([]string{n.XMLName.Space + ":" + name + " " + strings.Join(attrs, " ") + " " + text}, slices.Concat(children...)...)
}
