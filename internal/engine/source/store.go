package source

import (
	"context"
	"io"
	"sync"
	"time"

	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
)

// Store is a Backend that waits for its turn, and retries.
type Store struct {
	host    *Host
	backend Backend
}

// Store wraps one of the host's stores.
func (h *Host) Store(backend Backend) *Store { return &Store{h, backend} }

// Backend gives the store underneath, which neither waits nor retries.
func (s *Store) Backend() Backend { return s.backend }

// Close releases what the backend holds, if anything.
func (s *Store) Close() {
	if closer, ok := s.backend.(io.Closer); ok {
		_ = closer.Close() // it was only read
	}
}

// Folders gives the user's tree. It may ask list for the Inbox.
func (s *Store) Folders(ctx context.Context, list mapi.Lister) ([]mapi.Folder, error) {
	return s.host.retry(ctx, func() ([]mapi.Folder, error) { return s.backend.Folders(ctx, list) })
}

// List gives a folder's rows. expectedRows may be mapi.UnknownRows.
func (s *Store) List(ctx context.Context, folder string, expectedRows int) (*mapi.Listing, error) {
	return s.host.retry(ctx, func() (*mapi.Listing, error) {
		release, err := s.host.limiter.acquire(ctx, &s.host.limiter.listings)
		if err != nil {
			return nil, err
		}
		defer release()
		listing, err := s.backend.List(ctx, folder, expectedRows)
		if err == nil && len(listing.Rows) == 0 && len(listing.Props) > 0 {
			s.useAsHealthCheck(folder)
		}
		// If that timed out, the folder may have grown.
		expectedRows = mapi.UnknownRows
		return listing, err
	})
}

// Parent gives the id of the folder that holds an object, or none if the source does not say.
func (s *Store) Parent(ctx context.Context, object string) (string, error) {
	return s.host.retry(ctx, func() (string, error) { return s.backend.Parent(ctx, object) })
}

func (s *Store) useAsHealthCheck(object string) {
	s.host.SetHealthCheck(func(ctx context.Context) error {
		_, err := s.backend.Parent(ctx, object)
		return err
	})
}

const (
	// budgetBytes bounds what has been fetched and not yet delivered.
	budgetBytes = 40 << 20
	// An item on disk counts for this much at most, which bounds their number.
	spooledWeight = 2 << 20
	// objectWeight is about what an object's table of properties takes.
	objectWeight = 4 << 10
)

// Item is a fetched item.
type Item struct {
	*mapi.Item
	// Took is how long the source needed for it.
	Took time.Duration
	// Release gives back the spool and the budget. It may be called again.
	Release func()
}

// Fetch waits for a free worker, which then reads the object and calls take.
// The worker is busy until take returns. Fetch fails only if ctx has ended,
// and take is not called then. Where only names properties, the item may lack all else.
func (s *Store) Fetch(ctx context.Context, object string, take func(Item, error), only ...pid.ID) error {
	if err := spend(ctx, s.host.itemRate, 1); err != nil {
		return err
	}
	task := func() { take(s.host.retry(ctx, func() (Item, error) { return s.fetch(ctx, object, only) })) }
	select {
	case s.host.tasks <- task:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// TryItem reads an item once, and keeps nothing of it.
func (s *Store) TryItem(ctx context.Context, object string) error {
	values := &spool{dir: s.host.spoolDir, pace: unpaced}
	defer values.close()
	_, _, err := s.read(ctx, object, values, nil)
	return err
}

func (s *Store) fetch(ctx context.Context, object string, only []pid.ID) (_ Item, err error) {
	values := &spool{dir: s.host.spoolDir, pace: func(bytes int) error { return spend(ctx, s.host.byteRate, bytes) }}
	defer func() {
		if err != nil {
			values.close()
		}
	}()
	item, took, err := s.read(ctx, object, values, only)
	if err != nil {
		return Item{}, err
	}
	s.useAsHealthCheck(object)

	// The size is known only now. One reservation an item cannot deadlock.
	inMemory := max(0, item.Size()-values.onDisk)
	objects := int64(2 + len(item.Recipients) + len(item.Attachments))
	weight := min(inMemory+min(values.onDisk, spooledWeight)+objects*objectWeight, budgetBytes)
	if err := values.pace(int(inMemory) - values.inMemory); err != nil {
		return Item{}, err
	}
	if err := s.host.budget.Acquire(ctx, weight); err != nil {
		return Item{}, err
	}
	values.pace = unpaced // what the mapping unpacks costs the source nothing
	item.UseSpool(values)
	return Item{item, took, sync.OnceFunc(func() {
		values.close()
		s.host.budget.Release(weight)
	})}, nil
}

func (s *Store) read(ctx context.Context, object string, values *spool, only []pid.ID) (item *mapi.Item, took time.Duration, err error) {
	release, err := s.host.limiter.acquire(ctx, &s.host.limiter.items)
	if err != nil {
		return nil, 0, err
	}
	defer release()
	defer triage.Contain(&err)
	start := time.Now()
	if len(only) > 0 {
		item, err = s.backend.Properties(ctx, object, values, only)
	} else {
		item, err = s.backend.Item(ctx, object, values)
	}
	return item, time.Since(start), err
}
