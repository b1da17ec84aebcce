package check

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/probe"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/testrig"
	"e4l2zimbra/zimbraclient"
)

func commandsOf(t *testing.T, result *Result) string {
	t.Helper()
	info, err := os.Stat(result.Commands)
	if err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("%v, %v\n%s", info, err, textOf(result))
	}
	text, err := os.ReadFile(result.Commands)
	assert.NoError(t, err)
	return string(text)
}

func TestMissingAccountsAreCreatedWithRandomPasswords(t *testing.T) {
	stores := []*swapsim.Store{mailbox("anna"), mailbox("bernd"), mailbox("clara")}
	rig := testrig.New(t, swapsim.Options{Stores: stores}, zimbrasim.Options{Accounts: []string{"other@example.org"}})
	rig.WriteFile("users.csv", "source,target,name\nanna,anna@example.org,Anna Beispiel\nbernd,bernd@new.example.org,\nclara,clara@new.example.org,")
	result := run(t, rig)
	wantToMend(t, result, "no-such-account anna@example.org", "no-such-account bernd@new.example.org", "no-such-account clara@new.example.org", "no-such-domain")
	commands := commandsOf(t, result)
	match := regexp.MustCompile(`^createDomain new.example.org\ncreateAccount anna@example.org (\S{30}) displayName "Anna Beispiel"\n` +
		`createAccount bernd@new.example.org (\S{30})\ncreateAccount clara@new.example.org \S{30}\n$`).FindStringSubmatch(commands)
	if match == nil || match[1] == match[2] {
		t.Fatal(commands)
	}
	if encoded, _ := json.Marshal(result); strings.Contains(textOf(result)+string(encoded), match[1]) {
		t.Error("a password was printed")
	}

	if again := commandsOf(t, run(t, rig)); again != commands {
		t.Errorf("a second check wrote\n%s", again)
	}
	if err := os.Remove(result.Commands); err != nil || commandsOf(t, run(t, rig)) != commands {
		t.Errorf("the passwords went with the file (%v)", err)
	}

	rig.Config = func(cfg *config.Config) { cfg.Target.Password = "wrong" }
	run(t, rig)
	if commandsOf(t, result) != commands {
		t.Error("a check that did not get into Zimbra changed the file")
	}

	rig.WriteFile("users.csv", "source,target\nanna,other@example.org")
	rig.Config = func(cfg *config.Config) { cfg.Exclude = []string{"bernd", "clara"} }
	wantToMend(t, run(t, rig))
	if _, err := os.Stat(filepath.Join(rig.State(), commandsFile)); !os.IsNotExist(err) {
		t.Errorf("the stale file: %v", err)
	}
	if kept, err := os.ReadFile(result.Passwords); !strings.Contains(string(kept), "anna@example.org "+match[1]+"\n") {
		t.Errorf("the passwords: %q, %v", kept, err)
	}
}

