package zimbraclient

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Zimbra bans an address for a quarter of an hour at the failed login after its
// allowance. Neither time nor a success lowers the count (ZimbraInvalidLoginFilter).
const (
	failedLoginAllowance = 10
	// MostFailedLogins is the cap. From there on, a client stops at its first failure.
	MostFailedLogins = 4
)

var (
	// ErrLoginNotTried means that too many other logins have failed.
	ErrLoginNotTried = errors.New("the login was not tried")
	// ErrLoginRefusedBefore means that a login was not tried again with the same secret.
	ErrLoginRefusedBefore = errors.New("the login was refused in an earlier run")
	// ErrBanned means that the failed logins have come to more than Zimbra allows.
	ErrBanned = errors.New("this machine is banned")
)

// FailedLogins carries the count from one client to the next.
type FailedLogins struct {
	// Earlier has a fingerprint of each login that was refused.
	Earlier []string
	// Keep, if set, is given all fingerprints whenever they change.
	Keep func(fingerprints []string)
	// Retry has those logins tried again even at the cap.
	Retry bool
}

// loginGate lets logins that can fail go one at a time, and only while they cannot bring on a ban.
type loginGate struct {
	serial contextMutex
	FailedLogins
	fingerprints []string
	hasFailed    bool            // in this client
	proven       map[string]bool // by name; renewing their tokens is safe
}

func newLoginGate(failed FailedLogins) *loginGate {
	return &loginGate{serial: newContextMutex(), FailedLogins: failed, fingerprints: slices.Clone(failed.Earlier), proven: map[string]bool{}}
}

// fingerprintOf is so short that it shows a corrected secret, and cannot confirm a guessed one.
func fingerprintOf(login Credentials) string {
	sum := sha256.Sum256([]byte(login.Username + "\x00" + login.Password))
	return login.Username + " " + hex.EncodeToString(sum[:2])
}

// run runs a login unless that is too risky. It tells the login how many have failed.
func (g *loginGate) run(ctx context.Context, login Credentials, try func(failures int) error) error {
	if err := g.serial.lock(ctx); err != nil {
		return err
	}
	defer g.serial.unlock()
	fingerprint := fingerprintOf(login)
	switch {
	case len(g.fingerprints) < MostFailedLogins, g.proven[login.Username]:
	case !g.Retry && slices.Contains(g.fingerprints, fingerprint):
		return ErrLoginRefusedBefore
	case g.hasFailed:
		return fmt.Errorf("%w, as %d have failed", ErrLoginNotTried, len(g.fingerprints))
	}
	err := try(len(g.fingerprints))
	switch {
	case IsFault(err, CodeAuthFailed):
		g.hasFailed = true
		g.save(append(g.fingerprints, fingerprint))
	case err == nil:
		g.proven[login.Username] = true
		g.save(g.afterSuccess(fingerprint))
	}
	return err
}

// afterSuccess keeps the count, unless it shows that a ban has ended.
func (g *loginGate) afterSuccess(fingerprint string) []string {
	if len(g.fingerprints) > failedLoginAllowance && !g.hasFailed {
		return nil
	}
	fingerprints := slices.Clone(g.fingerprints)
	for i := range fingerprints {
		if fingerprints[i] == fingerprint {
			fingerprints[i], _, _ = strings.Cut(fingerprint, " ")
		}
	}
	return fingerprints
}

func (g *loginGate) save(fingerprints []string) {
	if g.Keep != nil && !slices.Equal(fingerprints, g.fingerprints) {
		g.Keep(fingerprints)
	}
	g.fingerprints = fingerprints
}
