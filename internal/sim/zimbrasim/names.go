package zimbrasim

import (
	"strings"
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"
)

const (
	maxNameLength  = 255
	tagColumnWidth = 128
)

// collationKey is equal for names that the database's utf8_general_ci takes for
// one: it weighs each character by itself, ignoring case, the accents of the
// European scripts, and blanks at the end.
func collationKey(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == 'ß':
			return 'S'
		case r == 'й' || r == 'Й':
			return 'Й'
		case r > unicode.MaxASCII && unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic):
			r = []rune(norm.NFD.String(string(r)))[0]
		}
		return unicode.ToUpper(r)
	}, strings.TrimRight(name, " "))
}

// sameInJava is the server's own comparison of names, which folds only case.
func sameInJava(a, b string) bool { return strings.EqualFold(a, b) }

func javaLength(text string) (units int) {
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

// fitsColumn is false for what a VARCHAR of three-byte characters cannot hold.
func fitsColumn(name string, width int) bool {
	return javaLength(name) <= width && !strings.ContainsFunc(name, func(r rune) bool { return r > 0xFFFF })
}

func isControl(r rune) bool { return r < ' ' }

func validFolderName(name string) string {
	trimmed := strings.TrimRight(name, " ")
	if trimmed == "" || trimmed == "." || trimmed == ".." || javaLength(name) > maxNameLength ||
		strings.ContainsAny(name, `:/"`) || strings.ContainsFunc(name, isControl) {
		throw(invalidName(name))
	}
	return trimmed
}

var blanksInTags = strings.NewReplacer("\t", " ", "\r", " ", "\n", " ")

func validTagName(name string) string {
	trimmed := strings.Trim(blanksInTags.Replace(name), " ")
	if trimmed == "" || javaLength(trimmed) > maxNameLength || strings.ContainsAny(name, `:\`) {
		throw(invalidName(name))
	}
	return trimmed
}
