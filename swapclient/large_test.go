package swapclient

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/wire"
)

const binaryType = "application/octet-stream"

var webPage = "<html><head><title>Errors of the week</title></head><body>" + strings.Repeat("Some words. ", 300)

// fileOf reads the one attachment, which has these entries, of a message.
func fileOf(t *testing.T, answers script, pairs ...any) (string, error) {
	t.Helper()
	answers["m"] = entries("Type", 5, "ObjectId", "a")
	answers["a"] = entries(append([]any{"Type", 7}, pairs...)...)
	item, err := answers.store(t).Item(t.Context(), "m", mapi.MemorySpool{})
	if err != nil {
		return "", err
	}
	return string(item.Attachments[0].Props.Bytes(pid.AttachData)), nil
}

func TestARawFileOrAnErrorPage(t *testing.T) {
	padding := strings.Repeat("<p>We are sorry.</p>", 200)
	for _, c := range []struct {
		mediaType, body, name string
		sizeKnown, isContent  bool
	}{
		{binaryType, webPage, "a.pdf", false, true},
		{binaryType, "", "a.pdf", false, true},
		{binaryType, envelope("<data>QQ==</data>"), "a.xml", false, true},
		{binaryType, "<pre>\nMod_python error: x", "a.txt", false, false},
		{binaryType, "<title>502 Bad Gateway</title>", "a.pdf", false, false},
		{"text/html", webPage, "a.HTM", false, true},
		{"text/html", webPage, "a.pdf", false, false},
		{"text/html", webPage, "a.pdf", true, true},
		{"text/html", "%PDF\x00\x01", "a.pdf", false, true},
		{"text/html", "<html>Try later", "a.html", false, false},
		{"text/html", "<html>Try later", "a.html", true, true},
		{"text/html", "<html><title>503 Service Unavailable</title>" + padding, "a.html", false, false},
		{"text/html", "<html><body><pre>\nMod_python error: x" + padding, "a.html", false, false},
		{"text/xml", "<?xml version='1.0'?><order>" + padding, "order.dat", false, true},
		{"text/xml", "", "a.txt", false, false},
		{"text/xml", "", "a.txt", true, true},
		{"text/plain", webPage[58:], "a.log", false, true},
		{"text/plain", "database is down", "a.txt", false, false},
		{"", webPage, "a.html", false, true},
		{"", "database is down", "a.txt", false, false},
	} {
		var size any = ""
		if c.sizeKnown {
			size = len(c.body)
		}
		got, err := fileOf(t, script{"a/PR_ATTACH_DATA_BIN": raw(c.mediaType, c.body)}, "PR_ATTACH_LONG_FILENAME", c.name, "PR_ATTACH_DATA_BIN!", size)
		if c.isContent && (err != nil || got != c.body) || !c.isContent && !errors.Is(err, mapi.ErrUnavailable) {
			t.Errorf("%s as %s, %.30q: %d bytes, %v", c.name, c.mediaType, c.body, len(got), err)
		}
	}
}

