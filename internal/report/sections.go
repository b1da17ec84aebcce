package report

import (
	"slices"

	"e4l2zimbra/finding"
)

// stops gathers the stopped mailboxes by cause, with a sample for each.
func (r *Report) stops() (groups []Group) {
	for _, m := range r.Mailboxes {
		if m.Stop == nil {
			continue
		}
		i := slices.IndexFunc(groups, func(g Group) bool { return g.Rule == m.Stop.Rule })
		if i < 0 {
			i, groups = len(groups), append(groups, Group{Rule: m.Stop.Rule})
		}
		groups[i].Count++
		groups[i].Samples = append(groups[i].Samples, Sample{Place{Mailbox: m.Source}, m.Stop.Detail})
	}
	return groups
}

// isWarning holds for what no count of items shows, and yet wants a decision:
// a user left out, a rule that matched nothing, a rebuilt checkpoint.
func (g Group) isWarning() bool {
	noticeable := g.Severity == finding.Changed || g.Severity == finding.Skipped
	return noticeable && (g.general || g.Code == grantWithheldCode)
}

func (r *Report) warnings() []Group {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(g Group) bool { return !g.isWarning() })
}

// groups gives the findings of one severity, apart from the warnings.
func (r *Report) groups(severity finding.Severity) []Group {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(g Group) bool { return g.Severity != severity || g.isWarning() })
}
