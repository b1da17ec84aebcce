package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/engine/source/open"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient"
)

// sourceCheck probes Exchange4Linux.
type sourceCheck struct {
	*checker
	tap    *Tap // nil in a whole check
	client *swapclient.Client
	// login serves the calls that concern no mailbox.
	login swapclient.Login
	users []string
	// slow is set once a listing has taken long.
	slow atomic.Bool
}

// run fails only where the configuration selects no mailboxes.
func (s *sourceCheck) run(ctx context.Context) (err error) {
	cfg := s.Config
	s.result.Source.Address, s.result.Assumptions = cfg.Source.WSDL, []swapclient.Assumption{}
	if cfg.List != "" || s.tap.store() != nil {
		if s.mailboxes, err = s.selected(); err != nil {
			return err
		}
	}
	s.login = open.ServerLogin(cfg, s.mailboxes)
	if !s.dial(ctx) {
		return nil
	}
	usersErr := s.readUsers(ctx)
	if len(s.users) > 0 {
		if err := cfg.FromUsers(s.users); err != nil {
			return err
		}
		if s.mailboxes, err = s.selected(); err != nil {
			return err
		}
	}
	s.probeMailboxes(ctx, usersErr)
	s.result.Assumptions, s.result.Dialect = s.client.Assumptions(), s.client.Dialect().Parts()
	for _, assumption := range s.result.Assumptions {
		if assumption.Verdict == swapclient.Contradicted {
			s.log.note("", contradicted.With("%s: %s", assumption.ID, assumption.Evidence))
		}
	}
	return nil
}

func (s *sourceCheck) selected() ([]config.Mailbox, error) {
	if row := s.tap.store(); row != nil {
		return []config.Mailbox{*row}, nil
	}
	rows, err := s.Config.Select(s.Only)
	if s.tap != nil {
		rows = rows[:min(len(rows), tappedMailboxes)]
	}
	return rows, err
}

func (s *sourceCheck) dial(ctx context.Context) bool {
	options, err := open.ClientOptions(s.Config)
	if err == nil {
		if s.tap != nil {
			options.Wrap = s.tap.Wrap
		}
		s.client, err = await(ctx, s.checker, "the WSDL", func(ctx context.Context) (*swapclient.Client, error) {
			return swapclient.Dial(ctx, options, s.login)
		})
	}
	if s.log.try(wsdlProbe, "", "", s.tap.notice(err)); err != nil {
		return false
	}
	s.result.Source.Address, s.result.Operations = s.client.Endpoint().String(), s.client.Operations()
	return true
}

func (s *sourceCheck) readUsers(ctx context.Context) error {
	workgroup, err := await(ctx, s.checker, "the list of users", func(ctx context.Context) (swapclient.Workgroup, error) {
		return s.client.Workgroup(ctx, s.login)
	})
	s.users, s.result.Source.Version = workgroup.Users, workgroup.Version
	return s.tap.notice(err)
}

// probeMailboxes takes the first one alone, which shows whether the endpoint works.
func (s *sourceCheck) probeMailboxes(ctx context.Context, usersErr error) {
	var samples []*sample
	endSample := s.client.Dialect().Sample()
	if len(s.mailboxes) > 0 {
		samples = append(samples, s.takeSample(ctx, s.mailboxes[0]))
	}
	if s.isEndpointBroken(ctx, usersErr, samples) {
		s.log.try(loginProbe, "", "", usersErr)
		return
	}
	if len(samples) > 0 {
		samples = append(samples, s.sampleOthers(ctx)...)
	}
	s.settleDialect(ctx, samples, endSample)
	s.logLogins(usersErr, samples)
	if !errors.Is(usersErr, mapi.ErrLogin) {
		s.logUsers(usersErr)
	}
	for _, sample := range samples {
		s.log = append(s.log, sample.log...)
	}
	if len(samples) == 0 {
		s.log.block(treeProbe)
	}
	if s.tap == nil {
		s.findUnlistedUsers()
		s.findUnknownExclusions()
		s.findPublicFolders(ctx)
	}
}

// isEndpointBroken needs a second call, since a sound server may lack the list of users.
func (s *sourceCheck) isEndpointBroken(ctx context.Context, usersErr error, samples []*sample) bool {
	switch {
	case len(samples) > 0:
		return failAlike(usersErr, samples[0].treeErr)
	case usersErr == nil, errors.Is(usersErr, mapi.ErrLogin), isSilence(usersErr):
		return isSilence(usersErr)
	}
	_, err := await(ctx, s.checker, "the public folders", func(ctx context.Context) ([]mapi.Folder, error) {
		return s.client.Store(config.PublicStore, s.login).Folders(ctx, nil)
	})
	return failAlike(usersErr, err)
}