func TestARawHTMLBodyHasToHoldUp(t *testing.T) {
	page, object := raw("text/html", webPage), entries("Type", 5, "PR_HTML!", "")
	item, err := script{"m": object, "m/PR_HTML": page}.store(t).Item(t.Context(), "m", mapi.MemorySpool{})
	if err != nil || string(item.Props.Bytes(pid.HTML)) != webPage {
		t.Errorf("got %v", err)
	}
	for name, answers := range map[string]script{
		"an outage":         {"m": inTurn(raw("text/xml", envelope(object)), page), "m/PR_HTML": page},
		"a passing page":    {"m": object, "m/PR_HTML": inTurn(page, raw("text/html", strings.ToUpper(webPage)))},
		"a page for RTF":    {"m": entries("PR_RTF_COMPRESSED!", ""), "m/PR_RTF_COMPRESSED": page},
		"others are base64": {"m": entries("PR_BODY!", "") + object, "m/PR_BODY": "<data>QQ==</data>", "m/PR_HTML": page},
	} {
		if _, err := answers.store(t).Item(t.Context(), "m", mapi.MemorySpool{}); !errors.Is(err, mapi.ErrUnavailable) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAnEnvelopeIsNeverTheFile(t *testing.T) {
	answer := strings.ReplaceAll(envelope("<data>"+strings.Repeat("QUFB", 1000)+"</data>"), "Any", "GetLargeProperty")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(answer)
	for _, body := range []string{wide, "DeprecationWarning: old\n" + answer} {
		if got, err := fileOf(t, script{"a/PR_ATTACH_DATA_BIN": raw("text/xml", body)}, "PR_ATTACH_DATA_BIN!", ""); err != nil || got != strings.Repeat("A", 3000) {
			t.Errorf("%.20q: %.20q, %v", body, got, err)
		}
	}
	_, err := fileOf(t, script{"a/PR_ATTACH_DATA_BIN": raw(binaryType, faultEnvelope("no such key"))}, "PR_ATTACH_DATA_BIN!", "")
	wantRule(t, err, mapi.MissingLargeValue)
	_, err = fileOf(t, script{"a/PR_ATTACH_DATA_BIN": raw("multipart/related", "--b\r\n\r\n"+envelope(`<data href="cid:1"/>`))}, "PR_ATTACH_DATA_BIN!", "")
	wantRule(t, err, mapi.UnreadableAnswer)
}

func TestACutInABodyWithoutLengthIsNoticed(t *testing.T) {
	closing := func(body string) func(http.ResponseWriter) {
		return func(w http.ResponseWriter) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			fmt.Fprint(conn, "HTTP/1.0 200 OK\r\nContent-Type: application/octet-stream\r\n\r\n"+body)
		}
	}
	_, err := fileOf(t, script{"a/PR_ATTACH_DATA_BIN": inTurn(closing("abc"), closing("abcdef"))}, "PR_ATTACH_DATA_BIN!", "")
	if !errors.Is(err, mapi.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}

func TestALargeListInEveryForm(t *testing.T) {
	read := func(answer any) (*mapi.Item, error) {
		return script{"m": entries("PR_CHILDRENS_NAMES!", ""), "m/PR_CHILDRENS_NAMES": answer}.store(t).Item(t.Context(), "m", mapi.MemorySpool{})
	}
	for name, answer := range map[string]any{
		"strings":      `<result><key>0</key><message>OK</message></result><value><Eo1 id="a" xsi:type="xsd:string">Anna</Eo1><Eo2 xsi:type="xsd:string">Karl</Eo2><Eo1 href="#a"/></value>`,
		"base64 each":  "<count>3</count><data><item>QW5uYQ==</item><item>S2FybA==</item><item>QW5uYQ==</item></data>",
		"as an entry":  entries("PR_CHILDRENS_NAMES", `<item xsi:type="string">Anna</item><item xsi:type="string">Karl</item><item xsi:type="string">Anna</item>`),
		"stored bytes": "<data>QW5uYQBLYXJsAEFubmEA</data>",
		"in chunks":    "<data><item>QW5uYQBLYQ==</item><item>cmwAQW5uYQA=</item></data>",
		"raw":          raw("text/plain", "Anna\x00Karl\x00Anna\x00"),
	} {
		item, err := read(answer)
		if err != nil || !slices.Equal(item.Props.Texts(pid.ChildrensNames), []string{"Anna", "Karl", "Anna"}) || len(item.Findings) > 0 {
			t.Errorf("%s: %+v, %v", name, item, err)
		}
	}
	if item, err := read("<data>QW5uYSxLYXJs</data>"); err != nil || !item.Findings.Has(wire.UnreadableValue) {
		t.Errorf("an unknown layout: %+v, %v", item, err)
	}
	_, err := read("<result><key>1</key><message>no such key</message></result>")
	wantRule(t, err, mapi.MissingLargeValue)
	_, err = read("<a>QQ==</a><b>QQ==</b>")
	wantRule(t, err, mapi.UnreadableAnswer)
}

func TestANamedValueIsFetchedBesideItsTwin(t *testing.T) {
	for _, twin := range []string{entries("PR_0x1000001E", "sho"), entries("PR_0x1000000A", -2147024882)} {
		item, err := script{"m": twin + entries("PROPNames", "PR_0x1000001F"), "m/PR_0x1000001F": "<data>dABlAHgAdAA=</data>"}.store(t).Item(t.Context(), "m", mapi.MemorySpool{})
		if err != nil || item.Props.Text(pid.Body) != "text" {
			t.Errorf("%s: %+v, %v", twin, item, err)
		}
	}
}

func TestAnEmptyLargeValueIsKeptAndReported(t *testing.T) {
	item, err := script{"m": entries("PR_BODY!", ""), "m/PR_BODY": "<data/>"}.store(t).Item(t.Context(), "m", mapi.MemorySpool{})
	if err != nil || item.Props[pid.Body] != "" || !item.Findings.Has(wire.EmptyLargeValue) {
		t.Errorf("got %+v, %v", item, err)
	}
}

func TestOKIsSuccess(t *testing.T) {
	item, err := script{"m": "<result><key>OK</key><message/></result><e><key>PR_SUBJECT</key><value>x</value><status>ok</status></e>"}.store(t).Item(t.Context(), "m", nil)
	if err != nil || item.Props.Text(pid.Subject) != "x" {
		t.Errorf("got %+v, %v", item, err)
	}
}

func TestAFileThatLacksItsEndIsCutThoughNoSizeIsStated(t *testing.T) {
	file := func(start string, size int, end string) string {
		return start + strings.Repeat("x", size-len(start)-len(end)) + end
	}
	for name, c := range map[string]struct {
		data  string
		isCut bool
	}{
		"cut PDF":         {file("%PDF-1.4", 8192, ""), true},
		"cut ZIP":         {file("PK\x03\x04", 8192, ""), true},
		"cut PNG":         {file("\x89PNG\r\n", 10_000, ""), true},
		"cut JPEG":        {file("\xff\xd8\xff\xe0", 8192, ""), true},
		"whole PDF":       {file("%PDF-1.4", 8192, "%%EOF\n"), false},
		"no buffer's end": {file("%PDF-1.4", 8191, ""), false},
		"no known end":    {file("GIF89a", 8192, ""), false},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := fileOf(t, script{"a/PR_ATTACH_DATA_BIN": typedData(c.data)}, "PR_ATTACH_DATA_BIN!", "")
			if c.isCut {
				wantRule(t, err, CutValue)
			} else if err != nil || got != c.data {
				t.Errorf("got %d bytes, %v", len(got), err)
			}
		})
	}
}
