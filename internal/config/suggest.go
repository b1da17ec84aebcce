package config

import (
	"strings"

	"github.com/hbollon/go-edlib"
)

// Nearest finds the known name that a slip of one or two letters turns into
// the given one. Short names allow one slip, or "date" would be "name".
func Nearest(name string, known []string) (meant string, ok bool) {
	fewest := 3
	for _, candidate := range known {
		allowed := min(2, len(candidate)/3)
		if len(name) > len(candidate)+allowed {
			continue
		}
		slips := edlib.OSADamerauLevenshteinDistance(strings.ToLower(name), strings.ToLower(candidate))
		if slips <= allowed && slips < fewest {
			meant, fewest = candidate, slips
		}
	}
	return meant, meant != ""
}

func didYouMean(names ...string) string {
	return "; did you mean " + strings.Join(names, " or ") + "?"
}
