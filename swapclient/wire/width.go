package wire

import (
	"strings"
	"unicode"

	"e4l2zimbra/mapi"
)

// width says whether stored text has 8 or 16 bits a character. A symbolic key does not tell.
type width int

const (
	either width = iota // could be UTF-16 in a script whose bytes are all like 8-bit text
	narrow
	wide
)

// widths are those that some strings have.
type widths [wide + 1]bool

// only gives the width that they agree on.
func (w widths) only() width {
	switch {
	case w[wide] == w[narrow]:
		return either
	case w[wide]:
		return wide
	}
	return narrow
}

const (
	shortText    = 256 // bytes, which may be too few to show their width
	utf16LineEnd = "\r\x00\n\x00"
	sniffSize    = 4096
)

// widthOf looks at the high bytes. For alphabets they are below 0x20 in UTF-16,
// where 8-bit text has only line ends, tabs and escapes.
func widthOf(data string) width {
	if len(data)%2 != 0 {
		return narrow
	}
	if strings.HasPrefix(data, mapi.UTF16Mark) {
		return wide
	}
	data = data[:min(len(data), sniffSize)]
	if strings.Contains(data, utf16LineEnd) {
		return wide
	}
	for strings.HasSuffix(data, "\x00\x00") {
		data = data[:len(data)-2]
	}
	var units, low, unclear, zeros int
	for ; len(data) >= 2; data = data[2:] {
		units++
		switch unit := rune(data[0]) | rune(data[1])<<8; {
		case unit < 0x100 && len(data) == 2 && units > 1 && low == 0:
			unclear++ // or the NUL that ends 8-bit text
		case unit < 0x2000 && !strings.ContainsRune("\t\n\r\x1B", unit>>8):
			low++
			if unit < 0x100 {
				zeros++
			}
		case isEastAsian(unit), isIndic(unit), isSymbol(unit):
			unclear++
		}
	}
	switch {
	case zeros*8 > units, low*2 > units, low > 0 && (low+unclear)*20 >= units*19 && (zeros > 0 || units > 16):
		return wide
	case unclear*20 >= units*19:
		return either
	}
	return narrow
}

// MayBeText reports whether bytes can be stored text of either width.
func MayBeText(data string) bool {
	return widthOf(data) != narrow || !strings.ContainsFunc(strings.TrimRight(data, "\x00"), func(r rune) bool {
		return r < ' ' && !strings.ContainsRune("\t\n\v\f\r\x1B", r)
	})
}

func isEastAsian(r rune) bool {
	return 0x2010 <= r && r <= 0x201F || r == 0x2026 || // dashes, quotes, ellipsis
		0x3000 <= r && r <= 0x30FF || // punctuation and kana
		0x4E00 <= r && r <= 0x9FFF || // ideographs
		0xAC00 <= r && r <= 0xDFFF || // Hangul, and surrogates
		0xFF00 <= r && r <= 0xFFEF // full-width forms
}

// isIndic covers the scripts whose high byte is a tab or a line end.
func isIndic(r rune) bool { return r < 0x0E00 && unicode.In(r, unicode.L, unicode.M) }

// isSymbol covers the euro, arrows and other signs, except those whose bytes are plain ASCII or hold a space.
func isSymbol(r rune) bool {
	return r == '€' || 0x2100 <= r && r < 0x2C00 && (byte(r) < ' ' || byte(r) > '~')
}
