package config

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"e4l2zimbra/internal/testutil/assert"
)

func TestClientVerifiesAndNeverRedirects(t *testing.T) {
	server := httptest.NewUnstartedServer(http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect))
	server.EnableHTTP2 = true
	server.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	get := func(caFile string) (string, error) {
		client, err := Source{CAFile: caFile}.HTTPClient()
		if err != nil {
			return "", err
		}
		response, err := client.Get(server.URL)
		if err != nil {
			return "", err
		}
		return response.Proto + " " + response.Status, response.Body.Close()
	}

	if _, err := get(""); !errors.As(err, new(*tls.CertificateVerificationError)) {
		t.Errorf("with no ca_file: %v", err)
	}
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	status, err := get(write(t, t.TempDir(), "ca.pem", string(certificate)))
	wantEqual(t, []any{status, err}, []any{"HTTP/1.1 307 Temporary Redirect", nil})
	_, err = get(write(t, t.TempDir(), "ca.pem", "text"))
	wantRefusal(t, err, "source.ca_file holds no certificate")
}

func TestTargetClientRefusesPlainHTTPBeforeDialling(t *testing.T) {
	client, err := Target{}.HTTPClient()
	assert.NoError(t, err)
	dialled := errors.New("dialled")
	client.Transport.(encryptedOnly).DialContext = func(context.Context, string, string) (net.Conn, error) { return nil, dialled }
	for url, want := range map[string]bool{"http://zimbra.example.org/": false, "https://zimbra.example.org/": true, "http://localhost/": true} {
		response, err := client.Get(url)
		if err == nil {
			response.Body.Close()
		}
		if errors.Is(err, dialled) != want {
			t.Errorf("%s: %v", url, err)
		}
	}
}
