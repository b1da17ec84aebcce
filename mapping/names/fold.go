// Package names knows which folder and tag names Zimbra accepts, and which of
// them it takes for the same.
package names

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Fold gives the key under which Zimbra takes two names for one. The server
// compares them in lower case, and its database again under utf8_general_ci,
// which weighs each character by its upper-case base letter and ignores
// trailing blanks. In doubt Fold equates too much: that costs a rename, while
// too little would merge two folders.
func Fold(name string) string {
	return strings.TrimRight(strings.Map(foldRune, name), " ")
}

func foldRune(r rune) rune {
	if r < utf8.RuneSelf {
		return unicode.ToLower(r)
	}
	r = unicode.ToLower(unicode.ToUpper(baseLetter(r)))
	switch r {
	case 'ß':
		return 's'
	case 'ϲ':
		return 'σ'
	}
	return r
}

// baseLetter strips the accents of a Latin, Greek or Cyrillic letter. The
// collation keeps й apart, and the composed letters of kana and Hangul.
func baseLetter(r rune) rune {
	const lastWeighted = 0x21FF
	if r > lastWeighted || r == 'й' || r == 'Й' || !unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic) {
		return r
	}
	if parts := norm.NFD.PropertiesString(string(r)).Decomposition(); parts != nil {
		r, _ = utf8.DecodeRune(parts)
	}
	return r
}
