package zimbraclient

import (
	"regexp"
	"strconv"
	"time"
)

var (
	lifetimeForm  = regexp.MustCompile(`^(\d+)(ms|[smhd]?)$`)
	lifetimeUnits = map[string]time.Duration{
		"ms": time.Millisecond, "": time.Second, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
	}
)

// longestLifetime is beyond any mail's age, and within a Duration.
const longestLifetime = 200 * 365 * 24 * time.Hour

// ParseLifetime reads a value such as "90d". It gives 0 for one that is endless,
// as Zimbra does for one that it cannot read (DateUtil.getTimeInterval).
func ParseLifetime(text string) time.Duration {
	match := lifetimeForm.FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	count, _ := strconv.ParseFloat(match[1], 64)
	return time.Duration(min(count*float64(lifetimeUnits[match[2]]), float64(longestLifetime)))
}

type wirePolicies []struct {
	Lifetime string `xml:"lifetime,attr"`
}

func (p wirePolicies) shortest() (shortest time.Duration) {
	for _, policy := range p {
		if lifetime := ParseLifetime(policy.Lifetime); lifetime > 0 && (shortest == 0 || lifetime < shortest) {
			shortest = lifetime
		}
	}
	return shortest
}
