package probe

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
	"e4l2zimbra/internal/engine/source/open"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient"
)

// SourceServer is the Server of the source's steps.
const SourceServer = "source"

// The names of the probes of the source.
const (
	wsdlProbe     = "WSDL"
	loginProbe    = "login"
	usersProbe    = "user list"
	treeProbe     = "folder list"
	listingProbe  = "folder contents"
	objectProbe   = "object"
	childrenProbe = "children"
	largeProbe    = "large property"
)

func sourceSteps() []Step {
	return []Step{
		{Server: SourceServer, Name: wsdlProbe, Remedies: map[string]string{
			"source-unavailable": "Check source.wsdl, and that this machine can reach that address.",
		}},
		{Server: SourceServer, Name: loginProbe, DependsOn: wsdlProbe, Remedies: map[string]string{
			"source-unavailable": "Check the endpoint that the WSDL names, which source.url overrides, and the server's Apache error log.",
			"source-fault":       "Check the endpoint that the WSDL names, which source.url overrides. If it is right, report this with the file from `e4l2zimbra inspect --capture FILE`.",
		}},
		{Server: SourceServer, Name: usersProbe, DependsOn: loginProbe},
		{Server: SourceServer, Name: treeProbe, DependsOn: loginProbe, Remedies: map[string]string{
			"source-fault": "Check the name in the mailbox list. If it is right, report this with the file from `e4l2zimbra inspect --capture FILE STORE`.",
		}},
		{Server: SourceServer, Name: listingProbe, DependsOn: treeProbe},
		{Server: SourceServer, Name: objectProbe, DependsOn: listingProbe},
		{Server: SourceServer, Name: childrenProbe, DependsOn: objectProbe},
		{Server: SourceServer, Name: largeProbe, DependsOn: objectProbe},
	}
}

// sourceCheck probes Exchange4Linux.
type sourceCheck struct {
	*Runner
	tap    *Tap // nil in a whole check
	client *swapclient.Client
	// login serves the calls that concern no mailbox.
	login swapclient.Login
	users []string
	// slow is set once a listing has taken long.
	slow atomic.Bool
}

// ProbeSource probes the server, if it is needed, and sets Mailboxes. It fails only where the configuration selects
// none. With a tap, it writes nothing.
func (r *Runner) ProbeSource(ctx context.Context, tap *Tap) error {
	s := &sourceCheck{Runner: r, tap: tap}
	cfg := r.Config
	s.result = Result{Assumptions: []swapclient.Assumption{}}
	needsServer := s.tap != nil || cfg.NeedsServer(s.Only)
	if cfg.List != "" || s.tap.store() != nil || !needsServer {
		if err := s.chooseMailboxes(); err != nil {
			return err
		}
	}
	if !needsServer {
		return nil
	}
	s.result.Source.Address = cfg.Source.WSDL
	s.login = open.ServerLogin(cfg, s.Mailboxes)
	if !s.dial(ctx) {
		return nil
	}
	usersErr := s.readUsers(ctx)
	if len(s.users) > 0 {
		if err := s.chooseMailboxes(); err != nil {
			return err
		}
	}
	s.probeMailboxes(ctx, usersErr)
	s.result.Assumptions = s.client.Assumptions()
	s.result.Dialect = s.client.Dialect().Parts()
	for _, assumption := range s.result.Assumptions {
		if assumption.Verdict == swapclient.Contradicted {
			s.Log.Note("", contradicted.With("%s: %s", assumption.Claim, assumption.Evidence))
		}
	}
	return nil
}

func (s *sourceCheck) chooseMailboxes() (err error) {
	if row := s.tap.store(); row != nil {
		s.Mailboxes = []config.Mailbox{*row}
		return nil
	}
	s.Mailboxes, err = s.Config.Choose(s.users, s.Only)
	if s.tap != nil {
		s.Mailboxes = config.OnServer(s.Mailboxes)
		s.Mailboxes = s.Mailboxes[:min(len(s.Mailboxes), tappedMailboxes)]
	}
	return err
}

func (s *sourceCheck) dial(ctx context.Context) bool {
	options, err := open.ClientOptions(s.Config)
	if err == nil {
		if s.tap != nil {
			options.Wrap = s.tap.Wrap
		}
		s.client, err = s.Await(ctx, "the WSDL", func(ctx context.Context) (*swapclient.Client, error) {
			return swapclient.Dial(ctx, options, s.login)
		})
	}
	s.Log.Try(wsdlProbe, "", "", s.tap.notice(err))
	if err != nil {
		return false
	}
	s.result.Source.Address = s.client.Endpoint().String()
	s.result.Operations = s.client.Operations()
	return true
}

func (s *sourceCheck) readUsers(ctx context.Context) error {
	workgroup, err := s.Await(ctx, "the list of users", func(ctx context.Context) (swapclient.Workgroup, error) {
		return s.client.Workgroup(ctx, s.login)
	})
	s.users = workgroup.Users
	s.result.Source.Version = workgroup.Version
	return s.tap.notice(err)
}

