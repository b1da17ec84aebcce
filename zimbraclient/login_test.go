package zimbraclient

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"testing"
	"time"

	"e4l2zimbra/internal/sim/zimbrasim"
)

func (f *fake) clientWith(t *testing.T, options Options) *Client {
	t.Helper()
	options.URL = f.server.URL
	client, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestPreauthValue(t *testing.T) {
	const key = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
	if got := preauthValue(key, "ann@example.org", "1700000000000"); got != "f958a230d39880cc40a4d38154ed468531c9e0ea" {
		t.Error(got)
	}
}

func TestAWrongSecretIsNotTriedAgain(t *testing.T) {
	for name, c := range map[string]struct {
		options         Options
		password        string
		accounts, tries int
	}{
		"admin":   {Options{Admin: &Credentials{"admin@example.org", "wrong"}}, "", 20, 1},
		"user":    {Options{}, "wrong", 1, 1},
		"preauth": {Options{PreauthKey: "wrong"}, "", 20, MostFailedLogins},
	} {
		f := newFake(t, respond(500, soapBody(faultElement(0, CodeAuthFailed))))
		client := f.clientWith(t, c.options)
		var all sync.WaitGroup
		for i := range 40 {
			all.Go(func() {
				if _, err := client.Account(t.Context(), fmt.Sprintf("user%d@example.org", i%c.accounts), c.password); !IsFault(err, CodeAuthFailed) && !errors.Is(err, ErrLoginNotTried) {
					t.Errorf("%s: %v", name, err)
				}
			})
		}
		all.Wait()
		if got := int(f.requests.Load()); got != c.tries {
			t.Errorf("%s: tried %d times", name, got)
		}
	}
}

func TestALostLoginCastsNoDoubtAndIsTriedAgain(t *testing.T) {
	f := newFake(t, respond(504, ""), respond(200, soapBody(`<AuthResponse><authToken>t</authToken></AuthResponse>`)))
	client := f.clientWith(t, Options{Admin: &Credentials{"admin@example.org", "right"}})
	if err := client.Login(t.Context()); !errors.Is(err, ErrUnreachable) || errors.Is(err, ErrOutcomeUnknown) {
		t.Error(err)
	}
	if err := client.Login(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestAnAgeingTokenIsRenewedOnceBeforeItExpires(t *testing.T) {
	f := newFake(t, respond(200, batchBody(addedElement(0))))
	f.session.current.Store(&authToken{value: "old", renewAt: time.Now(), server: f.client.configured})
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			if _, err := f.Do(t.Context(), smallMail); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if f.logins.Load() != 1 {
		t.Errorf("%d logins", f.logins.Load())
	}
}

func TestEachWayInSurvivesExpiry(t *testing.T) {
	const ann, key = "ann@example.org", "0123456789abcdef"
	sim, url := simulate(t, zimbrasim.Options{Accounts: []string{ann}, PreauthKey: key})
	for _, account := range []*Account{
		open(t, Options{URL: url, Admin: &Credentials{zimbrasim.AdminName, zimbrasim.AdminPassword}}, ann, ""),
		open(t, Options{URL: url, PreauthKey: key}, ann, ""),
		open(t, Options{URL: url}, ann, zimbrasim.DefaultPassword),
	} {
		for _, request := range []Request{smallMail, mail(text("Subject: a\r\n\r\n\xfc\r\n"))} {
			sim.ExpireTokens()
			result, err := account.Do(t.Context(), request)
			sim.ExpireTokens()
			if err := errors.Join(err, account.Download(t.Context(), result.ID, io.Discard)); err != nil {
				t.Error(err)
			}
		}
	}
	if stored := sim.Requests()["AddMsgRequest"]; stored != 6 {
		t.Errorf("%d messages were sent", stored)
	}
}

func TestAFaultUnderHTTP401IsStillAFault(t *testing.T) {
	sim, url := simulate(t, zimbrasim.Options{Accounts: []string{annAddress}, AuthFaults401: true})
	account := open(t, Options{URL: url, Admin: simAdmin}, annAddress, "")
	sim.ExpireTokens()
	if _, err := account.Do(t.Context(), smallMail); err != nil {
		t.Errorf("after its token has expired: %v", err)
	}
	before := sim.Requests()["AuthRequest"]
	for range 2 {
		if _, err := account.client.Account(t.Context(), annAddress, "wrong"); !IsFault(err, CodeAuthFailed) {
			t.Errorf("with a wrong password: %v", err)
		}
	}
	if tries := sim.Requests()["AuthRequest"] - before; tries != 1 {
		t.Errorf("the wrong password was tried %d times", tries)
	}
	sim.SetMaintenance(annAddress, true)
	if _, err := account.Info(t.Context()); !IsFault(err, CodeMaintenanceMode) {
		t.Errorf("in maintenance: %v", err)
	}
	if _, err := newFake(t, respond(401, "<html>")).Do(t.Context(), smallMail); !errors.Is(err, ErrUnreachable) {
		t.Errorf("a proxy's own 401: %v", err)
	}
}

func TestAUserFindsAccountsButNoDomain(t *testing.T) {
	_, url := simulate(t, zimbrasim.Options{Accounts: []string{"ann@example.org"}})
	ann := open(t, Options{URL: url}, "ann@example.org", zimbrasim.DefaultPassword)
	if got, err := ann.Grantee(t.Context(), "Ann@example.org", false); err != nil || got != (Grantee{UserGrantee, ann.ID(), "ann@example.org"}) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := ann.Grantee(t.Context(), "example.org", true); !errors.Is(err, ErrUnknownGrantee) {
		t.Error(err)
	}
}
