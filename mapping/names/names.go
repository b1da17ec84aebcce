// Package names knows which folder and tag names Zimbra accepts, and which of
// them it takes for the same.
package names

import (
	"fmt"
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

// maxLength is the most characters that the tag column holds, and that the web
// client allows in a folder's name.
const maxLength = 128

// Repair is a reason why a name had to change.
type Repair string

const (
	Forbidden Repair = "it has characters that Zimbra does not allow"
	Emoji     Repair = "it has emoji or other characters that Zimbra cannot store in a name"
	Blanks    Repair = "it begins or ends with blanks"
	TooLong   Repair = "it is longer than 128 characters"
	Empty     Repair = "it is empty or only dots"
)

// The stand-ins for what MailItem.validateItemName and Tag.validateItemName refuse.
var (
	folderStandIns = map[rune]rune{':': '-', '/': '-', '"': '\''}
	tagStandIns    = map[rune]rune{':': '-', '\\': '-'}
)

// Folder gives a legal folder name, and why it differs from the given one.
func Folder(name string) (legal string, repairs []Repair) {
	legal, repairs = repair(name, folderStandIns)
	if legal == "" || legal == "." || legal == ".." {
		return "Unnamed" + legal, append(repairs, Empty)
	}
	return legal, repairs
}

// Tag gives a legal tag name, and why it differs from the given one. It is
// empty for a blank name.
func Tag(name string) (legal string, repairs []Repair) { return repair(name, tagStandIns) }

// WithSuffix appends to a legal name, which it shortens to make room.
func WithSuffix(name, suffix string) string {
	return cut(name, maxLength-utf8.RuneCountInString(suffix)) + suffix
}

// Numbered gives "name (2)" and so on. For 1 it gives the name itself.
func Numbered(name string, number int) string {
	if number == 1 {
		return name
	}
	return WithSuffix(name, fmt.Sprintf(" (%d)", number))
}

func repair(name string, standIns map[rune]rune) (_ string, repairs []Repair) {
	step := func(reason Repair, next string) {
		if next != name {
			name = next
			repairs = append(repairs, reason)
		}
	}
	step(Forbidden, strings.Map(func(r rune) rune { return allowed(r, standIns) }, name))
	step(Emoji, withoutEmoji(name))
	step(Blanks, strings.TrimSpace(name))
	step(TooLong, cut(name, maxLength))
	return name, repairs
}

func allowed(r rune, standIns map[rune]rune) rune {
	if standIn, ok := standIns[r]; ok {
		return standIn
	}
	if unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF {
		return ' '
	}
	return r
}

// withoutEmoji replaces what a three-byte utf8 column cannot hold, together
// with the invisible characters that join or style it.
func withoutEmoji(name string) string {
	const joiner, emojiStyle, lastStorable = 0x200D, 0xFE0F, 0xFFFF
	inEmoji := false
	return strings.Map(func(r rune) rune {
		if inEmoji && (r == joiner || r == emojiStyle) {
			return -1
		}
		inEmoji = r > lastStorable
		if inEmoji {
			return '_'
		}
		return r
	}, name)
}

func cut(name string, characters int) string {
	for offset := range name {
		if characters == 0 {
			return strings.TrimSpace(name[:offset])
		}
		characters--
	}
	return name
}
