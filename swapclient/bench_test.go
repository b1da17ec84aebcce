package swapclient

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient/dialect"
	"e4l2zimbra/swapclient/internal/wsdl"
)

// canned answers every call with the same bytes, without a network.
type canned []byte

func (c canned) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/xml"}}, Body: io.NopCloser(bytes.NewReader(c))}, nil
}

// usualDialect is what a run has learnt of the assumed server after its first items.
var usualDialect = map[dialect.Setting]string{
	dialect.Text: dialect.Plain, dialect.UnicodeText: dialect.Plain, dialect.Binary: dialect.Typed,
	dialect.LargeValues: dialect.Status, dialect.LargeUntyped: dialect.Base64,
}

func cannedStore(t testing.TB, answer string) *Store {
	location := &url.URL{Scheme: "http", Host: "localhost"}
	ports, err := wsdl.Parse([]byte(rpcWSDL("/")), location, nil)
	if err != nil {
		t.Fatal(err)
	}
	client := &Client{stallTimeout: 1 << 50, http: http.Client{Transport: canned(answer)}, port: ports[0], endpoint: location, dialect: dialect.New(usualDialect)}
	return client.Store("anna", manager)
}

func zsiEntry(w io.Writer, id int, key string, value any) {
	fmt.Fprintf(w, `<entry><key>%s</key><value id="o7f9c%08x" xsi:type="xsd:%T">%v</value><status></status></entry>`, key, id, value, value)
}

func BenchmarkUsualItem(b *testing.B) {
	var answer strings.Builder
	for i, key := range strings.Fields("Type Class class ObjectClass Title title Flags flags Status status Serial Parent Name seq_no") {
		zsiEntry(&answer, i, key, 5)
	}
	for i := 14; i < 84; i += 2 {
		zsiEntry(&answer, i, fmt.Sprintf("PR_0x%04X001F", 0x6000+i), "Anna Beispiel, anna@example.org")
		zsiEntry(&answer, i+1, fmt.Sprintf("MAPI_0000E6C1 %d0x0003", 1000+i), 1000*i)
	}
	zsiEntry(&answer, 84, "ObjectId", "m")
	store := cannedStore(b, envelope(answer.String()))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := store.Item(b.Context(), "m", nil); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkListing100000(b *testing.B) {
	var answer strings.Builder
	zsiEntry(&answer, 0, "ObjectId", "f")
	for i := 1; i <= 100_000; i++ {
		zsiEntry(&answer, 4*i, "ObjectId", fmt.Sprint("m", i))
		zsiEntry(&answer, 4*i+1, "PR_MESSAGE_FLAGS", 1)
		zsiEntry(&answer, 4*i+2, "PR_SUBJECT", "Minutes of the weekly meeting")
		zsiEntry(&answer, 4*i+3, "PR_MESSAGE_DELIVERY_TIME", 1164892496+i)
	}
	store := cannedStore(b, envelope(answer.String()))
	b.ReportAllocs()
	for b.Loop() {
		if listing, err := store.List(b.Context(), "f", -1); err != nil || len(listing.Rows) != 100_000 {
			b.Fatal(err)
		}
	}
}

func BenchmarkLargeValue(b *testing.B) {
	const lines, lineSize = 500_000, 57
	line := base64.StdEncoding.EncodeToString(bytes.Repeat([]byte{1, 2, 3}, lineSize/3)) + "\n"
	store := cannedStore(b, envelope("<data>"+strings.Repeat(line, lines)+"</data>"))
	b.SetBytes(lines * lineSize)
	b.ReportAllocs()
	for b.Loop() {
		counted := &largeWriter{out: io.Discard}
		if _, err := store.newLargeReader(announcement{id: "m", key: "k"}, nil).ask(b.Context(), position{}, counted); err != nil || counted.size != lines*lineSize {
			b.Fatal(err)
		}
	}
}

func FuzzResponse(f *testing.F) {
	f.Add(envelope(entries("ObjectId", "m", "Type", 5, "PR_SUBJECT", "a&amp;\xfc", "PR_CREATION_TIME", "2006-11-30T13:14:56Z", "PROPNames", "MAPI_00005328 a,b0x001F")))
	f.Add(envelope(row("UID", "a", "PARENTUID", "a", "ACL", "<b>1</b>") + doubling(2)))
	f.Add(envelope(`<c href="#a"/><c id="a" xsi:type="base64">QQ==</c><e><key>PR_0x1000101F</key><value xsi:type="hexBinary">4100</value></e>`))
	f.Add(faultEnvelope("<![CDATA[x]]>"))
	store := cannedStore(f, "")
	f.Fuzz(func(t *testing.T, answer string) {
		store.client.http.Transport = canned(answer)
		store.client.gates.Clear()
		_, itemErr := store.Item(t.Context(), "m", mapi.MemorySpool{})
		_, listErr := store.List(t.Context(), "m", 1)
		folders, foldersErr := store.folderList(t.Context())
		if !strings.Contains(answer, "Envelope") && !strings.Contains(answer, "\x00") && (itemErr == nil || listErr == nil || foldersErr == nil) {
			t.Error("something other than an envelope was accepted")
		}
		if tree := arrange(folders); tree[0].Role != mapi.RoleTop || len(tree) > len(folders)+1 {
			t.Errorf("%v became %v", folders, tree)
		}
		_, _ = store.large(t.Context(), announcement{id: "m", key: "PR_CHILDRENS_NAMES"}, mapi.MemorySpool{})
		if entry, err := store.large(t.Context(), announcement{id: "m", key: "k"}, mapi.MemorySpool{}); err == nil && entry.Large.Size() < 1<<20 {
			value := entry.Large
			if n, err := io.Copy(io.Discard, value.Open()); err != nil || n != value.Size() {
				t.Errorf("read %d of %d bytes: %v", n, value.Size(), err)
			}
		}
		if err := Mask(io.Discard, strings.NewReader(answer)); err != nil {
			t.Error(err)
		}
	})
}
