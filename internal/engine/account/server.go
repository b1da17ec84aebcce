// Package account is one Zimbra account as every command sees it. It wraps the calls
// that are safe to repeat, so that they outlast a restart or a lost answer. Calls
// that add items are not among them.
//
//	server.go, logins.go   logging in
//	account.go, guard.go   batches of requests, plain and under a guard
//	survey.go, tree.go     listing items with their stamps, and folders
//	views.go               the listings that together show every item
//	others.go              what the checkpoint has of the other stores in the account
//	difference.go          how a stored message differs from a mapped one
//	copies.go              what has become of the copies that the records name
//	claim.go, identity.go  which store the account holds, and whether it is the recorded account
//	rows.go                whether a row has the source that was begun there, and rows that share an account
//	milestones.go          noticing a restore from a backup
//	hazards.go             settings by which Zimbra would lose or alter what arrives
package account

import (
	"context"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/zimbraclient"
)

// Server is Zimbra, logged in to.
type Server struct {
	Client   *zimbraclient.Client
	Patience triage.Patience
}

// Connect logs in as the administrator, where there is one.
func Connect(ctx context.Context, cfg *config.Config, patience triage.Patience) (*Server, error) {
	client, err := newClient(cfg, patience.Waiting, false)
	if err != nil {
		return nil, err
	}
	_, err = triage.Persist(ctx, patience.ForFirstContact(), func() (any, error) { return nil, client.Login(ctx) })
	return &Server{client, patience}, err
}

// NewClient gives a client for the configured Zimbra that has not logged in.
// It also tries the logins that earlier runs saw refused.
func NewClient(cfg *config.Config, waiting func(reason string) (done func())) (*zimbraclient.Client, error) {
	return newClient(cfg, waiting, true)
}

func newClient(cfg *config.Config, waiting func(reason string) (done func()), retryRefused bool) (*zimbraclient.Client, error) {
	if err := cfg.RequireTarget(); err != nil {
		return nil, err
	}
	httpClient, err := cfg.Target.HTTPClient()
	if err != nil {
		return nil, err
	}
	options := zimbraclient.Options{URL: cfg.Target.URL, HTTP: httpClient, PreauthKey: cfg.Target.PreauthKey, OnWait: waiting}
	options.FailedLogins = failedLogins(cfg, retryRefused)
	if cfg.Target.Username != "" {
		options.Admin = &zimbraclient.Credentials{Username: cfg.Target.Username, Password: cfg.Target.Password}
	}
	return zimbraclient.New(options)
}

// Mailbox opens the account of a row of the mailbox list.
func (s *Server) Mailbox(ctx context.Context, row config.Mailbox) (*Account, error) {
	account, err := triage.Persist(ctx, s.Patience, func() (*zimbraclient.Account, error) {
		return s.Client.Account(ctx, row.Target, row.TargetPassword)
	})
	if err != nil {
		return nil, err
	}
	return New(account, row, s.Patience), nil
}

// New gives an account that has been opened, as a row uses it.
func New(account *zimbraclient.Account, row config.Mailbox, patience triage.Patience) *Account {
	zimbra := &Account{Account: account, Patience: patience, archive: stamp.OfArchive(row.Into)}
	if !row.IsArchive() {
		zimbra.claimFolder = zimbraclient.RootFolder
	}
	return zimbra
}

// Impatient gives the same server with little patience, for optional questions.
func (s *Server) Impatient() *Server { return &Server{s.Client, s.Patience.ForFirstContact()} }
