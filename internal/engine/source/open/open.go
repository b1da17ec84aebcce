// Package open connects to the sources of a run. It is the one part of the engine
// that knows their kinds: server.go dials the SWAP server, learn.go takes the
// sample that shows its dialect, and dialectfile.go keeps that for later runs.
// file.go opens a file only to tell which one it is.
package open

import (
	"context"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/source"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/pst"
)

// Site is all the sources of one run. Only the server has an address, users and a dialect.
type Site struct {
	server   *server // nil where the run reads only files
	pool     *source.Pool
	codePage int
}

// Connect starts the workers, which end with ctx. It reaches the server, unless
// the named mailboxes are all files. No name means all mailboxes.
func Connect(ctx context.Context, cfg *config.Config, only []string, patience triage.Patience) (*Site, error) {
	pool, err := source.NewPool(ctx, cfg, patience)
	if err != nil {
		return nil, err
	}
	site := &Site{pool: pool, codePage: cfg.Source.CodePage}
	if cfg.NeedsServer(only) {
		site.server, err = dial(ctx, cfg, pool.NewHost(), patience.ForFirstContact())
	}
	return site, err
}

// HasServer reports whether the run reads more than files.
func (site *Site) HasServer() bool { return site.server != nil }

// Open gives the store that a row of the mailbox list names. This is where its
// kind of source is chosen: stores of any hosts in one pool work side by side.
func (site *Site) Open(mailbox config.Mailbox) (*source.Store, error) {
	if mailbox.File == "" {
		return site.server.host.Store(site.server.backend(mailbox)), nil
	}
	file, err := pst.Open(mailbox.File, site.codePage)
	if err != nil {
		return nil, err
	}
	return site.pool.NewLocalHost().Store(file), nil
}
