package pyrepr

import (
	"fmt"
	"strings"
	"testing"

	"e4l2zimbra/swapclient/wire"
)

func show(raw wire.Value) string {
	if raw.Kind != wire.List {
		return fmt.Sprintf("%s:%s", raw.Kind, raw.Text)
	}
	var members []string
	for _, member := range raw.Members {
		members = append(members, strings.TrimPrefix(member.Name+"="+show(member), "item="))
	}
	return fmt.Sprint(members)
}

func TestWhatPythonPrints(t *testing.T) {
	for text, want := range map[string]string{
		`['Privat', 'B\xfcro']`:                   "[binary:Privat binary:B\xfcro]",
		`[u'B\xfcro', u'\u20ac', u'\U0001f600']`:  "[string:Büro string:€ string:😀]",
		`u'\ud83d\ude00'`:                         "string:😀",
		`["it's", 'a\'"b', '\\n\n\r\t', '], [']`:  "[binary:it's binary:a'\"b binary:\\n\n\r\t binary:], []",
		`(1,)`:                                    "[int:1]",
		`[-5, 4294967296L, 1.5e-07, True, None]`:  "[int:-5 int:4294967296 float:1.5e-07 bool:true nil:]",
		`{'anna': 1275, u'j\xf6rg': (), 7: [{}]}`: "[anna=int:1275 jörg=[] 7=[[]]]",
	} {
		if got, ok := Parse(text); !ok || show(got) != want {
			t.Errorf("%s gave %q, %v", text, show(got), ok)
		}
	}
}

func TestWhatOnlyLooksLikeIt(t *testing.T) {
	for _, text := range []string{
		"", "[Privat]", "['a' 'b']", "['a'", "['a'] x", `['\q']`, `['\x4']`, "{'a'}", "{[]: 1}", "[,]", "(c) 2006", "[<Foo instance at 0x1>]",
		strings.Repeat("[", 100) + strings.Repeat("]", 100),
	} {
		if got, ok := Parse(text); ok {
			t.Errorf("%s gave %s", text, show(got))
		}
	}
}