func (s *sourceCheck) sampleOthers(ctx context.Context) []*sample {
	limit := min(s.Config.Limits.ParallelMailboxes, s.Config.Source.MaxConnections)
	if s.tap != nil {
		limit = 1
	}
	var done atomic.Int64
	progress := rate.NewLimiter(rate.Every(5*time.Second), 1)
	progress.Allow()
	return inParallel(s.mailboxes[1:], limit, func(row config.Mailbox) *sample {
		sample := s.takeSample(ctx, row)
		if count := done.Add(1) + 1; progress.Allow() {
			s.say(fmt.Sprintf("sampled %d of %d mailboxes", count, len(s.mailboxes)))
		}
		return sample
	})
}

func isSilence(err error) bool {
	return errors.Is(err, mapi.ErrUnavailable) || err != nil && triage.Sort(err).Rule == noAnswer
}

// failAlike reports whether two operations failed for a cause that they share.
func failAlike(a, b error) bool {
	if a == nil || b == nil || errors.Is(a, mapi.ErrLogin) || errors.Is(a, mapi.ErrRefused) {
		return false
	}
	return isSilence(a) && isSilence(b) || a.Error() == b.Error()
}

// logLogins counts each login once. Any answer but a refusal proves it.
func (s *sourceCheck) logLogins(usersErr error, samples []*sample) {
	seen := map[swapclient.Login]bool{}
	judge := func(login swapclient.Login, err error) {
		if seen[login] || isSilence(err) {
			return
		}
		if seen[login] = true; !errors.Is(err, mapi.ErrLogin) {
			err = nil
		}
		s.log.try(loginProbe, "", "", err)
	}
	// A server that lacks the optional call has not looked at the login.
	if usersErr == nil || errors.Is(usersErr, mapi.ErrLogin) {
		judge(s.login, usersErr)
	}
	for _, sample := range samples {
		judge(open.Login(s.Config, sample.row), sample.treeErr)
	}
}

func (s *sourceCheck) logUsers(err error) {
	cause := "the answer names none"
	if err != nil {
		cause = err.Error()
	}
	switch {
	case len(s.users) > 0:
		s.log.try(usersProbe, "", "")
	case len(s.mailboxes) == 0:
		s.log.try(usersProbe, "", "", noUsers.With("%s", cause))
	default:
		s.log.note("", usersUnknown.With("%s", cause))
	}
}

func (s *sourceCheck) findUnlistedUsers() {
	for _, user := range s.users {
		if !s.Config.AccountsFor(user) {
			s.log.note(user, unlistedUser.With(""))
		}
	}
}

// findUnknownExclusions matters without a list, where a misspelt name lets its user migrate.
func (s *sourceCheck) findUnknownExclusions() {
	if s.Config.List != "" || len(s.users) == 0 {
		return
	}
	stores := append([]string{config.PublicStore, s.login.Username}, s.users...)
	for _, name := range s.Config.Exclude {
		if !slices.ContainsFunc(stores, func(store string) bool { return strings.EqualFold(store, name) }) {
			s.log.note(name, unknownExclusion.With(""))
		}
	}
}

func (s *sourceCheck) findPublicFolders(ctx context.Context) {
	if s.Config.AccountsFor(config.PublicStore) {
		return
	}
	store := s.client.Store(config.PublicStore, s.login)
	content, err := await(ctx, s.checker, "the public folders", func(ctx context.Context) (string, error) {
		tree, err := store.Folders(ctx, nil) // the public store has no Inbox to list
		if err != nil {
			return "", err
		} else if len(tree) > 1 {
			return human.Plural(len(tree)-1, "folder"), nil
		}
		top, err := store.List(ctx, tree[0].ID, -1)
		if err != nil || len(top.Rows) == 0 {
			return "", err
		}
		return human.Plural(len(top.Rows), "item"), nil
	})
	switch {
	case content != "":
		s.log.note("", unlistedPublic.With("%s", content))
	case err != nil && !errors.Is(err, mapi.ErrLogin) && !errors.Is(err, mapi.ErrNoStore):
		s.log.note("", publicUnknown.With("%v", err))
	}
}
