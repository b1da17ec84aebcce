package zimbrasim

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"e4l2zimbra/internal/testutil/assert"
)

const noOp = `<NoOpRequest/>`

func login(proof string) string {
	return `<AuthRequest xmlns="urn:zimbraAccount"><account by="name">` + ann + `</account>` + proof + `</AuthRequest>`
}

func TestLogins(t *testing.T) {
	now := time.UnixMilli(1700000000000)
	s := newSite(t, Options{PreauthKey: strings.Repeat("0123456789abcdef", 4), Now: func() time.Time { return now }}).withToken("")
	admin := s.withToken(s.soap(`<AuthRequest xmlns="urn:zimbraAdmin"><name>%s</name><password>%s</password></AuthRequest>`, AdminName, AdminPassword).value("authToken"))
	delegate := `<DelegateAuthRequest xmlns="urn:zimbraAdmin"><account by="name">` + ann + `</account></DelegateAuthRequest>`
	var user *site
	for how, answer := range map[string]node{
		"password":   s.soap("%s", login(`<password>`+DefaultPassword+`</password>`)),
		"preauth":    s.soap("%s", login(`<preauth timestamp="1700000000000" expires="0">f958a230d39880cc40a4d38154ed468531c9e0ea</preauth>`)),
		"delegation": admin.soap("%s", delegate),
	} {
		user = s.withToken(answer.value("authToken"))
		expect(t, how, user.soap(`<GetInfoRequest xmlns="urn:zimbraAccount"/>`).value("name"), ann)
	}
	expect(t, "a user delegating", user.soap("%s", delegate).value("Code"), " service.PERM_DENIED")
	s.SetMaintenance(ann, true)
	expect(t, "in maintenance", user.soap(noOp).value("Code"), " service.AUTH_EXPIRED")
	expect(t, "a login then", s.soap("%s", login(`<password>`+DefaultPassword+`</password>`)).value("Code"), " account.MAINTENANCE_MODE")
	s.SetMaintenance(ann, false)
	s.ExpireTokens()
	expect(t, "expired", user.soap(noOp).value("Code"), " service.AUTH_EXPIRED")
}

func TestFailedLoginsLockTheClientOut(t *testing.T) {
	s := newSite(t, Options{})
	for range maxFailedLogins + 1 {
		expect(t, "right password", s.soap("%s", login(`<password>`+DefaultPassword+`</password>`)).value("Code"), "")
		expect(t, "wrong password", s.soap("%s", login(`<password>wrong</password>`)).value("Code"), " account.AUTH_FAILED")
	}
	status, _, _ := s.trySOAP(noOp)
	expect(t, "status", status, http.StatusServiceUnavailable)
}

func TestDirectory(t *testing.T) {
	s := newSite(t, Options{Users: []Account{{Address: ann, Aliases: []string{"a@example.org"}}}, Groups: []Group{{Address: "team@example.org", Members: []string{bob}}}}).as(AdminName)
	for _, test := range []struct{ request, content, query, want string }{
		{"GetAccountInfo", `<account by="name">A@example.org</account>`, "soapURL", s.url + "/service/soap/"},
		{"GetAccount", `<account by="name">a@example.org</account>`, "account@name", ann},
		{"GetAccount", `<account by="name">team@example.org</account>`, "Code", " account.NO_SUCH_ACCOUNT"},
		{"GetDistributionList", `<dl by="name">team@example.org</dl>`, "dlm", bob},
		{"GetDomain", `<domain by="name">example.net</domain>`, "Code", " account.NO_SUCH_DOMAIN"},
		{"GetDomainInfo", `<domain by="name">example.net</domain>`, "domain@name", "globalconfig"},
		{"CreateAccount", `<name>cy@example.org</name>`, "account@name", "cy@example.org"},
		{"CreateAccount", `<name>cy@example.org</name>`, "Code", " account.ACCOUNT_EXISTS"},
	} {
		got := s.soap(`<%sRequest xmlns="urn:zimbraAdmin">%s</%[1]sRequest>`, test.request, test.content)
		expect(t, test.request, got.value(test.query), test.want)
	}
}

