package inspect

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/probe"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/testrig"
)

// secret is in every name and text of secretRig.
const secret = "zqsecret"

func secretRig(t *testing.T, form swapsim.Form) *testrig.Rig {
	owner := company.User(secret + "owner")
	store, items := swapsim.NewMailbox(owner.User, swapsim.German), company.NewBuilder(1, owner)
	folder := store.PutFolder(swapsim.Folder{ID: secret + "id", Parent: swapsim.Top, Name: secret, Comment: secret, Class: "IPF.Note." + secret,
		ACL: map[string]uint32{secret + "friend": company.Editor}})
	mail := company.Categorize(items.Forward(), secret).Set(subjectTag, secret).Set(0x1000001F, strings.Repeat(secret+" ", 1000))
	mail.Put(bag.Key{Set: "{00020329-0000-0000-C000-000000000046}", Name: secret + " field", Type: 0x001F}, secret)
	company.Attach(mail, company.File(secret+".txt", strings.Repeat(secret, 1000)))
	store.Put(folder, secret+"mail", mail)
	store.Add(swapsim.Contacts, items.Contact())
	store.Add(swapsim.Calendar, items.Meeting(company.Bernd))
	form.Namespace = "http://" + secret + ".example.org/" + owner.User
	return testrig.New(t, swapsim.Options{Stores: []*swapsim.Store{store}, Form: form}, zimbrasim.Options{})
}

func capture(t *testing.T, rig *testrig.Rig, store, object string) string {
	t.Helper()
	path := filepath.Join(rig.Dir, "capture.txt")
	_, err := Capture(t.Context(), CaptureOptions{Options: probe.Options{Config: rig.Setup().Config}, Path: path, Store: store, Object: object})
	assert.NoError(t, err)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("%v, %v", info, err)
	}
	data, err := os.ReadFile(path)
	assert.NoError(t, err)
	text := string(data)
	login := base64.StdEncoding.EncodeToString([]byte(testrig.Manager + ":" + testrig.Password))
	for _, private := range []string{secret, testrig.Password, login, ">" + testrig.Manager, "127.0.0.1", "example", "@", "Posteingang", "Mustermann"} {
		if at := strings.Index(text, private); at >= 0 {
			t.Errorf("%q is in the capture: %s", private, text[max(0, at-80):min(len(text), at+80)])
		}
	}
	return text
}

func wantIn(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("nothing matches %q in:\n%.3000s", pattern, text)
		}
	}
}

// Whatever the encoding, text between tags is filling, a key, or a word of the protocol.
func TestACaptureHoldsNoContent(t *testing.T) {
	betweenTags := regexp.MustCompile(`>([^<>]+)</`)
	harmless := regexp.MustCompile(`^([xA1=\s:.TZ+-]*|\d{1,4}|0x[[:xdigit:]]+|PR_\w+|MAPI_[[:xdigit:]]{8}\W?_?(\d+|name\d+|Keywords)0x[[:xdigit:]]{4}|name\d+|` +
		`(SEID|IPM|PUB)::\w*|OK|OPKey|large|UID|PARENTUID|CLASS|COMMENT|FolderDepth|DISPLAY_NAME|ACL|USERS|Exchange4Linux_\w+|` +
		`(?i:(object|item)?class|title|comment|flags|status|created|modified|delivered|objectid|name|parent(id)?|serial|type|itemno|seq_no|propnames))$`)
	for _, form := range swapsim.Forms() {
		t.Run(form.Name, func(t *testing.T) {
			text := capture(t, secretRig(t, form), "", "")
			wantIn(t, text, `=== 1. WSDL`, `<\S*operation name="GetObject"`, `\. GetWorkgroupStorage\n`, `\. GetFolderList\n`,
				`\. GetObject\n`, `\. GetLargeProperty\n`, `large property +pass`, `SOAPAction "http://host.invalid/x#GetObject"`)
			for _, match := range betweenTags.FindAllStringSubmatch(text, -1) {
				if !harmless.MatchString(match[1]) {
					t.Errorf("the capture keeps %.100q", match[1])
				}
			}
		})
	}
}

func TestAFailingExchangeIsCaptured(t *testing.T) {
	for _, kind := range []swapsim.FailureKind{swapsim.HTMLPage, swapsim.Fault, swapsim.CutBody, swapsim.CutConnection} {
		for _, operation := range []string{swapsim.GetFolderList, swapsim.GetLargeProperty} {
			rig := secretRig(t, swapsim.Form{})
			rig.Source.Intercept(func(call swapsim.Call) swapsim.Failure {
				if call.Operation == operation {
					return swapsim.Failure{Do: kind, After: 900}
				}
				return swapsim.Failure{}
			})
			wantIn(t, capture(t, rig, secret+"owner", secret+"mail"), operation+", FAILED\n", `\. GetObject\n`)
		}
	}
}

func TestAWSDLThatCannotBeUsedIsCaptured(t *testing.T) {
	const document = `<?xml version="1.0" encoding="ISO-8859-1"?><!-- zqsecret --><definitions targetNamespace="http://zqsecret.example.org/ns">` +
		`<documentation>Ask <zqsecret by="zqsecret">a@example.org</zqsecret></documentation>zqsecret<message name="Unheard"/>` +
		`<service><address location="https://a:zqsecret@zqsecret.example.org/~zqsecret"/></service><broken zqsecret`
	for body, want := range map[string]string{document: `(?s)<message name="Unheard">.*not XML`, "<html><zqsecret>": "no WSDL", secret: "=== .*WSDL"} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }))
		defer server.Close()
		rig := secretRig(t, swapsim.Form{})
		rig.WriteFile("site.wsdl", body)
		for _, location := range []string{server.URL + "/" + secret, filepath.Join(rig.Dir, "site.wsdl")} {
			rig.Config = func(cfg *config.Config) { cfg.Source.WSDL = location }
			wantIn(t, capture(t, rig, "", ""), `WSDL +FAIL`, want)
		}
	}
}

func TestALongListingIsCutToItsEnds(t *testing.T) {
	store := swapsim.NewMailbox("anna", swapsim.English)
	store.Generate(swapsim.Inbox, company.UsualMails(company.Anna, 1, 500))
	text := capture(t, testrig.Of(t, store), "anna", swapsim.Inbox)
	wantIn(t, text, `the capture leaves out \d+ bytes`)
	if len(text) > 1<<20 {
		t.Errorf("%d bytes", len(text))
	}
}

func TestTheRecorderHasRoomForFailuresWhenFull(t *testing.T) {
	exchanges := &recorder{counts: map[string]int{}, shapes: map[[32]byte]bool{}}
	for i := range 200 {
		exchanges.latest = &exchange{operation: "GetObject", response: fmt.Sprintf("%*s", i, ""), failed: i >= 100}
		exchanges.keepLatest()
	}
	if len(exchanges.kept) != maxObjects+maxFailed || !exchanges.kept[len(exchanges.kept)-1].failed {
		t.Errorf("%d exchanges", len(exchanges.kept))
	}
}
