package source

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapi"
)

// flaky is a store that fails until a time.
type flaky struct {
	Backend
	until time.Time
}

func (f *flaky) Parent(context.Context, string) (string, error) {
	if time.Now().Before(f.until) {
		return "", mapi.ErrUnavailable
	}
	return "folder", nil
}

func (f *flaky) Item(ctx context.Context, id string, _ mapi.Spool) (*mapi.Item, error) {
	_, err := f.Parent(ctx, id)
	return &mapi.Item{ID: id}, err
}

func TestAHostThatIsWellDoesNotHideAnothersOutage(t *testing.T) {
	cfg := &config.Config{State: t.TempDir()}
	cfg.Source.MaxConnections = 2
	synctest.Test(t, func(t *testing.T) {
		pool, err := NewPool(t.Context(), cfg, triage.DefaultPatience())
		if err != nil {
			t.Fatal(err)
		}
		fetch := func(store *Store) {
			fetched := make(chan error)
			if err := store.Fetch(t.Context(), "m", func(_ Item, err error) { fetched <- err }); err != nil {
				t.Fatal(err)
			}
			if err := <-fetched; err != nil {
				t.Error(err)
			}
		}
		backend := &flaky{}
		server, file := pool.NewHost().Store(backend), pool.NewHost().Store(&flaky{})
		fetch(server)
		backend.until = time.Now().Add(10 * time.Minute)
		fetch(file)
		fetch(server)
	})
}
