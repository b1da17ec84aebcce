package open

import (
	"context"
	"errors"
	"log/slog"
	"strings"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/engine/source"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient"
)

// server is the Exchange4Linux server, as one run reads it.
type server struct {
	config      *config.Config
	host        *source.Host
	client      *swapclient.Client
	login       swapclient.Login
	patience    triage.Patience // for the calls that concern no store
	dialectFile *DialectFile
}

// ClientOptions gives the configuration as the client takes it.
func ClientOptions(cfg *config.Config) (swapclient.Options, error) {
	httpClient, err := cfg.Source.HTTPClient()
	return swapclient.Options{
		WSDL: cfg.Source.WSDL, URL: cfg.Source.URL, HTTP: httpClient, AllowPlainHTTP: cfg.Source.AllowPlainHTTP,
		CodePage: cfg.Source.CodePage, Zone: cfg.Source.Zone, Fingerprint: cfg.Source.Fingerprint, Dialect: cfg.Source.Dialect,
	}, err
}

// Login gives the login for a mailbox, which is its own if it has a password.
func Login(cfg *config.Config, mailbox config.Mailbox) swapclient.Login {
	username, password := cfg.SourceLogin(mailbox)
	return swapclient.Login{Username: username, Password: password}
}

// ServerLogin serves the calls that concern no store: the manager's, or else the first mailbox's.
func ServerLogin(cfg *config.Config, mailboxes []config.Mailbox) swapclient.Login {
	mailboxes = config.OnServer(mailboxes)
	if cfg.Source.Username == "" && len(mailboxes) > 0 {
		return Login(cfg, mailboxes[0])
	}
	return Login(cfg, config.Mailbox{})
}

func dial(ctx context.Context, cfg *config.Config, host *source.Host, patience triage.Patience) (*server, error) {
	options, err := ClientOptions(cfg)
	if err != nil {
		return nil, err
	}
	options.Observe = host.Observe
	login := ServerLogin(cfg, cfg.Mailboxes)
	client, err := triage.Persist(ctx, patience, func() (*swapclient.Client, error) { return swapclient.Dial(ctx, options, login) })
	if err != nil {
		return nil, err
	}
	file := LoadDialect(cfg.State, client)
	client.Dialect().Changed = func() {
		if err := file.Save(false); err != nil { // the next run can learn the same again
			slog.Warn("the dialect was not saved", "cause", err)
		}
	}
	return &server{cfg, host, client, login, patience, file}, nil
}

func (s *server) backend(mailbox config.Mailbox) *swapclient.Store {
	return s.client.Store(mailbox.Source, Login(s.config, mailbox))
}

// Address names the server in the checkpoint: host and port, without the
// default ports, so that turning on TLS does not make it another server. It is empty without one.
func (site *Site) Address() string {
	if !site.HasServer() {
		return ""
	}
	endpoint := site.server.client.Endpoint()
	if port := endpoint.Port(); port == "80" || port == "443" {
		return strings.ToLower(endpoint.Hostname())
	}
	return strings.ToLower(endpoint.Host)
}

// Users lists the server's users.
func (site *Site) Users(ctx context.Context) ([]string, error) {
	if !site.HasServer() {
		return nil, nil
	}
	s := site.server
	workgroup, err := triage.Persist(ctx, s.patience, func() (swapclient.Workgroup, error) {
		return s.client.Workgroup(ctx, s.login)
	})
	if err == nil {
		s.host.SetHealthCheck(func(ctx context.Context) error {
			_, err := s.client.Workgroup(ctx, s.login)
			return err
		})
	}
	return workgroup.Users, err
}

// UnlistedPublicContent asks the server's public store.
func (site *Site) UnlistedPublicContent(ctx context.Context) (string, error) {
	s := site.server
	return UnlistedPublicContent(ctx, s.config, s.host.Store(s.client.Store(config.PublicStore, s.login)))
}

type folderReader interface {
	Folders(ctx context.Context, list mapi.Lister) ([]mapi.Folder, error)
	List(ctx context.Context, folder string, expectedRows int) (*mapi.Listing, error)
}

// UnlistedPublicContent says what the public store holds, such as "3 folders", if
// it is neither in the mailbox list nor excluded. Empty means that nothing is left behind.
func UnlistedPublicContent(ctx context.Context, cfg *config.Config, store folderReader) (string, error) {
	if len(cfg.Unlisted([]string{config.PublicStore})) == 0 {
		return "", nil
	}
	tree, err := store.Folders(ctx, nil) // it has no Inbox to list
	switch {
	case errors.Is(err, mapi.ErrNoStore):
		return "", nil
	case err != nil:
		return "", err
	case len(tree) > 1:
		return human.Plural(len(tree)-1, "folder"), nil
	}
	top, err := store.List(ctx, tree[0].ID, mapi.UnknownRows)
	if err != nil || len(top.Rows) == 0 {
		return "", err
	}
	return human.Plural(len(top.Rows), "item"), nil
}
