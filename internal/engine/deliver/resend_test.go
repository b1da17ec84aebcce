package deliver_test

import (
	"strings"
	"testing"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/engine/deliver"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
)

var resendDifferent = migrate.Options{Options: deliver.Options{ResendDifferent: true}}

// deliverOutdated leaves mail in Zimbra that lacks a file, as it would after a release that lost it.
func (s *scene) deliverOutdated(mails map[string]*bag.Bag) {
	for subject, mail := range mails {
		s.store.Put(swapsim.Inbox, subject, titled(mail, subject))
	}
	s.Migrate()
	for subject, mail := range mails {
		s.store.Put(swapsim.Inbox, subject, company.Attach(mail.Clone(), company.File("lost.txt", "lost")))
	}
}

func TestResendDifferentReplacesOnlyWhatDiffers(t *testing.T) {
	s := newScene(t)
	large := func() *bag.Bag {
		return company.Attach(s.make.Mail(), company.File("a.txt", strings.Repeat("a", 1<<20)))
	}
	s.addMail(swapsim.Inbox, "same")
	s.store.Add(swapsim.Inbox, titled(large(), "large and same"))
	s.deliverOutdated(map[string]*bag.Bag{"filed": s.make.Mail(), "large": large(), "trashed": s.make.Mail(), "deleted": s.make.Mail()})
	_, err := s.anna.CreateFolder("/Mine", "message")
	must(t, err)
	must(t, s.anna.Move(s.message("filed").ID, "/Mine"))
	must(t, s.anna.Flag(s.message("filed").ID))
	must(t, s.anna.Tag(s.message("filed").ID, "mine"))
	must(t, s.anna.Trash(s.message("trashed").ID))
	must(t, s.anna.Delete(s.message("deleted").ID))
	before := s.message("filed")

	counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 6})
	counts(t, s.Run(resendDifferent), report.Counts{Updated: 2, AlreadyMigrated: 4})
	for subject, want := range map[string]bool{"filed": true, "large": true, "trashed": false} {
		equal(t, subject+" has the file", strings.Contains(string(s.message(subject).Bytes()), "lost.txt"), want)
	}
	after := s.message("filed")
	equal(t, "place and marks", []any{after.Folder, after.Tags, after.Date}, []any{before.Folder, before.Tags, before.Date})
	equal(t, "flagged", strings.Contains(after.Flags, "f"), true)
	equal(t, "deleted", len(s.messages("deleted")), 0)
	counts(t, s.Run(resendDifferent), report.Counts{AlreadyMigrated: 6})
}

func TestResendDifferentLeavesOneCopyWhenItsAnswerIsLost(t *testing.T) {
	s := newScene(t)
	s.deliverOutdated(map[string]*bag.Bag{"mail": s.make.Mail()})
	equal(t, "differences before", s.differences(), 1)
	s.onWrite("AddMsgRequest", zimbrasim.LoseAnswer)
	s.Run(resendDifferent)
	s.message("mail")
	equal(t, "differences", s.differences(), 0)
}
