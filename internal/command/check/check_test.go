package check

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/probe"
	"e4l2zimbra/internal/engine/source/open"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/testrig"
	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient"
)

// mailbox has a contact, and a mail with a large attachment.
func mailbox(name string) *swapsim.Store {
	store, items := swapsim.NewMailbox(name, swapsim.English), company.NewBuilder(1, company.User(name))
	store.Password = name + "-secret"
	store.Add(swapsim.Contacts, items.Contact())
	store.Put(swapsim.Inbox, "mail-"+name, items.MailWithAttachment(20_000))
	return store
}

func run(t *testing.T, rig *testrig.Rig) *Result {
	t.Helper()
	result, err := Run(t.Context(), Options{Config: rig.Setup().Config, Only: rig.Only})
	assert.NoError(t, err)
	return result
}

func dryRun(t *testing.T, rig *testrig.Rig) {
	t.Helper()
	if _, err := migrate.DryRun(t.Context(), rig.Setup()); err != nil {
		t.Fatal(err)
	}
}

func textOf(result *Result) string {
	var text strings.Builder
	result.WriteText(&text)
	return text.String()
}

// wantProbes takes a status, with its mark where it has one.
func wantProbes(t *testing.T, result *Result, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, probe := range result.Probes {
		if _, wanted := want[probe.Name]; wanted {
			got[probe.Name] = string(probe.Status)
			if probe.Mark != nil {
				got[probe.Name] += fmt.Sprint(" ", *probe.Mark)
			}
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("probes (-want +got):\n%s%s", diff, textOf(result))
	}
}

// wantToMend takes each case as "code mailbox".
func wantToMend(t *testing.T, result *Result, want ...string) {
	t.Helper()
	var got []string
	for _, problem := range result.Problems {
		for _, c := range problem.Cases {
			if problem.NeedsMending() {
				got = append(got, strings.TrimSpace(problem.Code+" "+c.Mailbox))
			}
		}
	}
	if !slices.Equal(got, want) || result.Ready != (len(want) == 0) {
		t.Errorf("to mend: %q, want %q\n%s", got, want, textOf(result))
	}
}

func mailboxesWith(result *Result, code string) (names []string) {
	for _, problem := range result.Problems {
		for _, c := range problem.Cases {
			if problem.Code == code {
				names = append(names, c.Mailbox)
			}
		}
	}
	return names
}

func verdict(result *Result, id string) swapclient.Verdict {
	return result.Assumptions[slices.IndexFunc(result.Assumptions, func(a swapclient.Assumption) bool { return a.ID == id })].Verdict
}

func TestSoundServersAreReadyAndUnchanged(t *testing.T) {
	for _, form := range swapsim.Forms() {
		t.Run(form.Name, func(t *testing.T) {
			rig := testrig.New(t, swapsim.Options{Stores: []*swapsim.Store{mailbox("anna"), mailbox("bernd")}, Form: form}, zimbrasim.Options{})
			var listed sync.Map
			rig.Source.Intercept(func(call swapsim.Call) swapsim.Failure {
				if _, again := listed.LoadOrStore(call, true); again && call.Type == swapsim.FolderObject {
					t.Errorf("listed twice: %+v", call)
				}
				return swapsim.Failure{}
			})
			rig.Zimbra.Intercept(func(call zimbrasim.Call) zimbrasim.Failure {
				if call.Writes {
					t.Errorf("wrote to Zimbra: %v", call.Requests)
				}
				return zimbrasim.Failure{}
			})
			result := run(t, rig)
			wantToMend(t, result)
			want := map[string]string{}
			for _, probe := range result.Probes {
				want[probe.Name] = "pass 100"
			}
			want[limitsProbe] = "nothing to try"
			wantProbes(t, result, want)
			if verdict(result, "A4") != swapclient.Confirmed || verdict(result, "A12") != swapclient.NotShown {
				t.Errorf("assumptions: %+v", result.Assumptions)
			}
			if got := mailboxesWith(result, probe.SizesUnknown.Code); len(got) != 2 || len(result.Problems) != 1 {
				t.Errorf("problems: %+v", result.Problems)
			}
			files, _ := fs.Glob(os.DirFS(rig.State()), "*")
			if !slices.Equal(files, []string{open.DialectFileName, "runs", "upload-limits.json"}) || rig.Source.Stats().Writes > 0 {
				t.Errorf("left %v in the state folder, or wrote to the source", files)
			}
		})
	}
}

func TestTheFailingOperationIsNamed(t *testing.T) {
	const pass, fail, blocked = "pass 100", "fail 0", "blocked 0"
	for name, c := range map[string]struct {
		breaks func(swapsim.Call) bool
		kind   swapsim.FailureKind
		want   map[string]string
	}{
		"WSDL": {func(c swapsim.Call) bool { return c.Operation == swapsim.GetWSDL }, swapsim.Unavailable,
			map[string]string{"WSDL": fail, "login": blocked, "large property": blocked, delegationProbe: pass}},
		"endpoint": {func(c swapsim.Call) bool { return c.Operation != swapsim.GetWSDL }, swapsim.HTMLPage,
			map[string]string{"WSDL": pass, "login": fail, "user list": blocked, "folder list": blocked}},
		"optional call": {func(c swapsim.Call) bool { return c.Operation == swapsim.GetWorkgroupStorage }, swapsim.Fault,
			map[string]string{"login": pass, "user list": "nothing to try", "large property": pass}},
		"one tree": {func(c swapsim.Call) bool { return c.Operation == swapsim.GetFolderList && c.Store == "bernd" }, swapsim.Fault,
			map[string]string{"login": pass, "folder list": "fail 50", "object": "pass 50", "large property": "pass 50"}},
		"items": {func(c swapsim.Call) bool { return c.Type == swapsim.MessageObject }, swapsim.Fault,
			map[string]string{"folder contents": pass, "object": fail, "children": blocked, "large property": blocked}},
		"children": {func(c swapsim.Call) bool { return c.Type == swapsim.RecipientObject }, swapsim.Fault,
			map[string]string{"object": pass, "children": fail}},
		"no attachment": {func(c swapsim.Call) bool { return c.Type == swapsim.MessageObject }, swapsim.MissingAttachment,
			map[string]string{"object": pass, "children": fail}},
		"large": {func(c swapsim.Call) bool { return c.Operation == swapsim.GetLargeProperty }, swapsim.HTMLPage,
			map[string]string{"object": pass, "large property": fail}},
	} {
		t.Run(name, func(t *testing.T) {
			rig := testrig.Of(t, mailbox("anna"), mailbox("bernd"))
			rig.Source.Intercept(func(call swapsim.Call) swapsim.Failure {
				if c.breaks(call) {
					return swapsim.Failure{Do: c.kind}
				}
				return swapsim.Failure{}
			})
			result := run(t, rig)
			wantProbes(t, result, c.want)
			if result.Ready != (name == "optional call") {
				t.Errorf("ready is %v", result.Ready)
			}
		})
	}
}

func TestAShortListingContradictsA2(t *testing.T) {
	rig := testrig.Of(t, mailbox("anna"))
	rig.Source.Intercept(func(call swapsim.Call) swapsim.Failure {
		if call.Object == swapsim.Inbox {
			return swapsim.Failure{Do: swapsim.ShortListing}
		}
		return swapsim.Failure{}
	})
	result := run(t, rig)
	wantToMend(t, result, "short-listing anna")
	if verdict(result, "A2") != swapclient.Contradicted || mailboxesWith(result, "mail-probably-in-imap") != nil {
		t.Error(textOf(result))
	}
}

func TestAWrongPasswordIsTriedOnce(t *testing.T) {
	rig := testrig.Of(t, mailbox("anna"), mailbox("bernd"), mailbox("clara"))
	rig.Config = func(cfg *config.Config) { cfg.Source.Password, cfg.Target.Password = "not-this-one", "not-this-one" }
	result := run(t, rig)
	wantToMend(t, result, "source-login", "target-login")
	wantProbes(t, result, map[string]string{"login": "fail 0", "folder list": "blocked 0", adminProbe: "fail 0", limitsProbe: "blocked 0"})
	if source, target := rig.Source.Stats().FailedLogins, rig.Zimbra.Requests()["AuthRequest"]; source != 1 || target != 1 {
		t.Errorf("%d logins at the source and %d at Zimbra", source, target)
	}
	if encoded, _ := json.Marshal(result); strings.Contains(string(encoded), "not-this-one") {
		t.Error("the result holds the password")
	}
}

func TestARestrictedManagerAndUsersOwnPasswords(t *testing.T) {
	stores := []*swapsim.Store{mailbox("anna"), mailbox("bernd"), mailbox("clara")}
	rig := testrig.New(t, swapsim.Options{Stores: stores, ManagerRestricted: true}, zimbrasim.Options{})
	rig.WriteFile("users.csv", "source,target,source_password\nanna,anna@example.org,\nbernd,bernd@example.org,bernd-secret\nclara,clara@example.org,wrong")
	result := run(t, rig)
	wantToMend(t, result, "source-login", "source-refused anna")
	wantProbes(t, result, map[string]string{"login": "fail 66", "folder list": "fail 50", "object": "pass 50"})
}

func TestAWrongSettingIsAnErrorWithAResult(t *testing.T) {
	rig := testrig.Of(t, mailbox("anna"))
	rig.Config = func(cfg *config.Config) { cfg.Source.WSDL = filepath.Join(rig.Dir, "absent.wsdl") }
	result, err := Run(t.Context(), Options{Config: rig.Setup().Config})
	if _, ok := errors.AsType[*mapi.ConfigError](err); !ok || result == nil {
		t.Fatalf("got %v, %v", result, err)
	}
	wantToMend(t, result, "wrong-setting")
}

func TestWhatTheListLeavesBehind(t *testing.T) {
	public := swapsim.NewStore(swapsim.PublicStore)
	public.AddFolder(swapsim.Top, "Notices", "IPF.Note")
	rig := testrig.Of(t, mailbox("anna"), mailbox("bernd"), mailbox("clara"), public)
	rig.WriteFile("users.csv", "source,target\nANNA,anna@example.org\nberndt,bernd@example.org")
	rig.Config = func(cfg *config.Config) { cfg.Exclude = []string{"Clara"} }
	wantToMend(t, run(t, rig), "unknown-user berndt", "unlisted-user bernd", "unlisted-public-folders")

	rig.Only = []string{"anna"}
	rig.Config = func(cfg *config.Config) { cfg.Exclude = []string{"clara", "bernd", "PUB::"} }
	wantToMend(t, run(t, rig))
}

func TestWithoutAListTheUsersAreNeeded(t *testing.T) {
	rig := testrig.Of(t, mailbox("anna"))
	rig.Config = func(cfg *config.Config) { cfg.List, cfg.Mailboxes, cfg.Target.Domain = "", nil, "example.org" }
	if result := run(t, rig); !result.Ready || result.Mailboxes != 1 {
		t.Error(textOf(result))
	}
	rig.Source.Intercept(func(call swapsim.Call) swapsim.Failure {
		if call.Operation == swapsim.GetWorkgroupStorage {
			return swapsim.Failure{Do: swapsim.HTMLPage, Status: http.StatusNotFound}
		}
		return swapsim.Failure{}
	})
	result := run(t, rig)
	wantToMend(t, result, "no-user-list")
	wantProbes(t, result, map[string]string{"folder list": "blocked 0", delegationProbe: "blocked 0"})
}

func TestWithoutAListAWrongEndpointIsStillNamed(t *testing.T) {
	rig := testrig.Of(t, mailbox("anna"))
	rig.Config = func(cfg *config.Config) {
		cfg.List, cfg.Mailboxes, cfg.Target.Domain, cfg.Source.URL = "", nil, "example.org", cfg.Target.URL+"/swap"
	}
	result := run(t, rig)
	wantToMend(t, result, "source-fault")
	wantProbes(t, result, map[string]string{"login": "fail 0", "user list": "blocked 0"})
}

func TestWithoutAListAMisspeltExclusionIsNamed(t *testing.T) {
	rig := testrig.Of(t, mailbox("anna"), mailbox("bernd"), mailbox("clara"))
	rig.Config = func(cfg *config.Config) {
		cfg.List, cfg.Mailboxes, cfg.Target.Domain = "", nil, "example.org"
		cfg.Exclude = []string{"brend", "CLARA", "pub::", cfg.Source.Username}
	}
	wantToMend(t, run(t, rig), "unknown-exclusion brend")
}

func TestMailInIMAP(t *testing.T) {
	items := company.NewBuilder(2, company.Clara)
	groupware, filed := swapsim.NewMailbox("clara", swapsim.German), swapsim.NewMailbox("doerte", swapsim.German)
	groupware.Add(swapsim.Calendar, items.Appointment())
	groupware.Add(swapsim.Deleted, items.Contact())
	groupware.Add(swapsim.Inbox, items.Associated())
	filed.Add(swapsim.Calendar, items.Appointment())
	filed.Add(filed.AddFolder(swapsim.Inbox, "Ablage", "IPF.Note"), items.Mail())
	rig := testrig.Of(t, mailbox("anna"), groupware, filed, swapsim.NewMailbox("edgar", swapsim.English))
	for range 2 {
		result := run(t, rig)
		if got := mailboxesWith(result, "mail-probably-in-imap"); !slices.Equal(got, []string{"clara"}) || !result.Ready {
			t.Errorf("flagged %q\n%s", got, textOf(result))
		}
		dryRun(t, rig)
	}
}

func TestADamagedItemIsNoFaultOfTheServer(t *testing.T) {
	anna := mailbox("anna")
	anna.Add(swapsim.Drafts, company.NewBuilder(2, company.Anna).SelfEmbeddingMail())
	if result := run(t, testrig.Of(t, anna)); !result.Ready || len(mailboxesWith(result, "damaged-sample")) != 1 {
		t.Error(textOf(result))
	}
}

func TestNothingToTry(t *testing.T) {
	wantProbes(t, run(t, testrig.Of(t, swapsim.NewMailbox("anna", swapsim.English))),
		map[string]string{"folder contents": "pass 100", "object": "nothing to try", "large property": "nothing to try"})
}

func TestAHugeValueIsNotReadToItsEnd(t *testing.T) {
	rig := testrig.Of(t, company.AttachmentStore(company.Anna, 1, 1, 1<<30))
	wantProbes(t, run(t, rig), map[string]string{"large property": "pass 100"})
}

func TestALongListingIsMentionedAndGivenUp(t *testing.T) {
	rig := testrig.Of(t, mailbox("anna"), mailbox("bernd"))
	rig.Source.Intercept(func(call swapsim.Call) swapsim.Failure {
		if call.Object != swapsim.Inbox {
			return swapsim.Failure{}
		} else if call.Store == "bernd" {
			t.Error("a second large folder was listed")
		}
		return swapsim.Failure{Do: swapsim.StallBody}
	})
	var said sync.Map
	result, err := Run(t.Context(), Options{
		Config: rig.Setup().Config, Say: func(line string) { said.Store(strings.Contains(line, "anna: Inbox"), true) },
		Timing: probe.Timing{Notice: time.Millisecond, SlowListing: time.Second, GiveUp: time.Second},
	})
	assert.NoError(t, err)
	_, mentioned := said.Load(true)
	if !mentioned || !result.Ready || len(mailboxesWith(result, "sample-cut-short")) != 2 || mailboxesWith(result, "mail-probably-in-imap") != nil {
		t.Errorf("mentioned: %v\n%s", mentioned, textOf(result))
	}
}

func TestFoldersKnownToBeLargeAreSpared(t *testing.T) {
	rig := testrig.Of(t, mailbox("anna"))
	if err := os.MkdirAll(rig.State(), 0o700); err != nil {
		t.Fatal(err)
	}
	rig.WriteFile("state/sizes.json", `{"anna": {"folders": {"SEID::InboxFolder": 50000}}}`)
	rig.Source.Intercept(func(call swapsim.Call) swapsim.Failure {
		if call.Object == swapsim.Inbox {
			t.Error("the Inbox was listed")
		}
		return swapsim.Failure{}
	})
	if result := run(t, rig); !result.Ready || mailboxesWith(result, "mail-probably-in-imap") != nil {
		t.Error(textOf(result))
	}
}

func TestAnInterruptedCheckHasNoResult(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	rig := testrig.Of(t, mailbox("anna"))
	rig.Source.Intercept(func(swapsim.Call) swapsim.Failure {
		cancel()
		return swapsim.Failure{}
	})
	if result, err := Run(ctx, Options{Config: rig.Setup().Config}); result != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", result, err)
	}
}

func TestTwoHundredMailboxesFitOnAPage(t *testing.T) {
	var stores []*swapsim.Store
	for i := range 200 {
		stores = append(stores, swapsim.NewStore(fmt.Sprint("user", i)))
	}
	rig := testrig.New(t, swapsim.Options{Stores: stores}, zimbrasim.Options{Accounts: []string{"user0@example.org"}})
	result := run(t, rig)
	result.Problems[0].Cases[0].Mailbox = "odd\x1b[2J"
	_, text, _ := strings.Cut(textOf(result), "user199@example.org\n\n")
	if lines := strings.Count(text, "\n"); lines > 60 || strings.Contains(text, "\x1b") || !strings.Contains(text, "and 187 more") {
		t.Errorf("%d lines:\n%s", lines, text)
	}
}
