package inventory

import "e4l2zimbra/finding"

// MailInIMAP is reported where SuspectIMAP holds.
var MailInIMAP = finding.Rule{Code: "mail-probably-in-imap", Severity: finding.Changed,
	Summary: "The mailbox has contacts, appointments or other items but no mail, so its mail probably lives on an IMAP server.",
	Remedy:  "Ask the user, or look at the IMAP server. Copy such mail with imapsync before the old server is switched off."}

// SuspectIMAP tells from a user's numbers of items whether Exchange4Linux holds
// only their groupware, so that a flawless migration leaves all their mail behind.
// It does not apply to the public folders.
func SuspectIMAP(mailItems, otherItems int) bool { return mailItems == 0 && otherItems > 0 }
