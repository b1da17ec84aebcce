package rtf

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"
)

const (
	fontTable = `{\fonttbl{\f0\fswiss Arial;}{\f1\fcharset204 B;}{\f2\fcharset128 \'82\'a0;}{\f3\fcharset2{\*\panose 05}Symbol;}` +
		`{\f4\fcharset2 Wingdings;}{\f5\cpg1253\fcharset0 C;}{\f6 x'y;}}`
	colorTable = `{\colortbl;\red0\green0\blue0;\red255\green0\blue16;}`
)

func convert(document io.Reader) (text, html string, info Info, err error) {
	var textOut, htmlOut strings.Builder
	info, err = Convert(document, Options{Text: &textOut, HTML: &htmlOut})
	return strings.ReplaceAll(textOut.String(), "\r\n", "\n"), strings.ReplaceAll(htmlOut.String(), "\r\n", "\n"), info, err
}

func native(content string) io.Reader {
	return strings.NewReader(`{\rtf1\ansi\ansicpg1252\deff99` + fontTable + colorTable + content + "}\r\n\x00left over")
}

func link(instruction, text string) string {
	return `{\field{\*\fldinst{` + instruction + `}}{\fldrslt ` + text + `}}`
}

func TestText(t *testing.T) {
	for content, want := range map[string]string{
		"a\r\nb\\par c\\line d\\tab e\\\nf":                                                         "ab\nc\nd\te\nf",
		`\{\\\}\~\emdash\'e9\'zz`:                                                                   "{\\}\u00A0—ézz",
		`{\f1\'c4}\'c4\f5\'c4\plain\'c4`:                                                            "ДÄΔÄ",
		"\\f2\\'82\\'a0\\'83A\\'95\\\\\x83\\{\\'82\n\\'a2":                                          "あア表ボい",
		`\f2 a` + strings.Repeat(`\'82\'a0`, maxPending):                                            "a" + strings.Repeat("あ", maxPending),
		`\u1044?a{\uc2\u12354\'82\'a0}\u1044\'3f{\uc0\u233 b}`:                                      "ДaあДéb",
		`\u-10179?\u-8704?{\u233}x\u-8704?\u0?`:                                                     "😀éx\uFFFD",
		`{\f3\'b7a\u-3913?}{\f4 J}`:                                                                 "•α•☺",
		`a{\v b}{\deleted c}\v d\v0 e`:                                                              "ae",
		`a{\*\unknown b{c}\}}{\info{\title d}}{\header e}\unknown f`:                                "af",
		`a{\pict\bin3 }}{}b\bin2 \}c`:                                                               "abc",
		`{\object{\*\objdata 01}{\result a}}{\shp{\*\shpinst{\sp{\sn x}}{\shptxt b}}{\shprslt b}}`:  "ab",
		`\trowd\intbl a\cell\cell c\cell\row d\cell\row\pard e`:                                     "a\t\tc\nd\ne",
		`\intbl a\nestcell b\nestcell{\*\nesttableprops\trowd\nestrow}{\nonesttables\par}\cell\row`: "a\tb\t\n\n",
		`{\listtext\plain 1.\tab}a\par{\pntext\f3\'b7\tab}{\*\pn{\pntxtb\'b7}}b`:                    "1.\ta\n•\tb",
		`a\objattph\'20b`: "a b",
		link(`HYPERLINK "https://example.org/" \\l "top"`, "here") + ".": "here <https://example.org/#top>.",
		link(`HYPERLINK mailto:ann@example.org`, `ann@{\b example}.org`): "ann@example.org",
		link(`HYPERLINK "\\\\\\\\files\\\\a"`, "a"):                      `a <\\files\a>`,
		link(`HYPERLINK \\l "top"`, "a") + link("PAGE", "1"):             "a1",
	} {
		for _, document := range []io.Reader{native(content), iotest.OneByteReader(native(content))} {
			if got, _, _, err := convert(document); got != want || err != nil {
				t.Errorf("%.80s gave %.80q (%v), want %.80q", content, got, err, want)
			}
		}
	}
}

func TestRenderedHTML(t *testing.T) {
	const table = `<table border="1" cellpadding="4" style="border-collapse:collapse">`
	for content, want := range map[string]string{
		`a{\b b{\i\ul c}}\par\par  <d>  &`:                   "<div>a<b>b</b><b><i><u>c</u></i></b></div>\n<div><br></div>\n<div>&nbsp;&lt;d&gt; &nbsp;&amp;</div>",
		`\qc\f0\fs21\cf2 a\plain\f6 b`:                       `<div style="text-align:center"><span style="font-family:'Arial';font-size:10.5pt;color:#ff0010">a</span>b</div>`,
		`{\listtext\pard 3.\tab}\pard\fi-360\li720 a`:        `<div style="margin-left:36pt;text-indent:-18pt">3.&emsp;a</div>`,
		`\intbl a\cell b\cell\row\pard c`:                    table + "<tr><td valign=\"top\"><div>a</div>\n</td><td valign=\"top\"><div>b</div>\n</td></tr>\n</table>\n<div>c</div>",
		link(`HYPERLINK "https://example.org/?a&b='>"`, "a"): `<div><a href="https://example.org/?a&amp;b=&#39;&gt;">a</a></div>`,
		link(`HYPERLINK "javascript:x"`, "a"):                `<div>a &lt;javascript:x&gt;</div>`,
	} {
		_, html, info, err := convert(native(content))
		want = "<html><head><meta charset=\"utf-8\"></head><body>\n" + want + "\n</body></html>\n"
		if html != want || !info.Formatted || err != nil {
			t.Errorf("%s gave %q, %+v (%v)", content, html, info, err)
		}
	}
}

