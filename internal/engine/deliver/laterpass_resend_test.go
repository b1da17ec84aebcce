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
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
)

var resendDifferent = migrate.Options{Options: deliver.Options{ResendDifferent: true}}

// deliverOutdated leaves mail in Zimbra that lacks a file, as it would after a release that lost it.
func deliverOutdated(s *scene.Scene, mails map[string]*bag.Bag) {
	for subject, mail := range mails {
		s.Store.Put(swapsim.Inbox, subject, scene.Titled(mail, subject))
	}
	s.Migrate()
	for subject, mail := range mails {
		s.Store.Put(swapsim.Inbox, subject, company.Attach(mail.Clone(), company.File("lost.txt", "lost")))
	}
}

func TestResendDifferentReplacesOnlyWhatDiffers(t *testing.T) {
	s := scene.New(t)
	large := func() *bag.Bag {
		return company.Attach(s.Make.Mail(), company.File("a.txt", strings.Repeat("a", 1<<20)))
	}
	s.AddMail(swapsim.Inbox, "same")
	s.Store.Add(swapsim.Inbox, scene.Titled(large(), "large and same"))
	deliverOutdated(s, map[string]*bag.Bag{"filed": s.Make.Mail(), "large": large(), "trashed": s.Make.Mail(), "deleted": s.Make.Mail()})
	_, err := s.Anna.CreateFolder("/Mine", "message")
	assert.NoError(t, err)
	assert.NoError(t, s.Anna.Move(s.Message("filed").ID, "/Mine"))
	assert.NoError(t, s.Anna.Flag(s.Message("filed").ID))
	assert.NoError(t, s.Anna.Tag(s.Message("filed").ID, "mine"))
	assert.NoError(t, s.Anna.Trash(s.Message("trashed").ID))
	assert.NoError(t, s.Anna.Delete(s.Message("deleted").ID))
	before := s.Message("filed")

	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 6})
	scene.ExpectCounts(t, s.Run(resendDifferent), report.Counts{Updated: 2, AlreadyMigrated: 4})
	for subject, want := range map[string]bool{"filed": true, "large": true, "trashed": false} {
		assert.Equal(t, subject+" has the file", strings.Contains(string(s.Message(subject).Bytes()), "lost.txt"), want)
	}
	after := s.Message("filed")
	assert.Equal(t, "place and marks", []any{after.Folder, after.Tags, after.Date}, []any{before.Folder, before.Tags, before.Date})
	assert.Equal(t, "flagged", strings.Contains(after.Flags, "f"), true)
	assert.Equal(t, "deleted", len(s.Messages("deleted")), 0)
	scene.ExpectCounts(t, s.Run(resendDifferent), report.Counts{AlreadyMigrated: 6})
}

func TestResendDifferentLeavesOneCopyWhenItsAnswerIsLost(t *testing.T) {
	scale.FullOnly(t)
	s := scene.New(t)
	deliverOutdated(s, map[string]*bag.Bag{"mail": s.Make.Mail()})
	assert.Equal(t, "differences before", differences(s), 1)
	s.OnRequest("AddMsgRequest", zimbrasim.LoseAnswer)
	s.Run(resendDifferent)
	s.Message("mail")
	assert.Equal(t, "differences", differences(s), 0)
}
