// Package imaphint spots users whose mail Exchange4Linux does not hold. A site
// may keep mail in IMAP and only its groupware items in Exchange4Linux, and then
// a flawless migration still leaves all the mail behind.
package imaphint

import "e4l2zimbra/finding"

// Rule is what Suspect reports.
var Rule = finding.Rule{Code: "mail-probably-in-imap", Severity: finding.Changed,
	Summary: "The mailbox has contacts, appointments or other items but no mail, so its mail probably lives on an IMAP server.",
	Remedy:  "Ask the user, or look at the IMAP server. Copy such mail with imapsync before the old server is switched off."}

// Suspect judges a user's mailbox by its numbers of mail and of other items.
// The public store has no user and is not to be judged.
func Suspect(mailItems, otherItems int) (finding.Finding, bool) {
	if mailItems > 0 || otherItems == 0 {
		return finding.Finding{}, false
	}
	return Rule.With("no mail; other items: %d", otherItems), true
}
