package mapi

import "strings"

// width says whether stored text has 8 or 16 bits a character. A symbolic key does not tell.
type width int

const (
	either width = iota // could be East Asian UTF-16, which has no zero bytes
	narrow
	wide
)

const (
	utf16Mark = "\xFF\xFE"
	sniffSize = 4096
)

// widthOf looks at the high bytes. For alphabets they are below 0x20 in UTF-16,
// where 8-bit text has only line ends, tabs and escapes.
func widthOf(data string) width {
	if len(data)%2 != 0 {
		return narrow
	}
	if strings.HasPrefix(data, utf16Mark) {
		return wide
	}
	data = data[:min(len(data), sniffSize)]
	for strings.HasSuffix(data, "\x00\x00") {
		data = data[:len(data)-2]
	}
	var units, low, eastAsian, zeros int
	for ; len(data) >= 2; data = data[2:] {
		units++
		switch unit := rune(data[0]) | rune(data[1])<<8; {
		case unit < 0x100 && len(data) == 2 && units > 1 && low == 0:
			eastAsian++ // or the NUL that ends 8-bit text
		case unit < 0x2000 && !strings.ContainsRune("\t\n\r\x1B", unit>>8):
			low++
			if unit < 0x100 {
				zeros++
			}
		case isEastAsian(unit):
			eastAsian++
		}
	}
	switch {
	case zeros*8 > units, low*2 > units, low > 0 && (low+eastAsian)*20 >= units*19 && (zeros > 0 || units > 16):
		return wide
	case eastAsian*20 >= units*19:
		return either
	}
	return narrow
}

func isEastAsian(r rune) bool {
	return 0x2010 <= r && r <= 0x201F || r == 0x2026 || // dashes, quotes, ellipsis
		0x3000 <= r && r <= 0x30FF || // punctuation and kana
		0x4E00 <= r && r <= 0x9FFF || // ideographs
		0xAC00 <= r && r <= 0xDFFF || // Hangul, and surrogates
		0xFF00 <= r && r <= 0xFFEF // full-width forms
}
