package swapclient

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"e4l2zimbra/mapi"
)

const handshakeTimeout = 30 * time.Second

// dialer opens connections to the server, and explains a handshake that fails.
type dialer struct {
	dial     func(ctx context.Context, network, address string) (net.Conn, error)
	config   *tls.Config
	isPinned bool
	worked   atomic.Bool
}

// newDialer trusts the transport's authorities, or else the one certificate that has the fingerprint.
func newDialer(base *http.Transport, fingerprint []byte) *dialer {
	d := &dialer{dial: base.DialContext, config: cmp.Or(base.TLSClientConfig, &tls.Config{}).Clone(), isPinned: fingerprint != nil}
	if d.dial == nil {
		d.dial = new(net.Dialer).DialContext
	}
	d.config.NextProtos = nil
	if d.isPinned {
		d.config = oldTLS(func(certificate []byte) error {
			if sum := sha256.Sum256(certificate); !bytes.Equal(sum[:], fingerprint) {
				return misconfigured("fingerprint", "the server's certificate has another fingerprint, %s, so no password was sent. "+
					"Correct the setting only if the certificate has been replaced: %s", fingerprintOf(certificate), howToCompare)
			}
			return nil
		})
	}
	return d
}

const howToCompare = "`openssl x509 -noout -fingerprint -sha256 -in CERTIFICATE` prints it on the server"

// oldTLS allows what a server of 2005 speaks, and leaves its certificate to verify alone.
func oldTLS(verify func(certificate []byte) error) *tls.Config {
	config := &tls.Config{
		InsecureSkipVerify: true,
		VerifyConnection:   func(state tls.ConnectionState) error { return verify(state.PeerCertificates[0].Raw) },
		MinVersion:         tls.VersionTLS10,
		CurvePreferences:   []tls.CurveID{tls.X25519, tls.CurveP256, tls.CurveP384}, // a hello that fits one packet
		Renegotiation:      tls.RenegotiateFreelyAsClient,                           // Apache does so for a directory's own settings
		ClientSessionCache: tls.NewLRUClientSessionCache(0),
	}
	for _, suite := range slices.Concat(tls.CipherSuites(), tls.InsecureCipherSuites()) {
		if !strings.Contains(suite.Name, "RC4") {
			config.CipherSuites = append(config.CipherSuites, suite.ID)
		}
	}
	return config
}

func fingerprintOf(certificate []byte) string {
	return strings.ReplaceAll(fmt.Sprintf("% X", sha256.Sum256(certificate)), " ", ":")
}

func (d *dialer) dialTLS(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := d.handshake(ctx, network, address, d.config)
	if failure, failed := errors.AsType[handshakeError](err); failed && ctx.Err() == nil {
		return d.explain(ctx, network, address, failure)
	}
	return conn, err
}

type handshakeError struct{ error }

func (e handshakeError) Unwrap() error { return e.error }

func (d *dialer) handshake(ctx context.Context, network, address string, config *tls.Config) (net.Conn, error) {
	plain, err := d.dial(ctx, network, address)
	if err != nil {
		return nil, err
	}
	config = config.Clone()
	if config.ServerName == "" {
		config.ServerName, _, _ = net.SplitHostPort(address)
	}
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	conn := tls.Client(plain, config)
	if err := conn.HandshakeContext(ctx); err != nil {
		return nil, handshakeError{errors.Join(err, plain.Close())}
	}
	d.worked.Store(true)
	return conn, nil
}

// explain looks at the certificate in a handshake of its own, which it breaks off.
func (d *dialer) explain(ctx context.Context, network, address string, failure handshakeError) (net.Conn, error) {
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](failure)
	if errors.As(failure, new(*mapi.ConfigError)) || d.worked.Load() && !isUntrusted {
		return nil, failure
	}
	var seen string
	_, err := d.handshake(ctx, network, address, oldTLS(func(certificate []byte) error {
		seen = fingerprintOf(certificate)
		return errors.New("only the certificate was wanted")
	}))
	switch {
	case seen == "" && strings.Contains(err.Error(), "tls:"):
		return nil, misconfigured("wsdl", "TLS fails even with the old protocol (%s). "+
			"Check the port; the server needs TLS 1.0 or later, with RSA or ECDHE key exchange and AES or 3DES", printable(err.Error()))
	case seen == "":
		return nil, failure
	case !isUntrusted: // a server may also drop a connection in passing
		if conn, err := d.handshake(ctx, network, address, d.config); err == nil || d.isPinned {
			return conn, err
		}
	}
	other := ""
	if errors.As(failure, new(x509.UnknownAuthorityError)) {
		other = " If an authority of your own has signed it, source.ca_file serves too."
	}
	return nil, misconfigured("fingerprint", "TLS failed, and no password was sent. Set this to %s to trust that one certificate "+
		"and allow the old protocol, if it is your server's: %s.%s The cause: %s", seen, howToCompare, other, printable(failure.Error()))
}