// probeMailboxes takes the first one alone, which shows whether the endpoint works.
func (s *sourceCheck) probeMailboxes(ctx context.Context, usersErr error) {
	var samples []*sample
	endSample := s.client.Dialect().Sample()
	rows := config.OnServer(s.Mailboxes)
	if len(rows) > 0 {
		samples = append(samples, s.takeSample(ctx, rows[0]))
	}
	if s.isEndpointBroken(ctx, usersErr, samples) {
		s.Log.Try(loginProbe, "", "", usersErr)
		return
	}
	if len(samples) > 0 {
		samples = append(samples, s.sampleOthers(ctx, rows)...)
	}
	s.saveDialect(ctx, samples, endSample)
	s.logLogins(usersErr, samples)
	if !errors.Is(usersErr, mapi.ErrLogin) {
		s.logUsers(usersErr)
	}
	for _, sample := range samples {
		s.Log = append(s.Log, sample.log...)
	}
	if len(samples) == 0 {
		s.Log.Block(treeProbe)
	}
	if s.tap == nil {
		for _, user := range s.Config.Unlisted(s.users) {
			s.Log.Note(user, unlistedUser.With(""))
		}
		s.findUnknownExclusions()
		s.findPublicFolders(ctx)
	}
}

// saveDialect ends the sample. A check learns the dialect anew, and takes
// from earlier runs only what it has not seen itself.
func (s *sourceCheck) saveDialect(ctx context.Context, samples []*sample, endSample func()) {
	endSample()
	file := open.LoadDialect(s.Config.State, s.client)
	for _, sample := range samples {
		for _, id := range sample.unsettled {
			sample.readItem(ctx, id, true)
		}
	}
	if s.tap != nil {
		return
	}
	isSound := !slices.ContainsFunc(samples, func(m *sample) bool { return m.failures > 0 })
	if err := file.Save(isSound && s.client.HasLearnt()); err != nil {
		s.Log.Try("", "", "", err)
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
	_, err := s.Await(ctx, "the public folders", func(ctx context.Context) ([]mapi.Folder, error) {
		return s.client.Store(config.PublicStore, s.login).Folders(ctx, nil)
	})
	return failAlike(usersErr, err)
}

func (s *sourceCheck) sampleOthers(ctx context.Context, rows []config.Mailbox) []*sample {
	limit := min(s.Config.Limits.ParallelMailboxes, s.Config.Source.MaxConnections)
	if s.tap != nil {
		limit = 1
	}
	var done atomic.Int64
	progress := rate.NewLimiter(rate.Every(5*time.Second), 1)
	progress.Allow()
	return InParallel(rows[1:], limit, func(row config.Mailbox) *sample {
		sample := s.takeSample(ctx, row)
		count := done.Add(1) + 1
		if progress.Allow() {
			s.say(fmt.Sprintf("sampled %d of %d mailboxes", count, len(rows)))
		}
		return sample
	})
}

func isSilence(err error) bool {
	return errors.Is(err, mapi.ErrUnavailable) || err != nil && triage.Sort(err).Rule == NoAnswer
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
	logLogin := func(login swapclient.Login, err error) {
		if seen[login] || isSilence(err) {
			return
		}
		seen[login] = true
		if !errors.Is(err, mapi.ErrLogin) {
			err = nil
		}
		s.Log.Try(loginProbe, "", "", err)
	}
	// A server that lacks the optional call has not looked at the login.
	if usersErr == nil || errors.Is(usersErr, mapi.ErrLogin) {
		logLogin(s.login, usersErr)
	}
	for _, sample := range samples {
		logLogin(open.Login(s.Config, sample.row), sample.treeErr)
	}
}

func (s *sourceCheck) logUsers(err error) {
	cause := "the answer names none"
	if err != nil {
		cause = err.Error()
	}
	switch {
	case len(s.users) > 0:
		s.Log.Try(usersProbe, "", "")
	case len(s.Mailboxes) == 0:
		s.Log.Try(usersProbe, "", "", noUsers.With("%s", cause))
	default:
		s.Log.Note("", usersUnknown.With("%s", cause))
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
			s.Log.Note(name, unknownExclusion.With(""))
		}
	}
}

func (s *sourceCheck) findPublicFolders(ctx context.Context) {
	content, err := s.Await(ctx, "the public folders", func(ctx context.Context) (string, error) {
		return open.UnlistedPublicContent(ctx, s.Config, s.client.Store(config.PublicStore, s.login))
	})
	switch {
	case content != "":
		s.Log.Note("", unlistedPublic.With("%s", content))
	case err != nil && !errors.Is(err, mapi.ErrLogin):
		s.Log.Note("", publicUnknown.With("%v", err))
	}
}
