package check

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/testrig"
)

const anna = "anna@example.org"

// wantAnnaNotStarted also needs Bernd's mailbox to go on.
func wantAnnaNotStarted(t *testing.T, rig *testrig.Rig, code string) {
	t.Helper()
	before := rig.Mailbox("anna").Snapshot().Change
	result := rig.Run(migrate.Options{})
	if stop := result.Mailboxes[0].Stop; stop == nil || stop.Code != code || rig.Mailbox("anna").Snapshot().Change != before {
		t.Errorf("migrate: %+v", stop)
	}
	if len(rig.Mailbox("bernd").Snapshot().Messages) != 1 {
		t.Error("the other mailbox was not migrated")
	}
}

func TestSettingsThatLoseOrAlterMail(t *testing.T) {
	for _, c := range scale.Cases(3, []struct{ code, setting, bad, good string }{
		{"retention", "zimbraMailMessageLifetime", "365d", "0"},
		{"retention", "zimbraPrefInboxReadLifetime", "90d", "0"},
		{"retention", "zimbraPrefInboxUnreadLifetime", "86400", "0"},
		{"retention", "zimbraPrefSentLifetime", "720h", "0"},
		{"retention", "zimbraMailPurgeUseChangeDateForTrash", "FALSE", "TRUE"},
		{"retention", "zimbraMailPurgeUseChangeDateForSpam", "FALSE", "TRUE"},
		{"forwarded-as-read", "zimbraFeatureMarkMailForwardedAsRead", "TRUE", "FALSE"},
	}) {
		t.Run(c.setting, func(t *testing.T) {
			rig := testrig.Of(t, mailbox("anna"), mailbox("bernd"))
			rig.Config = func(cfg *config.Config) {
				cfg.Overrides.Folders = []config.Override{{From: "Deleted Items", To: "trash"}}
			}
			rig.Zimbra.SetAttr(anna, "zimbraPrefMailForwardingAddress", "home@example.net")
			rig.Zimbra.SetAttr(anna, c.setting, c.bad)
			result := run(t, rig)
			wantToMend(t, result, c.code+" "+anna)
			if got := commandsOf(t, result); got != "modifyAccount "+anna+" "+c.setting+" "+c.good+"\n" {
				t.Error(got)
			}
			wantAnnaNotStarted(t, rig, c.code)
			rig.Zimbra.SetAttr(anna, c.setting, c.good)
			wantToMend(t, run(t, rig))
			rig.Migrate()
		})
	}
}

func TestDisposalPolicies(t *testing.T) {
	store := mailbox("anna")
	store.Add(swapsim.Inbox, company.Categorize(company.NewBuilder(2, company.Anna).Mail(), "Old"))
	rig := testrig.Of(t, store, mailbox("bernd"))
	rig.Migrate()
	user := rig.Mailbox("anna")
	const inbox = 2
	user.SetPurgePolicy(inbox, "90d")
	user.SetPurgePolicy(user.Snapshot().Tags[0].ID, "7d")
	result := run(t, rig)
	wantToMend(t, result, "disposal-policy "+anna, "disposal-policy "+anna)
	if text := textOf(result); !strings.Contains(text, "the folder /Inbox is purged after 90 days") || !strings.Contains(text, "the tag Old") {
		t.Error(text)
	}
	wantAnnaNotStarted(t, rig, "disposal-policy")
}

func TestSettingsThatReachNothingDeliveredPass(t *testing.T) {
	rig := testrig.Of(t, mailbox("anna"))
	const trash = 3
	rig.Mailbox("anna").SetPurgePolicy(trash, "1d")
	rig.Zimbra.SetAttr(anna, "zimbraMailPurgeUseChangeDateForTrash", "FALSE")
	rig.Zimbra.SetAttr(anna, "zimbraFeatureMarkMailForwardedAsRead", "TRUE")
	rig.Zimbra.SetAttr(anna, "zimbraMailMessageLifetime", "36500d")
	wantToMend(t, run(t, rig))
}

// Notes, journal entries and mail with no date pass the filter, and arrive as old mail.
func TestADateFilterExcusesNoLifetime(t *testing.T) {
	store := mailbox("anna")
	store.Add(swapsim.Inbox, company.NewBuilder(2, company.Anna).Note())
	rig := testrig.Of(t, store)
	rig.Zimbra.SetAttr(anna, "zimbraMailMessageLifetime", "365d")
	rig.Config = func(cfg *config.Config) { cfg.Filter.Since = time.Now().AddDate(0, -1, 0) }
	wantToMend(t, run(t, rig), "retention "+anna)
}

func TestCarbonioIsRefused(t *testing.T) {
	rig := testrig.New(t, swapsim.Options{Stores: []*swapsim.Store{mailbox("anna")}}, zimbrasim.Options{Carbonio: true})
	wantToMend(t, run(t, rig), "carbonio "+anna)
	before := rig.Mailbox("anna").Snapshot().Change
	_, err := rig.Try(t.Context(), migrate.Options{})
	if err == nil || !strings.Contains(err.Error(), "Carbonio, which is not supported") || rig.Mailbox("anna").Snapshot().Change != before {
		t.Errorf("migrate: %v", err)
	}
}

func TestMaintenanceHasItsOwnRemedy(t *testing.T) {
	rig := testrig.Of(t, mailbox("anna"))
	rig.Zimbra.SetMaintenance(anna, true)
	wantToMend(t, run(t, rig), "target-maintenance "+anna)
}

func TestAMailboxServerOutOfReachStopsOnlyItsAccounts(t *testing.T) {
	rig := testrig.Of(t, mailbox("anna"), mailbox("bernd"))
	notZimbra := httptest.NewServer(http.NotFoundHandler())
	defer notZimbra.Close()
	rig.Zimbra.MoveAccount(anna, notZimbra.URL)
	result := run(t, rig)
	wantToMend(t, result, "home-server-unreachable "+anna)
	if !strings.Contains(textOf(result), notZimbra.URL+": ") {
		t.Error(textOf(result))
	}
	wantAnnaNotStarted(t, rig, "home-server-unreachable")
}