func TestSOAP11Fault(t *testing.T) {
	s := newSite(t, Options{})
	_, answer := s.send(http.MethodPost, "/service/soap", http.Header{}, bytes.Replace(s.envelope(`<NoSuchRequest/>`), []byte(soap12NS), []byte(soap11NS), 1))
	got := parseNode(t, answer)
	expect(t, "fault", got.XMLName.Space+" "+got.value("faultcode")+" "+got.value("Code"), soap11NS+" soap:Client service.UNKNOWN_DOCUMENT")
}

func TestFailure(t *testing.T) {
	for _, test := range []struct {
		name           string
		failure        Failure
		status, stored int
		faults         string
	}{
		{"none", Failure{}, 200, 2, ""},
		{"lost request", LoseRequest(), 0, 0, ""},
		{"lost answer", LoseAnswer(), 0, 2, ""},
		{"429", Refuse(429), 429, 0, ""},
		{"504 after running", StatusAfterRunning(504), 504, 2, ""},
		{"failure", FailMember(1, false), 200, 1, " service.FAILURE"},
		{"failure, but stored", FailMember(1, true), 200, 2, " service.FAILURE"},
		{"late", CommitAfter(time.Millisecond), 0, 2, ""},
	} {
		s := newSite(t, Options{})
		s.Intercept(func(c Call) Failure {
			expect(t, "call", fmt.Sprint(c), "{"+ann+" [AddMsgRequest AddMsgRequest] true}")
			return test.failure
		})
		status, answer, _ := s.trySOAP(batch(addMsg(`l="2"`, note), addMsg(`l="2"`, note)))
		s.AwaitLateCommits()
		expect(t, test.name+": status", status, test.status)
		expect(t, test.name+": stored", len(s.messages()), test.stored)
		if status == http.StatusOK {
			expect(t, test.name+": faults", parseNode(t, answer).value("Code"), test.faults)
		}
	}
}

func TestALateCommitWaitsForItsRelease(t *testing.T) {
	s, release := newSite(t, Options{}), make(chan struct{})
	s.Intercept(func(Call) Failure { return CommitWhen(release) })
	_, _, err := s.trySOAP(addMsg(`l="2"`, note))
	expect(t, "cut", err != nil, true)
	s.Intercept(nil)
	s.soap("%s", addMsg(`l="5"`, note))
	close(release)
	s.AwaitLateCommits()
	expect(t, "order", s.messages()[0].Folder+s.messages()[1].Folder, "/Sent/Inbox")
}

func TestPoison(t *testing.T) {
	s := newSite(t, Options{})
	s.Poison([]byte("X-Key: k1"))
	expect(t, "fault", s.soap("%s", batch(addMsg(`l="2"`, "clean"), addMsg(`l="2"`, note))).value("Code"), " service.PARSE_ERROR")
	expect(t, "stored", len(s.messages()), 0)
}

func TestDoSFilter(t *testing.T) {
	now := time.Now()
	s := newSite(t, Options{RequestsPerSecond: 2, Now: func() time.Time { return now }})
	expect(t, "by cookie", s.get("?id=999")+s.get("?id=999")+s.get("?id=999")+s.as(bob).get("?id=999"), "HTTP 404HTTP 404HTTP 429HTTP 404")
	var statuses []int
	for range 3 {
		status, _, _ := s.trySOAP(noOp)
		statuses = append(statuses, status)
	}
	expect(t, "by connection", fmt.Sprint(statuses), "[200 200 429]")
}

func TestEachItemHasItsCost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := New(Options{Accounts: []string{ann}, MessageCost: 12 * time.Millisecond, LockedCost: 7 * time.Millisecond})
		defer s.Close()
		start := time.Now()
		for range 10 {
			_, err := s.Mailbox(ann).Receive(note)
			assert.NoError(t, err)
		}
		expect(t, "simulated time", time.Since(start), 120*time.Millisecond)
	})
}

func TestTooManyWaiters(t *testing.T) {
	s := newSite(t, Options{})
	user, results := s.Mailbox(ann), make(chan error, maxWaiters+1)
	user.box.lock.Lock()
	var writers sync.WaitGroup
	for range maxWaiters + 1 {
		writers.Go(func() { _, err := user.Receive(note); results <- err })
	}
	expect(t, "the last writer", strings.HasSuffix(fmt.Sprint(<-results), "too many waiters: 15"), true)
	user.box.lock.Unlock()
	writers.Wait()
	expect(t, "stored", len(s.messages()), maxWaiters)
}
