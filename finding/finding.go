// Package finding holds the words that every stage shares: an item's key and
// kind, and what was lost, changed or refused, with its remedy.
//
// There is no register of rules: the reports and the checkpoint take the wording from
// the finding. docs/internals/architecture.md says how to add one.
package finding

import (
	"fmt"
	"slices"
)

// Severity says what a finding means for its item or folder.
type Severity string

// The severities, mildest first.
const (
	Info    Severity = "info"    // arrives whole
	Changed Severity = "changed" // arrives, but something differs or is missing
	Skipped Severity = "skipped" // stays behind by a stated rule
	Failed  Severity = "failed"  // does not arrive; the next run tries again
)

// Rule is one kind of finding. Each package declares the rules that it reports.
type Rule struct {
	Code     string   `json:"code"` // stable, such as "damaged-rtf"
	Severity Severity `json:"severity"`
	Summary  string   `json:"summary"` // what happened, in one plain sentence
	Remedy   string   `json:"remedy"`  // what the administrator can do about it
}

// Finding is one case of a rule. A Failed one is also an error.
type Finding struct {
	Rule
	// Detail names the property, address or number concerned. Reports are
	// passed around, so it never holds a subject, a body or a secret.
	// It is for people: code reads only the fields below.
	Detail string `json:"detail,omitempty"`
	// Address is the person whom the finding is about, if it is about one.
	Address string `json:"-"`
}

func (r Rule) With(format string, args ...any) Finding {
	return Finding{Rule: r, Detail: fmt.Sprintf(format, args...)}
}

// About makes a finding of the rule about the person with this address.
func (r Rule) About(address string) Finding {
	return Finding{Rule: r, Detail: address, Address: address}
}

func (f Finding) Error() string {
	if f.Detail == "" {
		return f.Summary
	}
	return f.Summary + " (" + f.Detail + ")"
}

// List collects the findings of one item or folder.
type List []Finding

// remembered bounds the search for a repeat, so that a huge list stays linear.
const remembered = 256

func (l *List) Add(rule Rule, format string, args ...any) { l.Merge(rule.With(format, args...)) }

// Merge records each finding that is not among the latest ones already.
func (l *List) Merge(findings ...Finding) {
	for _, found := range findings {
		if !slices.Contains((*l)[max(0, len(*l)-remembered):], found) {
			*l = append(*l, found)
		}
	}
}

func (l List) Has(rule Rule) bool {
	return slices.ContainsFunc(l, func(f Finding) bool { return f.Code == rule.Code })
}
