package codepage

import (
	"cmp"
)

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

// ForLocale gives the ANSI code page of a Windows locale id ([MS-LCID]), or 0
// where the locale is neutral, unknown or has none.
func ForLocale(lcid int) int { return cmp.Or(byLocale[lcid&0xFFFF], byLanguage[lcid&0x3FF]) }

// byLocale has the languages that are written in two scripts.
var byLocale = keysByMember(map[int][]int{
	950:  {0x0404, 0x0C04, 0x1404, 0x7C04},
	1251: {0x0C1A, 0x1C1A, 0x201A, 0x281A, 0x301A, 0x082C, 0x0843},
})

var byLanguage = keysByMember(map[int][]int{
	874:  {0x1E},
	932:  {0x11},
	936:  {0x04},
	949:  {0x12},
	1250: {0x05, 0x0E, 0x15, 0x18, 0x1A, 0x1B, 0x1C, 0x24, 0x42},
	1251: {0x02, 0x19, 0x22, 0x23, 0x28, 0x2F, 0x3F, 0x40, 0x44, 0x50, 0x6D, 0x85},
	1252: {0x03, 0x06, 0x07, 0x09, 0x0A, 0x0B, 0x0C, 0x0F, 0x10, 0x13, 0x14, 0x16, 0x17, 0x1D,
		0x21, 0x2D, 0x2E, 0x36, 0x38, 0x3B, 0x3C, 0x3E, 0x41, 0x52, 0x56, 0x62, 0x64, 0x6E},
	1253: {0x08},
	1254: {0x1F, 0x2C, 0x43},
	1255: {0x0D},
	1256: {0x01, 0x20, 0x29},
	1257: {0x25, 0x26, 0x27},
	1258: {0x2A},
})
