package deliver_test

import (
	"sync/atomic"
	"testing"
	"time"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
)

func TestFaultsInABatchCostTheOthersNothing(t *testing.T) {
	s := scene.NewWith(t, swapsim.Form{}, zimbrasim.Options{Users: []zimbrasim.Account{{Address: "anna@example.org", ContactLimit: 1}}})
	for range 20 {
		s.Store.Add(swapsim.Inbox, s.Make.Contact())
		s.AddMail(swapsim.Inbox, "mail")
	}
	s.LearnDialect()
	var fetched atomic.Int64
	s.FailSourceCalls(func(call swapsim.Call) bool {
		if call.Type == swapsim.MessageObject && call.Operation == swapsim.GetObject {
			fetched.Add(1)
		}
		return false
	}, swapsim.Failure{})
	scene.ExpectCounts(t, s.Run(migrate.Options{}), report.Counts{Migrated: 21, Failed: 19})
	assert.Equal(t, "messages", len(s.Messages("mail")), 20)
	assert.Equal(t, "items fetched", fetched.Load(), 40)
}

func TestPassingZimbraFaultsCostNoItem(t *testing.T) {
	for name, fault := range map[string]func(*scene.Scene) zimbrasim.Failure{
		"429":            func(*scene.Scene) zimbrasim.Failure { return zimbrasim.Refuse(429) },
		"503":            func(*scene.Scene) zimbrasim.Failure { return zimbrasim.Refuse(503) },
		"expired tokens": func(s *scene.Scene) (none zimbrasim.Failure) { s.Zimbra.ExpireTokens(); return },
		"lost uploads":   func(s *scene.Scene) (none zimbrasim.Failure) { s.Zimbra.ForgetUploads(); return },
		"deleted folder": func(s *scene.Scene) (none zimbrasim.Failure) {
			assert.NoError(s.T, s.Anna.DeleteFolder("/Big"))
			return
		},
		"maintenance": func(s *scene.Scene) (none zimbrasim.Failure) {
			s.Zimbra.SetMaintenance("anna@example.org", true)
			time.AfterFunc(300*time.Millisecond, func() { s.Zimbra.SetMaintenance("anna@example.org", false) })
			return
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t)
			s.WaitForLateWrites()
			s.Store.Add(s.Store.AddFolder(swapsim.Top, "Big", ""), scene.Titled(s.Make.MailWithAttachment(3<<20), "big"))
			s.OnRequest("AddMsgRequest", func() zimbrasim.Failure { return fault(s) })
			scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 1})
			assert.Equal(t, "folder", s.Message("big").Folder, "/Big")
		})
	}
}

func TestFullQuotaStopsOnlyThatMailbox(t *testing.T) {
	s := scene.NewWith(t, swapsim.Form{}, zimbrasim.Options{}, company.MixedFor(company.Bernd, 1, scale.Count(5, 40)))
	mails := scale.Count(30, 150)
	for range mails {
		s.AddMail(swapsim.Inbox, "mail")
	}
	s.Zimbra.SetQuota("anna@example.org", 20000)
	result := s.Run(migrate.Options{})
	for _, mailbox := range result.Mailboxes {
		if stopped := mailbox.Stop != nil && mailbox.Stop.Code == "quota-full"; stopped != (mailbox.Source == "anna") {
			t.Errorf("%s: %+v", mailbox.Source, mailbox.MailboxSummary)
		}
	}
	s.Zimbra.SetQuota("anna@example.org", 0)
	s.Migrate()
	assert.Equal(t, "messages", len(s.Messages("mail")), mails)
}

func TestBatchWithAnUnparsableItemIsSplit(t *testing.T) {
	s := scene.New(t)
	for range 20 {
		s.AddMail(swapsim.Inbox, "good")
	}
	s.AddMail(swapsim.Inbox, "unparsable")
	s.Zimbra.Poison([]byte("unparsable"))
	result := s.Run(migrate.Options{})
	scene.ExpectCounts(t, result, report.Counts{Migrated: 20, Failed: 1})
	scene.ExpectFailure(t, result, "target-refused", "PARSE_ERROR")
}

func TestItemThatAlwaysFailsInZimbraIsGivenUp(t *testing.T) {
	s := scene.New(t)
	s.AddMail(swapsim.Inbox, "mail")
	s.Zimbra.Intercept(func(call zimbrasim.Call) (none zimbrasim.Failure) {
		if at := call.Index("AddMsgRequest", 1); at >= 0 {
			return zimbrasim.FailMember(at, false)
		}
		return none
	})
	scene.ExpectFailure(t, s.Run(migrate.Options{}), "target-failure", "mailbox.log")
}

func TestOversizeMailNamesTheSetting(t *testing.T) {
	s := scene.NewWith(t, swapsim.Form{}, zimbrasim.Options{UploadLimit: 3 << 20})
	s.AddMail(swapsim.Inbox, "small")
	s.Store.Add(swapsim.Inbox, s.Make.MailWithAttachment(3<<20))
	result := s.Run(migrate.Options{})
	scene.ExpectCounts(t, result, report.Counts{Migrated: 1, Failed: 1})
	scene.ExpectFailure(t, result, "oversize", "zimbraFileUploadMaxSize")
}