func TestFormattingWorthKeeping(t *testing.T) {
	for content, want := range map[string]bool{
		`\f0\fs20\cf1 a\f2 b\par`:  false,
		`a{\b\fs40  \par}{\v\b b}`: false,
		`\fs20 a\fs40 b`:           true,
		`\highlight2 a`:            true,
		`a\super 2`:                true,
	} {
		if _, _, info, _ := convert(native(content)); info.Formatted != want {
			t.Errorf("%s: want %t", content, want)
		}
	}
}

func TestWrappedHTML(t *testing.T) {
	text, html, info, err := convert(strings.NewReader(`{\rtf1\ansi\ansicpg1251\fromhtml1` + fontTable +
		`{\*\htmltag64 <p title="\'c4">\par}\htmlrtf{\f2\htmlrtf0\'82\'a0{\*\htmltag84 &lt;\'c4}\htmlrtf <\par}\htmlrtf0` +
		`{\*\mhtmltag84 <img src=a>}{\*\htmltag84 <img src=b>}{\pntext 1.\tab}\f4 J\u233?}`))
	if want := "<p title=\"Д\">\nあ&lt;Д<img src=b>Jé"; html != want || text != "" || info.Origin != FromHTML || info.Formatted || err != nil {
		t.Errorf("HTML %q, text %q, %+v (%v)", html, text, info, err)
	}
}

func TestWrappedText(t *testing.T) {
	text, html, info, err := convert(strings.NewReader(`{\rtf1\ansi\ansicpg936\fromtext\b\'d6\'d0\par}`))
	if text != "中\n" || html != "" || info.Origin != FromText || info.Formatted || err != nil {
		t.Errorf("text %q, HTML %q, %+v (%v)", text, html, info, err)
	}
}

func TestDamageCostsNoText(t *testing.T) {
	for document, want := range map[string]string{
		`{\rtf1 a{\b b`:              "ab",
		`{\rtf1 a}b}`:                "ab",
		`plain`:                      "plain",
		`{\rtf1 a\bin9999999999 b}`:  "a",
		`{\rtf1\ansicpg12345 a\'e9}`: "aé",
		`{\rtf1 ` + strings.Repeat("{", 2*maxDepth) + "a" + strings.Repeat("}", 2*maxDepth) + "b}": "ab",
	} {
		if got, _, _, err := convert(strings.NewReader(document)); got != want || !errors.As(err, new(Damage)) {
			t.Errorf("%.40s gave %q (%v)", document, got, err)
		}
	}
}

func TestOtherErrorsAreNotDamage(t *testing.T) {
	broken := errors.New("broken")
	if _, _, _, err := convert(io.MultiReader(strings.NewReader(`{\rtf1 a`), iotest.ErrReader(broken))); !errors.Is(err, broken) {
		t.Errorf("reading: %v", err)
	}
	reader, writer := io.Pipe()
	reader.CloseWithError(broken)
	if _, err := Convert(native(strings.Repeat("a", 100_000)), Options{Text: writer}); !errors.Is(err, broken) {
		t.Errorf("writing: %v", err)
	}
}

var ownMarkup = regexp.MustCompile(`</?(html|head|body|div|span|table|tr|td|a|b|i|u|s|sup|sub|br|meta)` +
	`( (style|charset|border|cellpadding|valign)="[^"<>]*"| href="(?i:https?|ftp|mailto|tel):[^"<>]*")*>`)

func FuzzConvert(f *testing.F) {
	f.Add(`{\rtf1` + fontTable + colorTable + `\f2\'82\'a0\u-10179?\cf2\intbl a\cell\row` + link(`HYPERLINK "http://a"`, "b") + `}`)
	f.Add(`{\rtf1\fromhtml1{\*\htmltag <p>}\htmlrtf a\htmlrtf0\bin1 b}`)
	f.Fuzz(func(t *testing.T, document string) {
		text, html, info, err := convert(strings.NewReader(document))
		if err != nil && !errors.As(err, new(Damage)) || !utf8.ValidString(text) || !utf8.ValidString(html) {
			t.Fatalf("text %q, HTML %q (%v)", text, html, err)
		}
		if info.Origin == Native && strings.ContainsAny(ownMarkup.ReplaceAllString(html, ""), "<>") {
			t.Fatalf("the document added markup: %q", html)
		}
	})
}

func BenchmarkConvert(b *testing.B) {
	for name, document := range map[string]string{
		"wrapped HTML": `{\rtf1\fromhtml1` + fontTable + strings.Repeat(`{\*\htmltag148 <span style='font-size:10.0pt;font-family:Arial'>}`+
			`\htmlrtf {\f0 \htmlrtf0 Some words of a sentence, caf\'e9.`+"\r\n"+`{\*\htmltag156 </span>}\htmlrtf }\htmlrtf0 `, 300) + "}",
		"native": `{\rtf1` + fontTable + strings.Repeat(`{\rtlch\fcs1 \af0 \ltrch\fcs0 \f0\fs20\insrsid1234567 Some words of a sentence, {\b caf\'e9}.\par }`, 400) + "}",
	} {
		compressed := compress([]byte(document))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(document)))
			b.ReportAllocs()
			for b.Loop() {
				source, err := Decompress(bytes.NewReader(compressed))
				if err == nil {
					_, err = Convert(source, Options{Text: io.Discard, HTML: io.Discard})
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
