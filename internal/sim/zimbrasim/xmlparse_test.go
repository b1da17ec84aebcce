package zimbrasim

import (
	"bytes"
	"encoding/xml"
	"strings"
	"testing"
)

var malformed = []string{
	"", " <a/>", "\ufeff<a/>", "<!DOCTYPE a><a/>", "<a>", "<a></b>", "<a></ab>", "<a/><a/>", "<p:a/>", `<a b="1" b="2"/>`, `<a b="1"c="2"/>`,
	`<a b=1/>`, `<a b="<"/>`, "<a>&nbsp;</a>", "<a>&</a>", "<a>&#1;</a>", "<a>&#xD800;</a>", "<a>\x01</a>", "<a>\xfc</a>", "<a>\uffff</a>",
	"<a>]]></a>", "<a><![CDATA[\x01]]></a>", "<a><!-- -- --></a>", strings.Repeat("<a>", 1000),
}

func TestMalformedXMLIsRefused(t *testing.T) {
	for _, text := range malformed {
		if catch(func() { parseXML([]byte(text)) }) == nil {
			t.Errorf("accepted %q", text)
		}
	}
}

func TestXMLIsDecoded(t *testing.T) {
	e := parseXML([]byte("<?xml version='1.0'?>\n<p:a xmlns:p='urn:x' b='1\n&#10;&apos;\"'>x&#13;\r\n&lt;&#x1F600;]<!--c--><![CDATA[<&\r\n]]><c> </c>y</p:a >\n"))
	expect(t, "name", e.space+" "+e.name, "urn:x a")
	expect(t, "attribute", e.get("b"), "1 \n'\"")
	expect(t, "text", e.text(), "x\r\n<😀]<&\ny")
	expect(t, "blank text", e.child("c").text(), "")
}

// FuzzParseXML checks that what is accepted has the text that encoding/xml finds.
func FuzzParseXML(f *testing.F) {
	for _, text := range append(malformed, "<a b='&amp;'>x&#13;\r\n<![CDATA[y]]><c/>z</a>") {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var got *element
		var want node
		if catch(func() { got = parseXML(bytes.Clone(data)) }) == nil && xml.Unmarshal(data, &want) == nil && strings.TrimSpace(want.Text) != "" {
			expect(t, "text", got.text(), want.Text)
		}
	})
}
