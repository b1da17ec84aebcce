package zimbraclient

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	"e4l2zimbra/internal/sim/zimbrasim"
)

const (
	annAddress = "ann@example.org"
	testKey    = "0123456789abcdef"
)

var simAdmin = &Credentials{zimbrasim.AdminName, zimbrasim.AdminPassword}

// waysIn has the options and the password of each way to log in.
var waysIn = map[string]struct {
	options  Options
	password string
}{
	"delegation":         {Options{Admin: simAdmin}, ""},
	"preauth":            {Options{PreauthKey: testKey}, ""},
	"password":           {Options{}, zimbrasim.DefaultPassword},
	"admin and password": {Options{Admin: simAdmin}, zimbrasim.DefaultPassword},
}

// peer is a second mailbox server that notes what it is sent.
type peer struct {
	*httptest.Server
	mu   sync.Mutex
	seen bytes.Buffer
}

func newPeer(t *testing.T, sim *zimbrasim.Server) *peer {
	p := &peer{}
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		p.mu.Lock()
		p.seen.Write(body)
		p.mu.Unlock()
		sim.Host("http://"+r.Host).ServeHTTP(w, r)
	}))
	t.Cleanup(p.Close)
	return p
}

func (p *peer) received() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.seen.String()
}

func twoServers(t *testing.T, options zimbrasim.Options) (sim *zimbrasim.Server, first string, second *peer) {
	options.Accounts = []string{annAddress}
	options.PreauthKey = testKey
	options.MessageLimit = 2000
	sim, first = simulate(t, options)
	return sim, first, newPeer(t, sim)
}

// wantAtHome stores a mail that no peer would fetch, and needs a guard to hold.
func wantAtHome(t *testing.T, account *Account) {
	t.Helper()
	stored, err := account.Do(t.Context(), mail(text("Subject: a\r\n\r\n\xfc"+strings.Repeat("x", 3000))))
	if err != nil {
		t.Fatal(err)
	}
	wantGuardHolds(t, account, stored.ID)
	if err := account.Download(t.Context(), stored.ID, io.Discard); err != nil {
		t.Error(err)
	}
}

func wantGuardHolds(t *testing.T, account *Account, id ID) {
	t.Helper()
	answer, err := send(t, account.NewGuardedBatch(Guard{Token: 1}), SetMetadata{Item: id, Section: "test"})
	if err != nil || answer.Token == 0 || !IsFault(answer.Results[0].Err, CodeModifyConflict) {
		t.Errorf("a guarded change: %+v, %v", answer, err)
	}
}

func TestAnAccountIsServedByItsOwnServer(t *testing.T) {
	for name, way := range waysIn {
		t.Run(name, func(t *testing.T) {
			sim, first, second := twoServers(t, zimbrasim.Options{})
			sim.MoveAccount(annAddress, second.URL)
			way.options.URL = first
			account := open(t, way.options, annAddress, way.password)
			sim.ExpireTokens()
			wantAtHome(t, account)
			if account.Opened().Server != second.URL {
				t.Errorf("served by %s", account.Opened().Server)
			}
			if leak := regexp.MustCompile(`AuthRequest|urn:zimbraAdmin`).FindString(second.received()); leak != "" {
				t.Errorf("the second server was sent %s", leak)
			}
		})
	}
}

func TestAProxyIsToldTheAccountByItsCookie(t *testing.T) {
	for name, way := range waysIn {
		t.Run(name, func(t *testing.T) {
			sim, _, second := twoServers(t, zimbrasim.Options{})
			sim.MoveAccount(annAddress, second.URL)
			proxy := httptest.NewServer(sim.Proxy())
			defer proxy.Close()
			way.options.URL = proxy.URL
			wantAtHome(t, open(t, way.options, annAddress, way.password))
			if second.received() != "" {
				t.Error("the proxy was bypassed")
			}
		})
	}
}

