// Package open connects to the sources of a run. It is the one part of the engine
// that knows their kinds: server.go dials the SWAP server, learn.go takes the
// sample that shows its dialect, and dialectfile.go keeps that for later runs.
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
	*server
	pool     *source.Pool
	codePage int
}

// Connect reaches the sources, and starts the workers, which end with ctx.
func Connect(ctx context.Context, cfg *config.Config, patience triage.Patience) (*Site, error) {
	pool, err := source.NewPool(ctx, cfg, patience)
	if err != nil {
		return nil, err
	}
	swap, err := dial(ctx, cfg, pool.NewHost(), patience.Brief())
	if err != nil {
		return nil, err
	}
	return &Site{swap, pool, cfg.Source.CodePage}, nil
}

// Open gives the store that a row of the mailbox list names. This is where its
// kind of source is chosen: stores of any hosts in one pool work side by side.
func (s *Site) Open(mailbox config.Mailbox) (*source.Store, error) {
	if mailbox.File == "" {
		return s.host.Store(s.backend(mailbox)), nil
	}
	file, err := pst.Open(mailbox.File, s.codePage)
	if err != nil {
		return nil, err
	}
	return s.pool.NewHost().Store(file), nil
}
