// Package codepage finds the character encodings behind Windows code page
// numbers, locales and RTF character sets.
package codepage

import (
	"cmp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
)

const (
	UTF16LE = 1200
	UTF16BE = 1201
	Western = 1252
	ASCII   = 20127
	UTF7    = 65000
	UTF8    = 65001
)

// Text labelled ASCII or Latin-1 is read as Windows-1252, as Windows itself writes it.
var encodings = map[int]encoding.Encoding{
	437: charmap.CodePage437, 850: charmap.CodePage850, 852: charmap.CodePage852,
	855: charmap.CodePage855, 858: charmap.CodePage858, 860: charmap.CodePage860,
	862: charmap.CodePage862, 863: charmap.CodePage863, 865: charmap.CodePage865,
	866: charmap.CodePage866,

	874: charmap.Windows874, 1250: charmap.Windows1250, 1251: charmap.Windows1251,
	1252: charmap.Windows1252, 1253: charmap.Windows1253, 1254: charmap.Windows1254,
	1255: charmap.Windows1255, 1256: charmap.Windows1256, 1257: charmap.Windows1257,
	1258: charmap.Windows1258, ASCII: charmap.Windows1252,

	708: charmap.ISO8859_6, 28591: charmap.Windows1252, 28592: charmap.ISO8859_2,
	28593: charmap.ISO8859_3, 28594: charmap.ISO8859_4, 28595: charmap.ISO8859_5,
	28596: charmap.ISO8859_6, 28597: charmap.ISO8859_7, 28598: charmap.ISO8859_8,
	28599: charmap.Windows1254, 28603: charmap.ISO8859_13, 28605: charmap.ISO8859_15,
	28600: charmap.ISO8859_10, 28604: charmap.ISO8859_14, 28606: charmap.ISO8859_16,
	38598: charmap.ISO8859_8,

	10000: charmap.Macintosh, 10007: charmap.MacintoshCyrillic,
	20866: charmap.KOI8R, 21866: charmap.KOI8U,

	932: japanese.ShiftJIS, 20932: japanese.EUCJP, 51932: japanese.EUCJP,
	50220: iso2022JP, 50221: iso2022JP, 50222: iso2022JP,
	936: simplifiedchinese.GBK, 20936: simplifiedchinese.GBK, 51936: simplifiedchinese.GBK,
	52936: simplifiedchinese.HZGB2312, 54936: simplifiedchinese.GB18030,
	949: korean.EUCKR, 20949: korean.EUCKR, 51949: korean.EUCKR, 50225: iso2022KR,
	950: traditionalchinese.Big5,

	UTF16LE: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	UTF16BE: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	UTF7:    utf7,
	UTF8:    unicode.UTF8,
}

func Encoding(codePage int) (encoding.Encoding, bool) {
	found, ok := encodings[codePage]
	return found, ok
}

// EncodingOrWestern gives Windows-1252 for a code page that is unknown.
func EncodingOrWestern(codePage int) encoding.Encoding {
	return cmp.Or(encodings[codePage], encodings[Western])
}

// mailCharsets are those that mail has used and that the web refuses.
var mailCharsets = map[string]int{
	"utf-7": UTF7, "unicode-1-1-utf-7": UTF7, "iso-2022-kr": 50225, "csiso2022kr": 50225, "hz-gb-2312": 52936,
}

// Named gives the encoding of a MIME or HTML charset.
func Named(charset string) (encoding.Encoding, bool) {
	if codePage, ok := mailCharsets[strings.ToLower(charset)]; ok {
		return Encoding(codePage)
	}
	found, err := htmlindex.Get(charset)
	return found, err == nil && found != encoding.Replacement
}

// undecoded has the charsets that Java, and so Zimbra, can read and this package cannot.
var undecoded = map[int]string{
	737: "cp737", 775: "IBM775", 857: "IBM857", 861: "IBM861", 864: "IBM864", 869: "IBM869",
	1361: "Johab", 50227: "ISO-2022-CN", 50229: "ISO-2022-CN", 57002: "x-ISCII91",
	10004: "x-MacArabic", 10005: "x-MacHebrew", 10006: "x-MacGreek", 10010: "x-MacRomania", 10017: "x-MacUkraine",
	10021: "x-MacThai", 10029: "x-MacCentralEurope", 10079: "x-MacIceland", 10081: "x-MacTurkish", 10082: "x-MacCroatian",
}

// Undecoded gives the MIME charset of a code page that has no Encoding, or "".
func Undecoded(codePage int) string { return undecoded[codePage] }

// ANSI gives the code page in which Windows keeps the 8-bit text of a message
// that arrived in this one. It is 0 where that cannot be told, as for Unicode.
func ANSI(codePage int) int { return ansiCodePages[codePage] }

var ansiCodePages = keysByMember(map[int][]int{
	874:  {874},
	932:  {932, 20932, 50220, 50221, 50222, 51932},
	936:  {936, 20936, 51936, 52936, 54936},
	949:  {949, 20949, 50225, 51949},
	950:  {950},
	1250: {1250, 852, 28592},
	1251: {1251, 855, 866, 10007, 20866, 21866, 28595},
	1252: {1252, 437, 850, 858, 10000, 28591, 28605},
	1253: {1253, 28597},
	1254: {1254, 28593, 28599},
	1255: {1255, 862, 28598, 38598},
	1256: {1256, 708, 28596},
	1257: {1257, 28594, 28603},
	1258: {1258},
})

func keysByMember(lists map[int][]int) map[int]int {
	keys := map[int]int{}
	for key, members := range lists {
		for _, member := range members {
			keys[member] = key
		}
	}
	return keys
}

var charsets = map[int]int{
	0: 1252, 77: 10000, 78: 932, 79: 949, 80: 936, 81: 950, 89: 10007,
	128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258,
	177: 1255, 178: 1256, 179: 1256, 180: 1256, 181: 1255, 186: 1257,
	204: 1251, 222: 874, 238: 1250, 254: 437, 255: 850,
}

// ForCharset gives the code page of an RTF \fcharset value. It is 0 for the
// default and symbol sets and for unknown ones.
func ForCharset(charset int) int { return charsets[charset] }

// Decode reads the text of a binary structure, as Windows-1252 if the code page is unknown.
func Decode(text string, codePage int) string {
	decoded, _ := EncodingOrWestern(codePage).NewDecoder().String(text) // decoders replace what they cannot read
	return decoded
}
