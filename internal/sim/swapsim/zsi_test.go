package swapsim

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/testutil/shareddata"
)

func sample(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(shareddata.Dir(t, "zsi"), name+".xml"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

var (
	madeUpNames = regexp.MustCompile(`Eo[0-9a-f]{12}`)
	addresses   = regexp.MustCompile(`o[0-9a-f]{12}`)
)

// sameAsSample compares byte for byte, but for Python's memory addresses.
func sameAsSample(t *testing.T, name, got string) {
	t.Helper()
	renumber := func(text string) string {
		numbers := map[string]string{}
		return addresses.ReplaceAllStringFunc(madeUpNames.ReplaceAllString(text, "Eo"), func(address string) string {
			if numbers[address] == "" {
				numbers[address] = strconv.Itoa(len(numbers))
			}
			return numbers[address]
		})
	}
	if got, want := renumber(got), renumber(sample(t, name)); got != want {
		t.Errorf("%s:\n%s", name, cmp.Diff(want, got))
	}
}

func TestFolderListsAreZSIs(t *testing.T) {
	folders := []Folder{
		{ID: Inbox, Parent: Top, Name: "Inbox", Class: "IPF.Note"},
		{ID: "f0002", Parent: Inbox, Name: "Entwürfe & Pläne", Class: "IPF.Note", Comment: "shared"},
		{ID: "f0003", Parent: Top, Name: "Contacts", Class: "IPF.Contact"},
	}
	for name, c := range map[string]struct {
		form    Form
		folders int
	}{
		"empty": {Form{}, 0}, "typed-href": {Form{}, 3}, "typed-inline": {Form{Inline: true}, 3},
		"any-struct": {Form{Lists: ListAnyStruct}, 3}, "any-array": {Form{Lists: ListAnyArray}, 3},
		"soapenc-array": {Form{Lists: ListEncodedArray}, 3}, "multiref": {Form{Lists: ListMultiref}, 2},
	} {
		store := NewStore("anna")
		for _, f := range folders[:c.folders] {
			store.PutFolder(f)
		}
		sameAsSample(t, "folders-"+name, ask(serve(c.form, store), GetFolderList, "", ""))
	}
}

func written(form Form, write func(*response)) string {
	r, w := newResponse(&form), httptest.NewRecorder()
	r.reset(context.Background(), w)
	write(r)
	return w.Body.String()
}

func TestValuesAreZSIs(t *testing.T) {
	for name, entries := range map[string][]entry{
		"text-utf8": {
			{key: "Unicode", value: "Grüße, 5 €, 日本"}, {key: "Utf8Bytes", value: "Müller"},
			{key: "Markup", value: `<a href="x">&amp;</a> ]]>`}, {key: "Spaces", value: "  padded\t "},
			{key: "PR_BODY", value: "one\r\ntwo\nthree\rfour\r\n"},
		},
		"text-control": {
			{key: "PR_SUBJECT", value: "Hello\x00"}, {key: "PR_BODY", value: "a\x01b\vc\fd\x1b[0m\x7f"}, {key: "After", value: "still here"},
		},
		"text-cp1252": {
			{key: "PR_SUBJECT", value: []byte("Gr\xfc\xdfe aus K\xf6ln"), typ: bag.String8},
			{key: "PR_BODY", value: []byte("\x84Preis\x93 \x96 5 \x80"), typ: bag.String8},
			{key: "PR_SENDER_NAME", value: "Jürgen Müller"},
		},
		"values-nil-empty": {
			{key: "Nil"}, {key: "Empty", value: ""}, {key: "EmptyAgain", value: ""}, {key: "NilAgain"},
			{key: "EmptyBinary", value: []byte{}}, {key: "EmptyList", value: []any{}},
			{key: "Zero", value: int64(0)}, {key: "ZeroAgain", value: int64(0)},
		},
	} {
		sameAsSample(t, name, written(Form{Text: TextRaw}, func(r *response) {
			r.entries = entries
			r.object(0, nil)
		}))
	}
}

func TestEachStyleOfValueIsAmongZSIs(t *testing.T) {
	moment := time.Date(2006, 11, 30, 13, 14, 56, 0, time.UTC)
	var steps []byte
	for c := 0; c < 256; c += 3 {
		steps = append(steps, byte(c))
	}
	ids := regexp.MustCompile(`Eo[0-9a-f]{12}| id="o[0-9a-f]{12}"`)
	for _, c := range []struct {
		sample string
		form   Form
		value  any
	}{
		{"values-binary", Form{}, steps}, {"values-binary", Form{Binary: BinaryXSDBase64}, steps},
		{"values-binary", Form{Binary: BinaryHex}, steps}, {"object-folder-rows", Form{}, moment},
		{"values-times", Form{Times: TimeDateTime}, moment}, {"values-times", Form{Times: TimeTuple}, moment},
		{"values-numbers", Form{Times: TimeFiletime}, moment}, {"values-numbers", Form{}, 1164892496.5},
		{"values-numbers", Form{}, int64(1 << 40)}, {"values-numbers", Form{}, true},
		{"values-list-map", Form{}, []any{"a", "b", "a"}}, {"values-list-map", Form{}, []member{{name: "IPM", value: Inbox}}},
	} {
		got := written(c.form, func(r *response) {
			r.value("value", 0, c.value)
			r.finish(http.StatusOK)
		})
		got, _, _ = strings.Cut(ids.ReplaceAllString(got, ""), "href")
		if !strings.Contains(ids.ReplaceAllString(sample(t, c.sample), ""), got) {
			t.Errorf("%s has no %s", c.sample, got)
		}
	}
}

func TestLargePropertyAndFaultAreZSIs(t *testing.T) {
	var all []byte
	for c := range 256 {
		all = append(all, byte(c))
	}
	sameAsSample(t, "largeproperty-base64", written(Form{}, func(r *response) { r.largeProperty("", largeValue{content: strings.NewReader(string(all)), size: 256}) }))
	sameAsSample(t, "fault-exception", ask(serve(Form{}, NewStore("anna")), GetObject, "m0009", ""))
	sameAsSample(t, "fault-soap12", written(Form{}, func(r *response) { r.unparseable(`Document has "Envelope" element, not Envelope`) }))
}

func TestZSIsRequestsAreAccepted(t *testing.T) {
	s := serve(Form{}, NewMailbox("anna", German))
	for name, key := range map[string]string{"request-folders": "UID", "request-storage": "USERS"} {
		if response := record(s, request("", sample(t, name))).Body.String(); values(t, response)[key] == nil {
			t.Errorf("%s: no %s in %s", name, key, response)
		}
	}
}
