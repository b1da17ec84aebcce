package model

import (
	"strings"
	"sync/atomic"

	"e4l2zimbra/mapping/address"
)

// Overrides are the administrator's own rules of one kind. They remember which
// were used, so that a misspelt one can be reported. They are safe for
// concurrent use, and a nil *Overrides has no rules.
type Overrides struct {
	rules  []address.Override
	used   []atomic.Bool
	byFrom map[string]int
}

// NewOverrides indexes the rules. Of two for the same name the first counts.
func NewOverrides(rules []address.Override) *Overrides {
	o := &Overrides{rules: rules, used: make([]atomic.Bool, len(rules)), byFrom: map[string]int{}}
	for i := len(rules) - 1; i >= 0; i-- {
		o.byFrom[overrideKey(rules[i].From)] = i
	}
	return o
}

// Lookup finds the rule for a name or path. It ignores case, and blanks and
// slashes at either end.
func (o *Overrides) Lookup(from string) (to string, ok bool) {
	if o.Len() == 0 {
		return "", false
	}
	i, ok := o.byFrom[overrideKey(from)]
	if !ok {
		return "", false
	}
	o.used[i].Store(true)
	return o.rules[i].To, true
}

// Len gives the number of rules.
func (o *Overrides) Len() int {
	if o == nil {
		return 0
	}
	return len(o.rules)
}

// Unused lists the rules that no Lookup has matched, in their given order.
func (o *Overrides) Unused() []address.Override {
	var unused []address.Override
	for i := range o.Len() {
		if !o.used[i].Load() {
			unused = append(unused, o.rules[i])
		}
	}
	return unused
}

func overrideKey(from string) string { return strings.ToLower(strings.Trim(from, " /")) }
