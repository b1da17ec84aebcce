package config

import (
	"crypto/tls"
	"crypto/x509"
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
func (s Source) HTTPClient() (*http.Client, error) {
	transport, err := newTransport("source.ca_file", s.CAFile)
	if err != nil {
		return nil, err
	}
	return newClient(transport), nil
}

// HTTPClient makes the client for Zimbra. Zimbra hands out further URLs, so
// the rule on plain HTTP is applied to each request.
func (t Target) HTTPClient() (*http.Client, error) {
	transport, err := newTransport("target.ca_file", t.CAFile)
	if err != nil {
		return nil, err
	}
	if t.AllowPlainHTTP {
		return newClient(transport), nil
	}
	return newClient(encryptedOnly{transport}), nil
}

// newClient follows no redirect, which would carry a login elsewhere, and has
// no overall time-out, since one listing can take an hour.
func newClient(transport http.RoundTripper) *http.Client {
	return &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// newTransport uses no proxy, and HTTP/1.1 alone: under HTTP/2 all calls would
// share one connection's window and one connection's failure.
func newTransport(caKey, caFile string) (*http.Transport, error) {
	roots, err := readRoots(caKey, caFile)
	if err != nil {
		return nil, err
	}
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	return &http.Transport{
		Protocols:           &protocols,
		DialContext:         (&net.Dialer{Timeout: 30 * time.Second, KeepAlive: 30 * time.Second}).DialContext,
		TLSClientConfig:     &tls.Config{RootCAs: roots, ClientSessionCache: tls.NewLRUClientSessionCache(0)},
		TLSHandshakeTimeout: 30 * time.Second,
		MaxIdleConnsPerHost: maxConnections,
		IdleConnTimeout:     25 * time.Second, // close before the server does, or a request could be cut
		ReadBufferSize:      bufferSize,
		WriteBufferSize:     bufferSize,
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
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, errorAt(caFile, "%s holds no certificate in PEM form (-----BEGIN CERTIFICATE-----)", caKey)
	}
	return roots, nil
}

type encryptedOnly struct{ *http.Transport }

func (e encryptedOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	if !isExposed(request.URL) {
		return e.Transport.RoundTrip(request)
	}
	if request.Body != nil {
		request.Body.Close()
	}
	return nil, errorAt("", "Zimbra named a plain HTTP address on %s: mend its URL settings, or set target.allow_plain_http to true", request.URL.Host)
}

// isExposed reports whether a request would cross a network unencrypted.
func isExposed(u *url.URL) bool {
	host := u.Hostname()
	return u.Scheme != "https" && !strings.EqualFold(host, "localhost") && !net.ParseIP(host).IsLoopback()
}

func refusePlainHTTP(where, section, name, address string) error {
	if u, err := url.Parse(address); err == nil && !isExposed(u) {
		return nil
	}
	return errorAt(where, "%[1]s.%[2]s is plain HTTP, which would show passwords and mail to the network: use https, or set %[1]s.allow_plain_http to true", section, name)
}
