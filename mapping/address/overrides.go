package address

import (
	"slices"
	"sync/atomic"
)

// Override is one of the administrator's own rules. For a Directory, it sends an address,
// a user, a group or an X.500 name to a new address, or "@old.domain" to "@new.domain".
type Override struct{ From, To string }

// Overrides are the rules of one kind. They remember which were used, so that a
// misspelt one can be reported. They are safe for concurrent use, and a nil
// *Overrides has no rules.
type Overrides struct {
	rules  []Override
	used   []atomic.Bool
	key    func(string) string
	byFrom map[string]int
}

// NewOverrides indexes the rules by the key of their From. Of two with one key the first counts.
func NewOverrides(rules []Override, key func(string) string) *Overrides {
	o := &Overrides{rules: rules, used: make([]atomic.Bool, len(rules)), key: key, byFrom: map[string]int{}}
	for i, rule := range slices.Backward(rules) {
		o.byFrom[key(rule.From)] = i
	}
	return o
}

// Lookup finds the rule for a name.
func (o *Overrides) Lookup(from string) (to string, ok bool) {
	if o.Len() == 0 {
		return "", false
	}
	i, ok := o.byFrom[o.key(from)]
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
func (o *Overrides) Unused() (unused []Override) {
	for i := range o.Len() {
		if !o.used[i].Load() {
			unused = append(unused, o.rules[i])
		}
	}
	return unused
}
