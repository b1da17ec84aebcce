package codepage

import "testing"

func TestLocalesAndCharsetsLeadToTheirText(t *testing.T) {
	for _, c := range []struct {
		codePage  int
		raw, want string
	}{
		{ForLocale(0x0407), "Gr\xfc\xdfe \x80", "Grüße €"},
		{ForLocale(0x0419), "\xc4\xe0", "Да"},
		{ForLocale(0x0C1A), "\xc4\xe0", "Да"},
		{ForLocale(0x081A), "\xe8", "č"},
		{ForLocale(0x0404), "\xa4\xa4", "中"},
		{ForLocale(0x0804), "\xd6\xd0", "中"},
		{ForCharset(128), "\x82\xa0", "あ"},
		{ForCharset(161), "\xe1", "α"},
		{ANSI(20866), "\xc4\xe0", "Да"},
		{ANSI(50220), "\x82\xa0", "あ"},
		{UTF16LE, "a\x00\xac\x20", "a€"},
	} {
		enc, ok := Encoding(c.codePage)
		if !ok {
			t.Fatalf("no encoding for %d", c.codePage)
		}
		if got, _ := enc.NewDecoder().String(c.raw); got != c.want {
			t.Errorf("%q in %d = %q, want %q", c.raw, c.codePage, got, c.want)
		}
	}
}

func TestUnknownNumbersGiveNothing(t *testing.T) {
	if _, ok := Encoding(0); ok || ForLocale(0) != 0 || ForCharset(2) != 0 || ANSI(UTF8) != 0 {
		t.Error("an unknown number gave a code page")
	}
}
