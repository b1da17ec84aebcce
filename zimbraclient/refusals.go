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
	// Earlier has a mark for each login that was refused.
	Earlier []string
	// Keep, if set, is given all marks whenever they change.
	Keep func(marks []string)
	// Retry has those logins tried again even at the cap.
	Retry bool
}

// loginGate lets logins that can fail go one at a time, and only while they cannot bring on a ban.
type loginGate struct {
	turn turn
	FailedLogins
	marks     []string
	hasFailed bool            // in this client
	proven    map[string]bool // by name; renewing their tokens is safe
}

func newLoginGate(failed FailedLogins) *loginGate {
	return &loginGate{turn: newTurn(), FailedLogins: failed, marks: slices.Clone(failed.Earlier), proven: map[string]bool{}}
}

// markOf is so short that it shows a corrected secret, and cannot confirm a guessed one.
func markOf(login Credentials) string {
	sum := sha256.Sum256([]byte(login.Username + "\x00" + login.Password))
	return login.Username + " " + hex.EncodeToString(sum[:2])
}

// pass runs a login unless that is too risky. It tells the login how many have failed.
func (g *loginGate) pass(ctx context.Context, login Credentials, try func(failures int) error) error {
	if err := g.turn.take(ctx); err != nil {
		return err
	}
	defer g.turn.release()
	mark := markOf(login)
	switch {
	case len(g.marks) < MostFailedLogins, g.proven[login.Username]:
	case !g.Retry && slices.Contains(g.marks, mark):
		return ErrLoginRefusedBefore
	case g.hasFailed:
		return fmt.Errorf("%w, as %d have failed", ErrLoginNotTried, len(g.marks))
	}
	err := try(len(g.marks))
	switch {
	case IsFault(err, CodeAuthFailed):
		g.hasFailed = true
		g.keep(append(g.marks, mark))
	case err == nil:
		g.proven[login.Username] = true
		g.keep(g.afterSuccess(mark))
	}
	return err
}

// afterSuccess keeps the count, unless it shows that a ban has ended.
func (g *loginGate) afterSuccess(mark string) []string {
	if len(g.marks) > failedLoginAllowance && !g.hasFailed {
		return nil
	}
	marks := slices.Clone(g.marks)
	for i := range marks {
		if marks[i] == mark {
			marks[i], _, _ = strings.Cut(mark, " ")
		}
	}
	return marks
}

func (g *loginGate) keep(marks []string) {
	if g.Keep != nil && !slices.Equal(marks, g.marks) {
		g.Keep(marks)
	}
	g.marks = marks
}