func TestNamesStayText(t *testing.T) {
	for name, want := range map[string]string{
		"O'Neil":                     `"O'Neil"`,
		`a" zimbraIsAdminAccount "x`: `"a\" zimbraIsAdminAccount \"x"`,
		"a\r\ndeleteAccount b":       `"a\r\ndeleteAccount b"`,
		`ends in \`:                  `"ends in \\"`,
		"Dörte":                      `"Dörte"`,
	} {
		if got := (command{"displayName", name}).line(); got != "displayName "+want+"\n" {
			t.Errorf("%q gives %q", name, got)
		}
		if got := parseCommands("displayName " + want); got[0][1] != name {
			t.Errorf("%q is read back as %q", name, got)
		}
	}
}

func TestLimitsAreComparedWithTheDryRun(t *testing.T) {
	bernd := mailbox("bernd")
	bernd.Add(swapsim.Contacts, company.NewBuilder(3, company.Bernd).Contact())
	bernd.Add(swapsim.Inbox, company.NewBuilder(2, company.Bernd).MailWithAttachment(2<<20))
	rig := testrig.New(t, swapsim.Options{Stores: []*swapsim.Store{mailbox("anna"), bernd}}, zimbrasim.Options{
		UploadLimit: 10_000,
		Users:       []zimbrasim.Account{{Address: "anna@example.org", Quota: 1000}, {Address: "bernd@example.org", ContactLimit: 1}},
	})
	wantToMend(t, run(t, rig))
	dryRun(t, rig)
	result := run(t, rig)
	// Anna's mail is above the limit too, but small enough to go inline.
	wantToMend(t, result, "quota-too-small anna", "contact-limit-too-small bernd", "upload-limit-too-small bernd")
	want := "modifyAccount anna@example.org zimbraMailQuota 104857600\nmodifyAccount bernd@example.org zimbraContactMaxNumEntries 1000\n" +
		"modifyConfig zimbraFileUploadMaxSize 4194304\n"
	if got := commandsOf(t, result); got != want {
		t.Error(got)
	}
}

func TestAnUploadLimitOfZeroNeedsNoDryRun(t *testing.T) {
	client, _ := zimbraclient.New(zimbraclient.Options{URL: "https://zimbra.invalid"})
	c := &checker{Runner: probe.NewRunner(Options{Config: &config.Config{State: t.TempDir()}}), client: client, open: []probedAccount{{UploadLimit: 0}}}
	c.checkLimits(t.Context())
	commands := c.commands
	if problems := c.Log.Problems(probe.Step{Name: limitsProbe}); len(problems) != 1 || problems[0].Rule != zeroUploadLimit ||
		len(commands) != 1 || commands[0].line() != "modifyConfig zimbraFileUploadMaxSize 13631488\n" {
		t.Errorf("%v, %v", problems, commands)
	}
}

func TestWhatIsDeliveredIsNotCountedTwice(t *testing.T) {
	rig := testrig.Of(t, mailbox("anna"))
	dryRun(t, rig)
	rig.Migrate()
	rig.Zimbra.SetQuota("anna@example.org", rig.Zimbra.Mailbox("anna@example.org").Snapshot().Used+100)
	wantToMend(t, run(t, rig))
}

func TestTwoAddressesOfOneAccount(t *testing.T) {
	rig := testrig.New(t, swapsim.Options{Stores: []*swapsim.Store{mailbox("anna"), mailbox("bernd")}},
		zimbrasim.Options{Users: []zimbrasim.Account{{Address: "anna@example.org", Aliases: []string{"bernd@example.org"}}}})
	wantToMend(t, run(t, rig), "same-account bernd")
}

func TestHostedLoginsStopBeforeZimbraBansTheMachine(t *testing.T) {
	var stores []*swapsim.Store
	for i := range 12 {
		stores = append(stores, swapsim.NewStore(fmt.Sprint("user", i)))
	}
	const key = "0123456789abcdef"
	rig := testrig.New(t, swapsim.Options{Stores: stores}, zimbrasim.Options{PreauthKey: key})
	rig.Config = func(cfg *config.Config) {
		cfg.Target.Username, cfg.Target.Password, cfg.Target.PreauthKey = "", "", key
	}
	result := run(t, rig)
	wantToMend(t, result)
	wantProbes(t, result, map[string]string{hostedProbe: "pass 100", foldersProbe: "pass 100"})

	before := rig.Zimbra.Requests()["AuthRequest"]
	rig.Config = func(cfg *config.Config) {
		cfg.Target.Username, cfg.Target.Password = "", ""
		for i := range cfg.Mailboxes {
			cfg.Mailboxes[i].TargetPassword = "wrong"
		}
	}
	result = run(t, rig)
	if tries := rig.Zimbra.Requests()["AuthRequest"] - before; tries != zimbraclient.MostFailedLogins || len(mailboxesWith(result, "logins-not-tried")) != 12-tries {
		t.Errorf("%d logins\n%s", tries, textOf(result))
	}

	before = rig.Zimbra.Requests()["AuthRequest"]
	migrated, _ := rig.Try(t.Context(), migrate.Options{})
	for _, mailbox := range migrated.Mailboxes {
		if mailbox.Stop == nil || !slices.Contains([]string{"target-login", "logins-not-tried", "login-refused-before"}, mailbox.Stop.Code) {
			t.Errorf("%s: %+v", mailbox.Source, mailbox.Stop)
		}
	}
	if tries := rig.Zimbra.Requests()["AuthRequest"] - before; tries != 1 {
		t.Errorf("migrate added %d failed logins to those of check", tries)
	}
}

func TestACheckOfOneMailboxKeepsTheCommandsForOthers(t *testing.T) {
	bernd := mailbox("bernd")
	bernd.Add(swapsim.Inbox, company.NewBuilder(2, company.Bernd).MailWithAttachment(2<<20))
	rig := testrig.New(t, swapsim.Options{Stores: []*swapsim.Store{mailbox("anna"), bernd, mailbox("clara")}}, zimbrasim.Options{
		UploadLimit: 10_000, Users: []zimbrasim.Account{{Address: "anna@example.org", Quota: 1000}, {Address: "bernd@example.org", Quota: 1000}},
	})
	dryRun(t, rig)
	sorted := func() []string { return slices.Sorted(strings.Lines(commandsOf(t, run(t, rig)))) }
	all := sorted()
	for _, only := range []string{"anna", "bernd", "clara"} {
		rig.Only = []string{only}
		if got := sorted(); len(all) != 4 || !slices.Equal(got, all) {
			t.Errorf("after %s: %q, want %q", only, got, all)
		}
	}
	rig.Zimbra.SetQuota("anna@example.org", 0)
	rig.Only = []string{"anna"}
	if got := sorted(); len(got) != 3 || strings.Contains(strings.Join(got, ""), "anna@") {
		t.Errorf("once Anna's quota is mended: %q", got)
	}
	if kept, _ := filepath.Glob(filepath.Join(rig.State(), "runs", "*-check", commandsFile)); len(kept) != 5 {
		t.Errorf("kept: %q", kept)
	}
}

func TestAnAccountThatExistsIsNotCreatedAgain(t *testing.T) {
	stores := []*swapsim.Store{mailbox("anna"), mailbox("bernd")}
	before := testrig.New(t, swapsim.Options{Stores: stores}, zimbrasim.Options{Accounts: []string{"bernd@example.org"}})
	wantToMend(t, run(t, before), "no-such-account "+anna)
	created := testrig.Of(t, stores...)
	created.Config = func(cfg *config.Config) { cfg.State = before.State() }
	created.Zimbra.SetMaintenance(anna, true)
	if result := run(t, created); result.Commands != "" {
		t.Error(commandsOf(t, result))
	}
}

func TestAServersOwnUploadLimitLeavesTheGlobalOneAlone(t *testing.T) {
	store := mailbox("anna")
	store.Add(swapsim.Inbox, company.NewBuilder(2, company.Anna).MailWithAttachment(2<<20))
	rig := testrig.New(t, swapsim.Options{Stores: []*swapsim.Store{store}}, zimbrasim.Options{UploadLimit: 10_000, GlobalUploadLimit: 50 << 20})
	dryRun(t, rig)
	if got := commandsOf(t, run(t, rig)); got != "modifyServer 127.0.0.1 zimbraFileUploadMaxSize 4194304\n" {
		t.Error(got)
	}
}

func TestAnAccountThatWasMadeAnewNeedsAllItsRoom(t *testing.T) {
	store := mailbox("anna")
	store.Add(swapsim.Inbox, company.NewBuilder(2, company.Anna).MailWithAttachment(1<<20))
	before, anew := testrig.Of(t, store), testrig.Of(t, store)
	dryRun(t, before)
	before.Migrate()
	anew.Config = func(cfg *config.Config) { cfg.State = before.State() }
	anew.Zimbra.SetQuota(anna, 1<<19)
	wantToMend(t, run(t, anew), "other-target anna@example.org", "quota-too-small anna")
}

func TestAfterAPartialRunTheRestNeedsItsOwnRoom(t *testing.T) {
	store, build := swapsim.NewMailbox("anna", swapsim.English), company.NewBuilder(1, company.Anna)
	for range 20 {
		store.Add(swapsim.Inbox, build.Mail())
	}
	store.Add(store.AddFolder("", "Scans", "IPF.Note"), build.MailWithAttachment(1<<20))
	store.Add(swapsim.Contacts, build.Contact())
	rig := testrig.Of(t, store)
	dryRun(t, rig)
	rig.Config = func(cfg *config.Config) { cfg.Filter.Folders = []string{"Inbox"} }
	rig.Migrate()
	rig.Migrate()
	rig.Config = nil
	used := rig.Mailbox("anna").Snapshot().Used
	rig.Zimbra.SetQuota(anna, used+1<<20)
	wantToMend(t, run(t, rig), "quota-too-small anna")
	rig.Zimbra.SetQuota(anna, used+3<<19)
	wantToMend(t, run(t, rig))
	rig.Migrate()

	withOwnContacts := probedAccount{Used: 100, ContactLimit: 10, contacts: 6}
	onlyMail := report.MailboxStatus{Delivered: report.Delivered{Bytes: 100}}
	if causes := new(checker).checkRoom(withOwnContacts, stillToCome(report.Size{Items: 9, Contacts: 8}, onlyMail, withOwnContacts)); len(causes) != 1 {
		t.Errorf("8 contacts beside the user's 6: %v", causes)
	}
}

func TestTheDryRunGoesByTheLimitThatCheckSaw(t *testing.T) {
	store := swapsim.NewMailbox("anna", swapsim.English)
	store.Add(swapsim.Inbox, company.NewBuilder(1, company.Anna).MailWithAttachment(8<<20))
	rig := testrig.New(t, swapsim.Options{Stores: []*swapsim.Store{store}}, zimbrasim.Options{UploadLimit: 20 << 20})
	before, _ := migrate.DryRun(t.Context(), rig.Setup())
	if before.Migrated != 0 || before.Failed != 1 || before.Oversize.Len() != 1 {
		t.Errorf("with the default limit: %+v", before.Counts)
	}
	wantToMend(t, run(t, rig))
	if after, _ := migrate.DryRun(t.Context(), rig.Setup()); after.Migrated != 1 || !after.Clean() {
		t.Errorf("with the server's: %+v", after.Counts)
	}
}

func TestAMistypedDomainIsQuestioned(t *testing.T) {
	rig := testrig.New(t, swapsim.Options{Stores: []*swapsim.Store{mailbox("anna"), mailbox("bernd"), mailbox("clara")}},
		zimbrasim.Options{Accounts: []string{"someone@firma.example"}})
	for list, meant := range map[string]string{
		"anna,a@frima.example\nbernd,b@neu.example\nclara,c@neu.example": "frima.example; did you mean firma.example?",
		"anna,a@nue.example\nbernd,b@neu.example\nclara,c@neu.example":   "nue.example; did you mean neu.example?",
	} {
		rig.WriteFile("users.csv", "source,target\n"+list)
		result := run(t, rig)
		commands := commandsOf(t, result)
		if !strings.Contains(textOf(result), meant) || strings.Contains(commands, " a@") || strings.Count(commands, "createDomain") != 1 ||
			!strings.HasPrefix(commands, "createDomain neu.example\n") {
			t.Errorf("%s\n%s", commands, textOf(result))
		}
	}
}

func TestEachSourceIsShownWithItsTarget(t *testing.T) {
	rig := testrig.New(t, swapsim.Options{Stores: []*swapsim.Store{mailbox("anna"), mailbox("bernd")}},
		zimbrasim.Options{Users: []zimbrasim.Account{{Address: "boss@example.org", Aliases: []string{anna}}}})
	want := "Mailboxes\n  anna  -> anna@example.org, an alias of boss@example.org\n  bernd -> bernd@example.org\n\n"
	if text := textOf(run(t, rig)); !strings.Contains(text, want) {
		t.Error(text)
	}
}

func TestAccountOfAnotherStoreIsNotReady(t *testing.T) {
	rig := testrig.Of(t, mailbox("anna"), mailbox("bernd"))
	rig.Migrate()
	wantToMend(t, run(t, rig))
	rig.WriteFile("users.csv", "source,target\nanna,bernd@example.org\nbernd,anna@example.org\n")
	wantToMend(t, run(t, rig), "other-store bernd@example.org", "other-store anna@example.org")
}
