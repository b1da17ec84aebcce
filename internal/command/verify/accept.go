package verify

import (
	"fmt"
	"slices"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/pipeline"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping"
)

// damageRules are the failures of an item that the source may never give whole.
// Any other failure says only that the comparison has to be repeated.
var damageRules = []finding.Rule{
	triage.SourceFault, triage.Sort(mapi.ErrNotFound).Rule, triage.Sort(mapi.ErrRefused).Rule, pipeline.ListedButMissing,
	mapi.ShortListing, mapi.UnreadableAnswer, mapi.EmptyAnswer, mapi.MissingLargeValue,
	mapi.MissingAttachmentData, mapi.MissingAttachment, mapi.UnreadableChild, mapi.OverLimit,
	mapi.TextTooLong, mapping.Unmappable,
}

// AcceptableCodes lists what Options.Accept may name.
func AcceptableCodes() (codes []string) {
	for _, rule := range slices.Concat(differenceRules, damageRules) {
		codes = append(codes, rule.Code)
	}
	slices.Sort(codes)
	return codes
}

// Check refuses a code that cannot be accepted.
func (o Options) Check() error {
	known := AcceptableCodes()
	for _, code := range o.Accept {
		if !slices.Contains(known, code) {
			return fmt.Errorf("--accept: %q is not the code of a difference; the codes are %s", code, strings.Join(known, ", "))
		}
	}
	return nil
}

// isAcceptable is false where a whole folder could not be listed, since nobody
// can tell what such an exception would cover.
func isAcceptable(g Group) bool {
	if slices.Contains(differenceRules, g.Rule) {
		return true
	}
	items := 0
	for _, one := range g.Cases {
		if one.Object != "" {
			items++
		} else {
			items += one.Count
		}
	}
	return items >= g.Count && slices.Contains(damageRules, g.Rule)
}

func (o Options) accepts(group Group) bool {
	return slices.Contains(o.Accept, group.Code) && isAcceptable(group)
}
