package pipeline_test

import (
	"testing"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/pipeline"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/mapi"
)

func TestOnlyAnAccountsOwnRowLeadsToIt(t *testing.T) {
	const anna = "anna@example.org"
	directory := pipeline.Directory(&config.Config{Mailboxes: []config.Mailbox{
		{Source: "anna.pst", File: "anna.pst", Target: anna, Name: "Anna B", Aliases: []string{"anna"}},
		{Source: "old.pst", File: "old.pst", Target: anna, Name: "anna b", Into: []string{"Old"}},
		{Source: "edgar", Target: anna, Name: "Edgar P", Aliases: []string{"edgar@example.org"}, Into: []string{"Edgar"}},
	}})
	for name, want := range map[string]string{
		"anna": anna, "Anna B": anna, "anna.pst": "", "old.pst": "", "edgar": "edgar@example.org", "Edgar P": "edgar@example.org",
	} {
		assert.Equal(t, name, directory.On(&mapi.Item{}, new(finding.List)).Name(name).Address, want)
	}
}

func TestAnArchivesMailWithoutASenderIsNotTheOwners(t *testing.T) {
	const tagClass, tagSubject = 0x001A001F, 0x0037001F
	edgar := swapsim.NewMailbox("edgar", swapsim.English)
	edgar.Add(swapsim.Sent, new(bag.Bag).Set(tagClass, "IPM.Note").Set(tagSubject, "sent"))
	s := scene.NewWith(t, swapsim.Form{}, zimbrasim.Options{}, edgar)
	s.SetRow("edgar", "anna", "Edgar")
	s.Migrate()
	assert.Equal(t, "sender", s.Message("sent").Header("From"), `"edgar" <edgar@unresolved.invalid>`)
}
