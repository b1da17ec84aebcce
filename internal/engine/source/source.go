// Package source reads the source with one pool of workers for all mailboxes.
// It owns the spool, the byte budget and the limiter that spares the source.
package source

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient"
)

// Source is the Exchange4Linux server, as one run reads it.
type Source struct {
	client *swapclient.Client
	kept   *KeptDialect
	config *config.Config
	// login serves the calls that concern no store.
	login    swapclient.Login
	patience triage.Patience
	spoolDir string

	limiter *limiter
	tasks   chan func() // for the workers
	budget  *semaphore.Weighted
	pace    pace

	// pulse repeats a call that has worked, to tell an outage from a bad item.
	pulse  atomic.Pointer[func(context.Context) error]
	outage singleflight.Group
}

// ClientOptions gives the configuration as the client takes it.
func ClientOptions(cfg *config.Config) (swapclient.Options, error) {
	httpClient, err := cfg.Source.HTTPClient()
	return swapclient.Options{
		WSDL: cfg.Source.WSDL, URL: cfg.Source.URL, HTTP: httpClient, AllowPlainHTTP: cfg.Source.AllowPlainHTTP,
		CodePage: cfg.Source.CodePage, Zone: cfg.Source.Zone, Fingerprint: cfg.Source.Fingerprint, Dialect: cfg.Source.Dialect,
	}, err
}

// Connect reads the server's WSDL, and starts the workers, which end with ctx.
func Connect(ctx context.Context, cfg *config.Config, patience triage.Patience) (*Source, error) {
	options, err := ClientOptions(cfg)
	if err != nil {
		return nil, err
	}
	source := &Source{
		config:   cfg,
		login:    swapclient.Login{Username: cfg.Source.Username, Password: cfg.Source.Password},
		patience: patience,
		spoolDir: filepath.Join(cfg.State, "spool"),
		limiter:  newLimiter(cfg.Source.MaxConnections),
		tasks:    make(chan func()),
		budget:   semaphore.NewWeighted(budgetBytes),
		pace:     newPace(cfg.Limits),
	}
	if err := prepareSpoolDir(source.spoolDir); err != nil {
		return nil, err
	}
	for range cfg.Source.MaxConnections {
		go source.work(ctx)
	}
	options.Observe = source.limiter.observe
	if len(cfg.Mailboxes) > 0 && source.login.Username == "" {
		source.login = source.loginFor(cfg.Mailboxes[0])
	}
	source.client, err = triage.Persist(ctx, patience.Brief(), func() (*swapclient.Client, error) {
		return swapclient.Dial(ctx, options, source.login)
	})
	if err != nil {
		return nil, err
	}
	source.kept = RecallDialect(cfg.State, source.client)
	source.client.Dialect().Changed = source.saveDialect
	return source, nil
}

// saveDialect may fail, since the next run can learn the same again.
func (s *Source) saveDialect() {
	if err := s.kept.Save(false); err != nil {
		slog.Warn("the dialect was not saved", "cause", err)
	}
}

// work outlives its tasks, since growing a new goroutine's stack for each item is costly.
func (s *Source) work(ctx context.Context) {
	for {
		select {
		case task := <-s.tasks:
			task()
		case <-ctx.Done():
			return
		}
	}
}

// Address names the server in the checkpoint: host and port, without the
// default ports, so that turning on TLS does not make it another server.
func (s *Source) Address() string {
	endpoint := s.client.Endpoint()
	if port := endpoint.Port(); port == "80" || port == "443" {
		return strings.ToLower(endpoint.Hostname())
	}
	return strings.ToLower(endpoint.Host)
}

// Users lists the server's users.
func (s *Source) Users(ctx context.Context) ([]string, error) {
	workgroup, err := triage.Persist(ctx, s.patience.Brief(), func() (swapclient.Workgroup, error) {
		return s.client.Workgroup(ctx, s.login)
	})
	if err == nil {
		s.worked(func(ctx context.Context) error {
			_, err := s.client.Workgroup(ctx, s.login)
			return err
		})
	}
	return workgroup.Users, err
}

// HasPublicFolders reports whether the public store has a folder or an item.
func (s *Source) HasPublicFolders(ctx context.Context) (bool, error) {
	store := &Store{s, s.client.Store(config.PublicStore, s.login)}
	tree, err := store.Folders(ctx, nil) // it has no Inbox to list
	if errors.Is(err, mapi.ErrNoStore) {
		return false, nil
	}
	if err != nil || len(tree) > 1 {
		return err == nil, err
	}
	top, err := store.List(ctx, tree[0].ID, -1)
	return err == nil && len(top.Rows) > 0, err
}

// worked keeps a cheap call that has just succeeded as the pulse.
func (s *Source) worked(call func(context.Context) error) { s.pulse.Store(&call) }

func (s *Source) loginFor(mailbox config.Mailbox) swapclient.Login {
	username, password := s.config.SourceLogin(mailbox)
	return swapclient.Login{Username: username, Password: password}
}

// persist repeats a read. While the whole source is away it waits; a read that
// keeps failing while the source is well gets only a few tries.
func persist[T any](ctx context.Context, s *Source, read func() (T, error)) (T, error) {
	pauses := s.patience.Pauses()
	for try := 1; ; try++ {
		result, err := read()
		if err == nil || !mayPass(err) || try == triage.Tries {
			return result, err
		}
		if err := triage.Sleep(ctx, pauses.NextBackOff()); err != nil {
			return result, err
		}
		if err := s.awaitPulse(ctx); err != nil {
			return result, err
		}
	}
}

// mayPass reports whether an error is worth another try. Meanwhile another item may settle the dialect.
func mayPass(err error) bool {
	return triage.Sort(err).Class == triage.Retry || errors.Is(err, mapi.ErrNotYet)
}

// awaitPulse returns once the source answers. One caller asks for all of them.
func (s *Source) awaitPulse(ctx context.Context) error {
	pulse := s.pulse.Load()
	if pulse == nil {
		return nil
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case result := <-s.outage.DoChan("", func() (any, error) {
		_, err := triage.Persist(ctx, s.patience, func() (any, error) { return nil, (*pulse)(ctx) })
		// Any answer is a sign of life, and the asker's end is not the others'.
		if ctx.Err() != nil || err == nil || triage.Sort(err).Class != triage.RunStops {
			return nil, nil //nolint:nilerr // see above
		}
		return nil, err
	}):
		return result.Err
	}
}
