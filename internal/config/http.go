package config

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	maxConnections = 1024
	// bufferSize lets a usual mail cross the socket in one system call.
	bufferSize = 32 << 10
)

// HTTPClient makes the client for the source.
func (s Source) HTTPClient() (*http.Client, error) { return newClient("source.ca_file", s.CAFile) }

// HTTPClient makes the client for Zimbra. Zimbra hands out further URLs, so
// the rule on plain HTTP is applied to each request.
func (t Target) HTTPClient() (*http.Client, error) {
	client, err := newClient("target.ca_file", t.CAFile)
	if err == nil && !t.AllowPlainHTTP {
		client.Transport = encryptedOnly{client.Transport.(*http.Transport)}
	}
	return client, err
}

// newClient has no overall time-out, since one listing can take an hour. It
// uses no proxy, and HTTP/1.1 alone: under HTTP/2 all calls would share one
// connection's window and one connection's failure.
func newClient(caKey, caFile string) (*http.Client, error) {
	roots, err := readRoots(caKey, caFile)
	if err != nil {
		return nil, err
	}
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	return &http.Client{
		// A redirect would carry a login elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Protocols:           &protocols,
			DialContext:         (&net.Dialer{Timeout: 30 * time.Second, KeepAlive: 30 * time.Second}).DialContext,
			TLSClientConfig:     &tls.Config{RootCAs: roots, ClientSessionCache: tls.NewLRUClientSessionCache(0)},
			TLSHandshakeTimeout: 30 * time.Second,
			MaxIdleConnsPerHost: maxConnections,
			IdleConnTimeout:     25 * time.Second, // close before the server does, or a request could be cut
			ReadBufferSize:      bufferSize,
			WriteBufferSize:     bufferSize,
		},
	}, nil
}

// readRoots adds the file's certificates to the system's. Nil means the system's.
func readRoots(caKey, caFile string) (*x509.CertPool, error) {
	if caFile == "" {
		return nil, nil
	}
	pem, err := readBounded(caFile)
	if err != nil {
		return nil, errorAt("", "%s cannot be read: %v", caKey, err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, fmt.Errorf("reading the system's certificates: %w", err)
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, errorAt(caFile, "%s holds no certificate in PEM form (-----BEGIN CERTIFICATE-----)", caKey)
	}
	return roots, nil
}

type encryptedOnly struct{ *http.Transport }

func (e encryptedOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	if !isUnencrypted(request.URL) {
		return e.Transport.RoundTrip(request)
	}
	if request.Body != nil {
		request.Body.Close()
	}
	return nil, errorAt("", "Zimbra named a plain HTTP address on %s: mend its URL settings, or set target.allow_plain_http to true", request.URL.Host)
}

// isUnencrypted reports whether a request would cross a network unencrypted.
func isUnencrypted(u *url.URL) bool {
	host := u.Hostname()
	return u.Scheme != "https" && !strings.EqualFold(host, "localhost") && !net.ParseIP(host).IsLoopback()
}

func refusePlainHTTP(where, section, name, address string) error {
	if u, err := url.Parse(address); err == nil && !isUnencrypted(u) {
		return nil
	}
	return errorAt(where, "%[1]s.%[2]s is plain HTTP, which would show passwords and mail to the network: use https, or set %[1]s.allow_plain_http to true", section, name)
}
