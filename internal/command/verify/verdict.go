package verify

import (
	"fmt"
	"slices"
	"strings"

	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/engine/inventory"
	"e4l2zimbra/internal/report"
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
		named[i] = fmt.Sprintf("%s (%s)", group.Code, human.Count(group.Count))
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
