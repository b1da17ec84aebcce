package zimbrasim

import "strings"

// flags has one bit for each of flagLetters, which are in the order that Zimbra writes them.
type flags uint32

const flagLetters = "sarwfdxnu!?+*b#iv~"

var (
	// computedFlags follow from an item's content, whatever a request says.
	computedFlags = parseFlags("a!?v")
	folderFlags   = parseFlags("*b#i~")
	// fixedFlags cannot be changed once the item exists.
	fixedFlags = computedFlags | parseFlags("sd")
)

func parseFlags(letters string) (f flags) {
	for _, letter := range letters {
		f = f.with(letter, true)
	}
	return f
}

// flagBit gives 0 for an unknown letter.
func flagBit(letter rune) flags { return 1 << (strings.IndexRune(flagLetters, letter) + 1) >> 1 }

func (f flags) has(letter rune) bool { return f&flagBit(letter) != 0 }

func (f flags) with(letter rune, on bool) flags {
	if on {
		return f | flagBit(letter)
	}
	return f &^ flagBit(letter)
}

func (f flags) String() string {
	var letters []rune
	for _, letter := range flagLetters {
		if f.has(letter) {
			letters = append(letters, letter)
		}
	}
	return string(letters)
}
