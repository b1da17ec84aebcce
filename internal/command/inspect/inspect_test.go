package inspect

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/testrig"
	"e4l2zimbra/mapi"
)

const subjectTag = 0x0037001F

func annasRig(t *testing.T, form swapsim.Form) *testrig.Rig {
	anna, items := swapsim.NewMailbox("anna", swapsim.German), company.NewBuilder(1, company.Anna)
	anna.PutFolder(swapsim.Folder{ID: "odd", Parent: swapsim.Inbox, Name: "Q1: plans", ACL: map[string]uint32{"bernd": company.Reviewer}})
	anna.Put(swapsim.Inbox, "mail", items.MailWithAttachment(30_000).Set(subjectTag, "Hello \u009b2J\nworld").Set(0x6F010003, 7))
	anna.Put(swapsim.Inbox, "loop", items.SelfEmbeddingMail())
	return testrig.New(t, swapsim.Options{Stores: []*swapsim.Store{anna, swapsim.NewStore("bernd")}, Form: form}, zimbrasim.Options{})
}

func openStore(t *testing.T, rig *testrig.Rig, name string) *Store {
	t.Helper()
	cfg := rig.Setup().Config
	cfg.Target = config.Target{}
	store, err := Open(t.Context(), cfg, name, func(string) {})
	assert.NoError(t, err)
	return store
}

func object(t *testing.T, store *Store, id string) *Object {
	t.Helper()
	found, err := store.Object(t.Context(), id)
	assert.NoError(t, err)
	return found
}

func wantLines(t *testing.T, write func(io.Writer), patterns ...string) {
	t.Helper()
	var text strings.Builder
	write(&text)
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text.String()) {
			t.Errorf("no line matches %q", pattern)
		}
	}
	if strings.ContainsAny(text.String(), "\x1b\u009b") {
		t.Error("the text has a terminal escape")
	}
	if t.Failed() {
		t.Log(text.String())
	}
}

func TestTree(t *testing.T) {
	tree, err := openStore(t, annasRig(t, swapsim.Form{}), "ANNA").Tree(t.Context())
	assert.NoError(t, err)
	wantLines(t, tree.WriteText, `^  Kalender +f9006 +IPF.Appointment +calendar +Calendar$`,
		`^  Posteingang .* inbox +Inbox\n    Q1: plans +odd .* Inbox/Q1. plans$`,
		`ACL: bernd has 0x0401, in Zimbra r for bernd@example.org\n  .*name`)
}

func TestAStoreNeedNotBeListed(t *testing.T) {
	rig := annasRig(t, swapsim.Form{})
	rig.WriteFile("users.csv", "source,target\nbernd,bernd@example.org")
	if tree, err := openStore(t, rig, "anna").Tree(t.Context()); err != nil || len(tree.Folders) != 13 {
		t.Errorf("got %v, %v", tree, err)
	}
}

func TestAnUnknownStoreIsNotAnsweredWithInspect(t *testing.T) {
	_, err := openStore(t, annasRig(t, swapsim.Form{}), "nobody").Tree(t.Context())
	if err == nil || !strings.HasPrefix(triage.Sort(err).Remedy, "Check the store's name") {
		t.Error(err)
	}
}

func TestAnItemInEveryForm(t *testing.T) {
	for _, form := range swapsim.Forms() {
		t.Run(form.Name, func(t *testing.T) {
			mail := object(t, openStore(t, annasRig(t, form), "anna"), "mail")
			wantLines(t, mail.WriteText, `^message mail, migrated as mail$`, `PR_SUBJECT\)? +string .*Subject +Hello \\u009b2J\\nworld$`,
				`^  Title .* duplicate `, `^  PR_0x6F010003 .* unmapped +7$`, `PR_MESSAGE_DELIVERY_TIME.*20\d\d-\d\d-\d\dT`, `^  recipient `, `^  attachment `)
			if !mail.Clean() {
				t.Error(mail.Findings)
			}
		})
	}
}

func TestAFolderIsListedOnce(t *testing.T) {
	rig := annasRig(t, swapsim.Form{})
	store := openStore(t, rig, "anna")
	rig.Source.ResetStats()
	inbox := object(t, store, swapsim.Inbox)
	wantLines(t, inbox.WriteText, `^folder SEID::InboxFolder$`, `PR_CONTENT_COUNT .* 2$`, `^  mail +IPM.Note +20.*Hello`)
	if listings := rig.Source.Stats().Objects[swapsim.FolderObject]; listings != 1 {
		t.Errorf("%d listings", listings)
	}
}

func TestADamagedItemIsShownWithItsCause(t *testing.T) {
	store := openStore(t, annasRig(t, swapsim.Form{}), "anna")
	loop := object(t, store, "loop")
	wantLines(t, loop.WriteText, `PR_SUBJECT`, `^  failed: .*contains itself`, `^  Remedy: `)
	if loop.Clean() {
		t.Error("it passes for clean")
	}
	if _, err := store.Object(t.Context(), "absent"); !errors.Is(err, mapi.ErrNotFound) {
		t.Error(err)
	}
}
