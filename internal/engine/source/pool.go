package source

import (
	"context"
	"path/filepath"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/triage"
)

// Pool is what all the stores of one run share.
type Pool struct {
	patience triage.Patience
	spoolDir string
	workers  int
	tasks    chan func()
	budget   *semaphore.Weighted
	// These are nil where the administrator has set no limit.
	itemRate, byteRate *rate.Limiter
}

// NewPool starts the workers, which end with ctx.
func NewPool(ctx context.Context, cfg *config.Config, patience triage.Patience) (*Pool, error) {
	p := &Pool{
		patience: patience,
		spoolDir: filepath.Join(cfg.State, "spool"),
		workers:  cfg.Source.MaxConnections,
		tasks:    make(chan func()),
		budget:   semaphore.NewWeighted(budgetBytes),
		itemRate: newRate(cfg.Limits.ItemsPerSecond),
		byteRate: newRate(float64(cfg.Limits.BytesPerSecond)),
	}
	if err := prepareSpoolDir(p.spoolDir); err != nil {
		return nil, err
	}
	for range p.workers {
		go p.work(ctx)
	}
	return p, nil
}

// work outlives its tasks, since growing a new goroutine's stack for each item is costly.
func (p *Pool) work(ctx context.Context) {
	for {
		select {
		case task := <-p.tasks:
			task()
		case <-ctx.Done():
			return
		}
	}
}
