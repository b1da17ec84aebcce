package zimbrasim

import (
	"strings"
	"testing"
)

var malformed = []string{
	"", " <a/>", "\ufeff<a/>", "<!DOCTYPE a><a/>", "<a>", "<a></b>", "<a></ab>", "<a/><a/>", "<p:a/>", `<a b="1" b="2"/>`, `<a b="1"c="2"/>`,
	`<a b=1/>`, `<a b="<"/>`, "<a>&nbsp;</a>", "<a>&</a>", "<a>&#1;</a>", "<a>\x01</a>", "<a>\xfc</a>", "<a>\uffff</a>",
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