func TestAMovedAccountIsFollowedWithItsGuard(t *testing.T) {
	for name, way := range waysIn {
		t.Run(name, func(t *testing.T) {
			sim, first, second := twoServers(t, zimbrasim.Options{})
			way.options.URL = first
			account := open(t, way.options, annAddress, way.password)
			stored, err := account.Do(t.Context(), smallMail)
			if err != nil {
				t.Fatal(err)
			}
			for _, host := range []string{second.URL, newPeer(t, sim).URL, zimbrasim.FirstHost} {
				sim.MoveAccount(annAddress, host)
				wantGuardHolds(t, account, stored.ID)
				wantAtHome(t, account)
			}
		})
	}
}

func TestAForwardedAnswerIsNotTakenForTheAccountsOwn(t *testing.T) {
	withoutChange := regexp.MustCompile(`<change[^>]*>`).ReplaceAllString(batchBody(addedElement(0)), "")
	f := newFake(t, respond(200, withoutChange), respond(404, ""))
	if _, err := f.Do(t.Context(), smallMail); !errors.Is(err, ErrOutcomeUnknown) {
		t.Error(err)
	}
}

func TestAServerOutOfReachIsNamed(t *testing.T) {
	sim, first, second := twoServers(t, zimbrasim.Options{})
	sim.MoveAccount(annAddress, second.URL)
	second.Close()
	client, _ := New(Options{URL: first, Admin: simAdmin})
	_, err := client.Account(t.Context(), annAddress, "")
	if home, ok := errors.AsType[*HomeError](err); !ok || home.URL != second.URL || home.Answered {
		t.Error(err)
	}
}

func TestNoTokenGoesToTheDomainsPublicName(t *testing.T) {
	public := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the public name was called") }))
	defer public.Close()
	sim, first, second := twoServers(t, zimbrasim.Options{PublicURL: strings.Replace(public.URL, "127.0.0.1", "localhost", 1)})
	sim.MoveAccount(annAddress, second.URL)
	client, _ := New(Options{URL: first})
	if _, err := client.Account(t.Context(), annAddress, zimbrasim.DefaultPassword); !errors.As(err, new(*HomeError)) {
		t.Error(err)
	}
}

func TestWhereATokenMayGo(t *testing.T) {
	for _, c := range []struct{ configured, admin, named, want string }{
		{"https://a.test:7071", "https://b.test:7072/service/admin/soap/", "https://b.test:8443/service/soap/", "https://b.test:7072/service/admin/soap"},
		{"https://a.test", "", "https://b.test:8443/service/soap/", "https://b.test:8443/service/soap"},
		{"http://a.test", "", "http://b.test:8080/service/soap/", "http://b.test:8080/service/soap"},
		{"https://a.test:8443", "", "http://b.test:8080/service/soap/", "https://b.test:8443/service/soap"},
		{"https://a.test:8443", "", "https://public.test/service/soap/", "https://b.test:8443/service/soap"},
		{"https://a.test:7071", "", "https://b.test@public.test/service/soap/", "https://b.test:7071/service/admin/soap"},
	} {
		client, _ := New(Options{URL: c.configured})
		base, path, err := client.homeOf(&accountInfoResponse{
			AdminAttrs: wirePairs{{N: "zimbraMailHost", Value: "b.test"}}, AdminURLs: []string{c.admin}, URLs: []string{c.named},
		})
		if base+path != c.want {
			t.Errorf("%+v: %s%s, %v", c, base, path, err)
		}
	}
}

func TestMaintenanceIsNamedHoweverOneLogsIn(t *testing.T) {
	for name, way := range waysIn {
		sim, first, _ := twoServers(t, zimbrasim.Options{})
		way.options.URL = first
		account := open(t, way.options, annAddress, way.password)
		sim.SetMaintenance(annAddress, true)
		_, infoErr := account.Info(t.Context())
		_, batchErr := account.Do(t.Context(), smallMail)
		_, uploadErr := account.Do(t.Context(), mail(text("Subject: a\r\n\r\n\xfc\r\n")))
		for i, err := range []error{infoErr, batchErr, uploadErr, account.Download(t.Context(), 257, io.Discard)} {
			if !IsFault(err, CodeMaintenanceMode) {
				t.Errorf("%s, call %d: %v", name, i, err)
			}
		}
	}
}
