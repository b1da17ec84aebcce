package swapclient

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient/internal/wsdl"
)

func TestAWrongPasswordIsTriedOnce(t *testing.T) {
	server := simulator(swapsim.Form{}, swapsim.NewMailbox("anna", swapsim.English))
	client := dial(t, server, Options{})
	var calls sync.WaitGroup
	for i := range 16 {
		calls.Go(func() {
			store := client.Store(strings.Repeat("a", i+1), Login{manager.Username, "wrong"})
			if _, err := store.List(t.Context(), swapsim.Inbox, 0); !errors.Is(err, mapi.ErrLogin) {
				t.Errorf("got %v", err)
			}
		})
	}
	calls.Wait()
	if failed := server.Stats().FailedLogins; failed != 1 {
		t.Errorf("%d failed logins", failed)
	}
}

func TestAManagerRefusedOneStoreKeepsTheOthers(t *testing.T) {
	var refusals atomic.Int32
	refuse := func(w http.ResponseWriter) { refusals.Add(1); w.WriteHeader(http.StatusUnauthorized) }
	client := dial(t, script{"open": entries("Type", 5), "closed": refuse}, Options{})
	for i, step := range []struct {
		store, object string
		want          error
		refusals      int32
	}{
		{"anna", "open", nil, 0},
		{"bernd", "closed", mapi.ErrRefused, 1},
		{"bernd", "closed", mapi.ErrRefused, 1},
		{"anna", "open", nil, 1},
		{"anna", "closed", mapi.ErrLogin, 2}, // the password has changed
		{"clara", "closed", mapi.ErrLogin, 2},
	} {
		if _, err := client.Store(step.store, manager).Item(t.Context(), step.object, nil); !errors.Is(err, step.want) || refusals.Load() != step.refusals {
			t.Errorf("step %d: %v after %d refusals", i, err, refusals.Load())
		}
	}
}

// The endpoint is only worked out here; nothing is called.
func TestWhereThePasswordMayGo(t *testing.T) {
	const secure, plain = "https://e4l.example.org:8443/Groupware.wsdl", "http://e4l.example.org/Groupware.wsdl"
	for _, c := range []struct {
		served, address string
		options         Options
		want            string // an endpoint, or the setting to mend
	}{
		{secure, "http://localhost:80/swap?x=1", Options{}, "https://e4l.example.org:8443/swap?x=1"},
		{secure, "http://0.0.0.0/swap", Options{}, "https://e4l.example.org:8443/swap"},
		{secure, "http://E4L.example.org/swap", Options{}, "https://e4l.example.org:8443/swap"},
		{secure, "swap.py", Options{}, "https://e4l.example.org:8443/swap.py"},
		{secure, "https://other.example.org/swap", Options{}, "source.url"},
		{secure, "https://other.example.org/swap", Options{URL: "https://third.example.org/"}, "https://third.example.org/"},
		{secure, "", Options{}, "source.url"},
		{secure, "", Options{URL: "https://u:p@e4l.example.org/"}, "source.url"},
		{plain, "http://localhost/swap", Options{}, "source.allow_plain_http"},
		{plain, "http://localhost/swap", Options{AllowPlainHTTP: true}, "http://e4l.example.org/swap"},
		{"file:///Groupware.wsdl", "http://localhost/swap", Options{}, "http://localhost/swap"},
	} {
		client, got := &Client{options: c.options}, ""
		served, _ := url.Parse(c.served)
		if problem, ok := errors.AsType[*mapi.ConfigError](client.choosePort([]wsdl.Port{{Address: c.address}}, served)); ok {
			got = problem.Setting
		} else {
			got = client.Endpoint().String()
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestDial(t *testing.T) {
	var logins atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, sent := r.BasicAuth()
		if sent {
			logins.Add(1)
		}
		switch {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/open", http.StatusFound)
		case r.URL.Path == "/page":
			fmt.Fprint(w, "<html></html>")
		case r.URL.Path == "/importer":
			fmt.Fprint(w, `<definitions><import location="open"/></definitions>`)
		case r.URL.Path == "/closed" && password != manager.Password:
			w.WriteHeader(http.StatusUnauthorized)
		default:
			fmt.Fprint(w, rpcWSDL("http://localhost/swap"))
		}
	}))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "Groupware.wsdl")
	if err := os.WriteFile(file, []byte(rpcWSDL(server.URL+"/swap")), 0o600); err != nil {
		t.Fatal(err)
	}
	for location, wantLogins := range map[string]int32{server.URL + "/open": 0, server.URL + "/importer": 0, server.URL + "/closed": 1, file: 0} {
		client, err := Dial(t.Context(), Options{WSDL: location}, manager)
		if err != nil || client.Endpoint().String() != server.URL+"/swap" || logins.Swap(0) != wantLogins {
			t.Fatalf("%s: %v", location, err)
		}
		if lines := client.Operations(); !strings.Contains(lines[0], "not offered") || !strings.Contains(lines[3], "name=key") {
			t.Errorf("%s: %q", location, lines)
		}
	}
	for _, location := range []string{server.URL + "/moved", server.URL + "/page", file + ".missing"} {
		if _, err := Dial(t.Context(), Options{WSDL: location}, manager); !errors.As(err, new(*mapi.ConfigError)) {
			t.Errorf("%s: %v", location, err)
		}
	}
	if _, err := Dial(t.Context(), Options{WSDL: server.URL + "/closed"}, Login{"manager", "wrong"}); !errors.Is(err, mapi.ErrLogin) || logins.Load() != 1 {
		t.Errorf("%v after %d logins", err, logins.Load())
	}
}
