package body

import (
	"strings"
	"testing"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
)

func TestEncodingsOfStoredBodies(t *testing.T) {
	for name, c := range map[string]struct {
		id          pid.ID
		stored      any
		codePage    int64
		want        string
		mislabelled bool
	}{
		"HTML in UTF-7":             {pid.HTML, blob("+ADw-p+AD4-Gr+APwA3w-e"), 65000, "<p>Grüße", false},
		"UTF-7 by its own word":     {pid.HTML, blob("<meta charset=utf-7>+APw-"), 0, "<meta charset=utf-8>ü", false},
		"HTML in ISO-2022-KR":       {pid.HTML, "\x1B$)C\x0E>H3g\x0F", 50225, "안녕", false},
		"text in ISO-2022-JP":       {pid.Body, "\x1B$B$\"\x1B(B", 50220, "あ", false},
		"text in UTF-7":             {pid.Body, "Gr+APwA3w-e +-49", 65000, "Grüße +49", false},
		"text in HZ":                {pid.Body, "~{VPND~}", 52936, "中文", false},
		"decoded already":           {pid.Body, "あ", 50220, "あ", false},
		"a plus that is one":        {pid.Body, "C++ and a + b", 65000, "C++ and a + b", false},
		"a phone number":            {pid.Body, "Call +49301234 now", 65000, "Call +49301234 now", false},
		"a tilde that is one":       {pid.Body, "/~ann", 52936, "/~ann", false},
		"not UTF-8":                 {pid.HTML, blob("\xe8"), 65001, "č", true},
		"not UTF-8, as it says":     {pid.HTML, blob("<meta charset=koi8-r>\xe4"), 65001, "<meta charset=utf-8>Д", true},
		"not UTF-8, whatever it is": {pid.HTML, blob("<meta charset=utf-8>\xe8"), 0, "<meta charset=utf-8>č", true},
		"not 7 bits":                {pid.HTML, blob("<meta charset=shift_jis>\x82\xa0"), 50220, "<meta charset=utf-8>あ", true},
		"a true replacement sign":   {pid.HTML, blob("\uFFFD"), 65001, "\uFFFD", false},
	} {
		b, found := read(mapi.Props{c.id: c.stored, pid.InternetCodePage: c.codePage})
		if got := contents(t, b.Text) + contents(t, b.HTML); got != c.want || found.Has(mapi.WrongCodePage) != c.mislabelled {
			t.Errorf("%s: %q, findings %v", name, got, found)
		}
	}
}

func TestLossyTextGivesWayToARicherBody(t *testing.T) {
	const hello = `Hallo \u1044?\u1072?`
	for name, c := range map[string]struct {
		text       string
		id         pid.ID
		rich       any
		want, html string
	}{
		"question marks": {"Hallo ??", pid.RTFCompressed, stored(`{\rtf1 ` + hello + `}`), "Hallo Да", ""},
		"look-alikes":    {"Lódz", pid.RTFCompressed, stored(`{\rtf1 \'a3\'f3d\'9f}`), "Łódź", ""},
		"a sign":         {"a = b", pid.RTFCompressed, stored(`{\rtf1 a \u8804? b}`), "a ≤ b", ""},
		"wrapped text":   {"Hallo ??", pid.RTFCompressed, stored(`{\rtf1\fromtext ` + hello + `}`), "Hallo Да", ""},
		"wrapped HTML":   {"Hallo ??", pid.RTFCompressed, stored(`{\rtf1\fromhtml1{\*\htmltag <p>}` + hello + `}`), "Hallo Да\n", "Да"},
		"entities":       {"Hallo ??", pid.HTML, "Hallo &#1044;&#x430;", "Hallo Да\n", "Hallo"},
		"other words":    {"Hallo ?? and a later addition", pid.RTFCompressed, stored(`{\rtf1 ` + hello + `}`), "Hallo ?? and a later addition", "Hallo Да"},
		"a fair bullet":  {"* Why? ä", pid.RTFCompressed, stored(`{\rtf1\bullet  Why? \'e4}`), "* Why? ä", ""},
		"garbled HTML":   {"Grüße", pid.HTML, "GrÃ¼ÃŸe", "Grüße", "GrÃ¼ÃŸe"},
		"garbled RTF":    {"Да", pid.RTFCompressed, stored(`{\rtf1\ansicpg1252 \'c4\'e0}`), "Да", "Äà"},
		"only markup":    {"Why?", pid.HTML, `<p title="Д">Why?`, "Why?", "Why?"},
	} {
		b, _ := read(mapi.Props{pid.Body: c.text, c.id: c.rich})
		if text, html := contents(t, b.Text), contents(t, b.HTML); text != c.want || !strings.Contains(html, c.html) || (html == "") != (c.html == "") {
			t.Errorf("%s: text %q, HTML %q", name, text, html)
		}
	}
}
