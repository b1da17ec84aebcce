package share

import "strings"

// Zimbra writes rights as letters.
const (
	readRight = "r"
	// subfolderRight is one that Zimbra adds by itself, so comparisons ignore it.
	subfolderRight = "c"
)

func reads(rights string) bool { return strings.Contains(rights, readRight) }

func exceeds(rights, limit string) bool { return strings.Trim(rights, limit+subfolderRight) != "" }

func sameRights(a, b string) bool { return !exceeds(a, b) && !exceeds(b, a) }

func commonRights(a, b string) string {
	return strings.Map(func(right rune) rune {
		if strings.ContainsRune(b, right) {
			return right
		}
		return -1
	}, a)
}
