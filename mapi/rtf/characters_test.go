package rtf

import (
	"strings"
	"testing"
)

func TestSymbolsAndFieldsWithoutAResult(t *testing.T) {
	for content, want := range map[string]string{
		link(`SYMBOL 109 \\f "Symbol" \\s 10`, `\f3`) + "m":                                                                    "μm",
		link(`SYMBOL 0xFE \\f Wingdings`, "") + link(`SYMBOL 8364 \\u`, ""):                                                    "☑€",
		link(`SYMBOL 177 \\f "Symbol"`, `\f3\'b1`) + link(`SYMBOL 228 \\f "Arial"`, ""):                                        "±ä",
		`{\f3{\field{\*\fldinst SYMBOL 87}}}{\field{\*\fldinst SYMBOL 33440 \\j}}`:                                             "Ωあ",
		link(`HYPERLINK "http://a.example"`, link(`SYMBOL 97 \\f Symbol`, "")):                                                 "α <http://a.example>",
		`{\field{\*\fldinst HYPERLINK "http://a.example"}}`:                                                                    "<http://a.example>",
		link(`MACROBUTTON Run Click here `, "") + link("PAGE", ""):                                                             "Click here",
		link(`FORMCHECKBOX{\*\formfield{\ffres25\ffdefres1}}`, "") + link(`FORMCHECKBOX{\*\formfield{\ffres0\ffdefres1}}`, ""): "☒☐",
		link(`FORMDROPDOWN{\*\formfield{\ffres1{\*\ffl no}{\*\ffl yes}}}`, ""):                                                 "yes",
		`{\f3\'b0\'d6\'e5}{\f4 C\'81\'a8}`:                                                                                     "°√∑👍①◻",
		`{\upr{?}{\*\ud{\uc0\u1044}}}`:                                                                                         "Д",
	} {
		if got, _, _, err := convert(native(content)); got != want || err != nil {
			t.Errorf("%s gave %q (%v), want %q", content, got, err, want)
		}
	}
}

func TestWhichCodePageApplies(t *testing.T) {
	const fonts = `{\fonttbl{\f0\fcharset0 A;}{\f1\fcharset204 B;}{\f2\fcharset128 C;}{\f3 SYMBOL;}}`
	for _, c := range []struct {
		codePage, content, want string
		mislabelled             bool
	}{
		{"65001", `\f0 bl\'c3\'a5 \f1\'d0\'94`, "blå Д", false},
		{"65001", `\f0 ` + strings.Repeat(`a\'c3\'a5`, maxPending), strings.Repeat("aå", maxPending), false},
		{"65001", `\f0 bl\'e5 \f1\'c4\'e0`, "blå Да", false},
		{"65001", `\deff9 Gr\'fc\'dfe`, "Grüße", true},
		{"1251", `\f0\'e5\f1\'e5\f3 a`, "åеα", false},
		{"1252", `\f2 Caf\'e9 1`, "Café 1", true},
		{"65000", `\deff9 1+1 \'e5`, "1+1 å", false},
	} {
		var text strings.Builder
		info, err := Convert(strings.NewReader(`{\rtf1\ansicpg`+c.codePage+fonts+c.content+"}"), Options{Text: &text, SiteCodePage: 1252})
		if text.String() != c.want || info.Mislabelled != c.mislabelled || err != nil {
			t.Errorf("%.40s in %s gave %.40q, %+v (%v)", c.content, c.codePage, &text, info, err)
		}
	}
}

func TestSymbolFontWithoutATableIsNamed(t *testing.T) {
	_, html, info, _ := convert(strings.NewReader(`{\rtf1{\fonttbl{\f0\fcharset2 Webdings;}}\f0 P}`))
	if !strings.Contains(html, `font-family:'Webdings'">P`) || !info.Formatted {
		t.Errorf("%q, %+v", html, info)
	}
}
