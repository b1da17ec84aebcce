package config

import "strings"

// Nearest finds the known name that a slip of one or two letters turns into
// the given one. Short names allow one slip, or "date" would be "name".
func Nearest(name string, known []string) (meant string, ok bool) {
	least := 3
	for _, candidate := range known {
		allowed := min(2, len(candidate)/3)
		if len(name) > len(candidate)+allowed {
			continue
		}
		if d := distance(strings.ToLower(name), strings.ToLower(candidate)); d <= allowed && d < least {
			meant, least, ok = candidate, d, true
		}
	}
	return meant, ok
}

// distance counts the insertions, deletions, changes and swaps of neighbours
// that turn a into b.
func distance(a, b string) int {
	cost := make([][]int, len(a)+1)
	for i := range cost {
		cost[i] = make([]int, len(b)+1)
		for j := range cost[i] {
			switch {
			case i == 0 || j == 0:
				cost[i][j] = i + j
			case a[i-1] == b[j-1]:
				cost[i][j] = cost[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				cost[i][j] = 1 + min(cost[i-1][j], cost[i][j-1], cost[i-2][j-2])
			default:
				cost[i][j] = 1 + min(cost[i-1][j], cost[i][j-1], cost[i-1][j-1])
			}
		}
	}
	return cost[len(a)][len(b)]
}

func didYouMean(names ...string) string {
	return "; did you mean " + strings.Join(names, " or ") + "?"
}
