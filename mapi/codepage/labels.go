package codepage

import "cmp"

// Labels is all that an item says of the code page of its text. Zero is "not said".
type Labels struct {
	Message  int // PR_MESSAGE_CODEPAGE
	Internet int // PR_INTERNET_CPID, which describes the body as it was sent
	Locale   int // PR_MESSAGE_LOCALE_ID, a locale id
	// Site is the code page of the machines that ran Outlook.
	Site int
}

// Text gives the code page of the subject, the names and other 8-bit text.
// It is named unless it is only the site's.
func (l Labels) Text() (codePage int, named bool) {
	// Outlook keeps the text of a mail that came as ISO-2022-JP in Shift JIS.
	sent, locale := ANSI(l.Internet), ForLocale(l.Locale)
	if sent == l.Site && l.Site != Western {
		locale = 0 // such as an English Outlook on a Russian Windows
	}
	own := cmp.Or(EightBit(l.Message), locale, sent)
	return cmp.Or(own, l.Site, Western), own != 0
}

// OnlyBody gives the code page of an 8-bit text body that has neither HTML nor
// RTF beside it. That is the text as it was sent, so it has no other letters.
func (l Labels) OnlyBody() int {
	text, _ := l.Text()
	return cmp.Or(EightBit(l.Message), ANSI(l.Internet), text)
}

// EightBit gives 0 for a code page that says nothing about bytes over 127, and else the code page.
func EightBit(codePage int) int {
	if _, known := Encoding(codePage); !known || codePage == ASCII || codePage == UTF16LE || codePage == UTF16BE {
		return 0
	}
	return codePage
}
