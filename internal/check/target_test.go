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

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/migrate"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testrig"
	"e4l2zimbra/zimbraclient"
)

func commandsOf(t *testing.T, result *Result) string {
	t.Helper()
	info, err := os.Stat(result.Commands)
	if err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("%v, %v\n%s", info, err, textOf(result))
	}
	text, err := os.ReadFile(result.Commands)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestMissingAccountsAreCreatedWithRandomPasswords(t *testing.T) {
	stores := []*swapsim.Store{mailbox("anna"), mailbox("bernd"), mailbox("clara")}
	rig := testrig.New(t, swapsim.Options{Stores: stores}, zimbrasim.Options{Accounts: []string{"other@example.org"}})
	rig.WriteFile("users.csv", "source,target,name\nanna,anna@example.org,Anna Beispiel\nbernd,bernd@new.example.org,\nclara,clara@new.example.org,")
	result := run(t, rig)
	wantToMend(t, result, "no-such-account anna@example.org", "no-such-account bernd@new.example.org", "no-such-account clara@new.example.org")
	commands := commandsOf(t, result)
	match := regexp.MustCompile(`^createAccount anna@example.org (\S{30}) displayName "Anna Beispiel"\ncreateDomain new.example.org\n` +
		`createAccount bernd@new.example.org (\S{30})\ncreateAccount clara@new.example.org \S{30}\n$`).FindStringSubmatch(commands)
	if match == nil || match[1] == match[2] {
		t.Fatal(commands)
	}
	if encoded, _ := json.Marshal(result); strings.Contains(textOf(result)+string(encoded), match[1]) {
		t.Error("a password was printed")
	}

	rig.Config = func(cfg *config.Config) { cfg.Target.Password = "wrong" }
	if run(t, rig); commandsOf(t, result) != commands {
		t.Error("a check that did not get into Zimbra changed the file")
	}

	rig.WriteFile("users.csv", "source,target\nanna,other@example.org")
	rig.Config = func(cfg *config.Config) { cfg.Exclude = []string{"bernd", "clara"} }
	wantToMend(t, run(t, rig))
	if _, err := os.Stat(filepath.Join(rig.State(), commandsFile)); !os.IsNotExist(err) {
		t.Errorf("the stale file: %v", err)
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
	}
}

func TestLimitsAreHeldAgainstTheDryRun(t *testing.T) {
	bernd := mailbox("bernd")
	bernd.Add(swapsim.Contacts, company.NewBuilder(3, company.Bernd).Contact())
	rig := testrig.New(t, swapsim.Options{Stores: []*swapsim.Store{mailbox("anna"), bernd}}, zimbrasim.Options{
		UploadLimit: 10_000,
		Users:       []zimbrasim.Account{{Address: "anna@example.org", Quota: 1000}, {Address: "bernd@example.org", ContactLimit: 1}},
	})
	wantToMend(t, run(t, rig))
	dryRun(t, rig)
	result := run(t, rig)
	wantToMend(t, result, "quota-too-small anna", "upload-limit-too-small anna", "upload-limit-too-small bernd", "contact-limit-too-small bernd")
	want := "modifyAccount anna@example.org zimbraMailQuota 104857600\nmodifyAccount bernd@example.org zimbraContactMaxNumEntries 1000\n" +
		"modifyConfig zimbraFileUploadMaxSize 1048576\n"
	if got := commandsOf(t, result); got != want {
		t.Error(got)
	}
}

func TestAnUploadLimitOfZeroNeedsNoDryRun(t *testing.T) {
	c := newChecker(Options{Config: &config.Config{State: t.TempDir()}})
	commands := (&targetCheck{checker: c}).compareLimits([]visit{{state: accountState{Info: zimbraclient.Info{UploadLimit: 0}}}})
	if problems := c.log.problems(limitsProbe); len(problems) != 1 || problems[0].Rule != zeroUploadLimit ||
		len(commands) != 1 || commands[0].line() != "modifyConfig zimbraFileUploadMaxSize 13631488\n" {
		t.Errorf("%v, %v", problems, commands)
	}
}

func TestWhatIsDeliveredIsNotCountedTwice(t *testing.T) {
	v := visit{state: accountState{Info: zimbraclient.Info{Used: 600, Quota: 1000, ContactLimit: 10}, contacts: 8}}
	size := report.Size{Items: 10, Bytes: 600, Contacts: 8}
	for delivered, want := range map[int]int{0: 2, 1: 1, 10: 0} {
		if causes, _ := accountLimits(v, size, delivered); len(causes) != want {
			t.Errorf("with %d delivered: %v", delivered, causes)
		}
	}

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
	stores := []*swapsim.Store{mailbox("anna"), mailbox("bernd")}
	rig := testrig.New(t, swapsim.Options{Stores: stores}, zimbrasim.Options{Accounts: []string{"anna@example.org"}})
	path := run(t, rig).Commands
	rig.Only = []string{"anna"}
	wantToMend(t, run(t, rig))
	if commands, err := os.ReadFile(path); !strings.HasPrefix(string(commands), "createAccount bernd@example.org ") {
		t.Errorf("the file holds %q (%v)", commands, err)
	}
}
