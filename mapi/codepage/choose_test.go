package codepage

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestStatefulEncodings(t *testing.T) {
	for _, c := range []struct {
		codePage  int
		raw, want string
	}{
		{UTF7, "Gr+APwA3w-e, caf+AOk. 1 +- 1 +2D3eAA-", "Grüße, café. 1 + 1 😀"},
		{UTF7, "+ZeVnLIqe", "日本語"},
		{UTF7, "a + b +49 \xfc +2D0-", "a \uFFFD b \uFFFD \uFFFD \uFFFD"},
		{50225, "\x1B$)Ca\x0E>H3g\x0Fb\x0E>H\nc\xb0", "a안녕b안\nc\uFFFD"},
		{50222, "\x1B$B$\"\x1B(B\x0E1\x0Fa", "あｱa"},
		{52936, "~{VPND~}a", "中文a"},
	} {
		raw, want := strings.Repeat(c.raw+"\n", 1000), strings.Repeat(c.want+"\n", 1000)
		got, err := io.ReadAll(EncodingOrWestern(c.codePage).NewDecoder().Reader(iotest.OneByteReader(strings.NewReader(raw))))
		if string(got) != want || err != nil {
			t.Errorf("%q in %d gave %.60q (%v)", c.raw, c.codePage, got, err)
		}
	}
}

func TestALabelFallsOnlyToImpossibleBytes(t *testing.T) {
	for _, c := range []struct {
		label, site int
		raw, want   string
		asLabelled  bool
	}{
		{UTF8, 1252, "Grüße \uFFFD", "Grüße \uFFFD", true},
		{1252, 1251, "\xc4\xe0", "Äà", true},
		{UTF8, 1252, "Gr\xfc\xdfe", "Grüße", false},
		{UTF8, 932, "\x93\xfa\x96\x7b", "日本", false},
		{UTF8, 1252, "Привет -- Gr\xfc\xdfe", "Привет -- Grüße", false},
		{UTF8, 1252, strings.Repeat("a", 9000) + "\xfc", strings.Repeat("a", 9000) + "ü", false},
		{932, 1252, strings.Repeat("\x82\xa0", 30) + "\x82", strings.Repeat("あ", 30) + "\uFFFD", false},
		{1253, 1252, "\xd2\x81", "\uFFFD\uFFFD", false},
	} {
		chosen, asLabelled := Choose(func() io.Reader { return strings.NewReader(c.raw) }, EncodingOrWestern(c.label), EncodingOrWestern(c.site))
		if got, _ := chosen.NewDecoder().String(c.raw); got != c.want || asLabelled != c.asLabelled {
			t.Errorf("%.40q under %d gave %.40q, as labelled: %t", c.raw, c.label, got, asLabelled)
		}
	}
}
