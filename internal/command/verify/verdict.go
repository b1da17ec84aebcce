package verify

import (
	"fmt"
	"slices"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/engine/inventory"
	"e4l2zimbra/internal/engine/pipeline"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping"
)

type verdict struct{ Tone, Headline, Advice string }

func (r *Result) verdict() verdict {
	switch {
	case r.State == report.Interrupted:
		return verdict{"warn", "Not verified: the comparison was interrupted", "Nothing was changed. Verify again."}
	case r.State != report.Finished:
		return verdict{"bad", "Not verified: the comparison stopped", r.Error}
	case r.StoppedMailboxes > 0:
		headline := fmt.Sprintf("Not verified: %s of %s could not be compared", human.Count(r.StoppedMailboxes), human.Plural(len(r.Mailboxes), "mailbox"))
		return verdict{"bad", headline, r.nextStep()}
	case len(r.Differences) > 0:
		return verdict{"bad", "Not ready for sign-off: " + human.Plural(total(r.Differences), "difference"), r.nextStep()}
	case !r.Clean:
		return verdict{"bad", "Not ready for sign-off: " + human.Plural(total(r.Failures), "item") + " could not be read", r.nextStep()}
	}
	return r.passed()
}

func total(groups Groups) (cases int) {
	for _, group := range groups {
		cases += group.Count
	}
	return cases
}

func (r *Result) nextStep() string {
	advice := "Deal with what is listed, then verify again."
	if slices.ContainsFunc(slices.Concat(r.Differences, r.Failures), isAcceptable) {
		advice += " To sign off with a kind of exception that is meant to stay, add `--accept CODE`."
	}
	if len(r.Accepted) > 0 {
		advice += " Accepted already: " + r.exceptions() + "."
	}
	return advice
}

func (r *Result) exceptions() string {
	named := make([]string, len(r.Accepted))
	for i, group := range r.Accepted {
		named[i] = codeAndCount(group)
	}
	return strings.Join(named, ", ")
}

func (r *Result) passed() verdict {
	extent := human.Plural(r.Verified, "item") + " of " + human.Plural(len(r.Mailboxes), "mailbox")
	passed := verdict{"good", "Verified: no differences in " + extent,
		"Each is in Zimbra once, in the right folder and with its date. Contents, flags and tags were not compared."}
	if r.Deep {
		passed.Advice = "Each is in Zimbra once, in the right folder, with its date and with the same content, flags and tags."
	}
	if r.Shares > 0 {
		passed.Advice += " Found with the right grantee and rights: " + human.Plural(r.Shares, "share") + "."
	}
	if len(r.Accepted) > 0 {
		passed.Tone = "warn"
		passed.Headline = "Verified with accepted exceptions: " + r.exceptions()
		passed.Advice = "There are no differences in the other " + extent + ". " + passed.Advice
	}
	for _, remark := range r.Remarks {
		switch remark.Rule {
		case partlyCompared:
			passed.Advice += " A filter leaves out folders of " + human.Plural(remark.Count, "mailbox") + "."
		case fromElsewhere:
			passed.Advice += " Of " + human.Plural(remark.Count, "mail") + " that Zimbra has from elsewhere, only the headers were compared."
		case inventory.MailInIMAP:
			passed.Tone = "warn"
			passed.Advice += " But the mail of " + human.Plural(remark.Count, "mailbox") + " probably lives in IMAP, which this does not cover."
		}
	}
	return passed
}

// damageRules are the failures of an item that the source may never give whole.
// Any other failure says only that the comparison has to be repeated.
var damageRules = []finding.Rule{
	triage.SourceFault, triage.Sort(mapi.ErrNotFound).Rule, triage.Sort(mapi.ErrRefused).Rule, pipeline.ListedButMissing,
	mapi.ShortListing, mapi.UnreadableAnswer, mapi.EmptyAnswer, mapi.MissingLargeValue,
	mapi.MissingAttachmentData, mapi.MissingAttachment, mapi.UnreadableChild, mapi.OverLimit,
	mapi.TextTooLong, mapping.Unmappable, mapi.DamagedInFile, mapi.HeaderOnly,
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
