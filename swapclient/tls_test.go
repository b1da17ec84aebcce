package swapclient

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"log"
	"math/big"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient/dialect"
)

// oldCertificate has expired, and has a short key and no alternative name.
func oldCertificate(t *testing.T) tls.Certificate {
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "e4l"},
		NotBefore: time.Date(2005, 1, 1, 0, 0, 0, 0, time.UTC), NotAfter: time.Date(2006, 1, 1, 0, 0, 0, 0, time.UTC),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	return tls.Certificate{Certificate: [][]byte{certificate}, PrivateKey: key}
}

func TestOldTLSNeedsTheFingerprint(t *testing.T) {
	old := []tls.Certificate{oldCertificate(t)}
	for name, config := range map[string]*tls.Config{
		"TLS 1.0":          {MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS10},
		"RSA key exchange": {MaxVersion: tls.VersionTLS12, CipherSuites: []uint16{tls.TLS_RSA_WITH_AES_128_CBC_SHA}},
		"old certificate":  {Certificates: old},
		"all, with 3DES": {
			Certificates: old, MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS10, CipherSuites: []uint16{tls.TLS_RSA_WITH_3DES_EDE_CBC_SHA},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int64
			source := simulator(swapsim.Form{}, swapsim.NewMailbox("anna", swapsim.English))
			server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				requests.Add(1)
				source.ServeHTTP(w, r)
			}))
			server.TLS, server.Config.ErrorLog = config, log.New(t.Output(), "", 0)
			server.StartTLS()
			defer server.Close()
			options := Options{WSDL: server.URL + swapsim.WSDLPath, HTTP: server.Client()}
			right := sha256.Sum256(server.Certificate().Raw)
			for _, options.Fingerprint = range [][]byte{nil, make([]byte, sha256.Size)} {
				_, err := Dial(t.Context(), options, manager)
				wrong, ok := errors.AsType[*mapi.ConfigError](err)
				if !ok || wrong.Setting != "source.fingerprint" || !strings.Contains(wrong.Problem, fingerprintOf(server.Certificate().Raw)) || requests.Load() > 0 {
					t.Errorf("with %x: %v, after %d requests", options.Fingerprint, err, requests.Load())
				}
			}
			for _, version := range []string{dialect.HTTP11, dialect.HTTP10} {
				options.Fingerprint, options.Dialect = right[:], map[dialect.Setting]string{dialect.HTTP: version}
				client, err := Dial(t.Context(), options, manager)
				if err == nil {
					_, err = client.Workgroup(t.Context(), manager)
				}
				if err != nil {
					t.Errorf("HTTP %s: %v", version, err)
				}
			}
		})
	}
}
