package source

import (
	"context"
	"sync"
	"time"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient"
)

// Store is one mailbox of the source.
type Store struct {
	source *Source
	store  *swapclient.Store
}

// Store gives a mailbox, read with its own password if it has one.
func (s *Source) Store(mailbox config.Mailbox) *Store {
	return &Store{s, s.client.Store(mailbox.Source, s.loginFor(mailbox))}
}

// Raw gives the store underneath, which neither waits nor retries.
func (s *Store) Raw() *swapclient.Store { return s.store }

// Folders gives the user's tree. It may ask list for the Inbox.
func (s *Store) Folders(ctx context.Context, list func(context.Context, string) (*mapi.Listing, error)) ([]mapi.Folder, error) {
	return persist(ctx, s.source, func() ([]mapi.Folder, error) { return s.store.Folders(ctx, list) })
}

// List gives a folder's rows. A negative expectedRows means unknown.
func (s *Store) List(ctx context.Context, folder string, expectedRows int) (*mapi.Listing, error) {
	return persist(ctx, s.source, func() (*mapi.Listing, error) {
		release, err := s.source.limiter.acquire(ctx, &s.source.limiter.listings)
		if err != nil {
			return nil, err
		}
		defer release()
		listing, err := s.store.List(ctx, folder, expectedRows)
		if err == nil && len(listing.Rows) == 0 && len(listing.Props) > 0 {
			s.source.worked(func(ctx context.Context) error { return s.touch(ctx, folder) })
		}
		// If that timed out, the folder may have grown.
		expectedRows = -1
		return listing, err
	})
}

// Parent gives the id of the folder that holds an object, or none if the source does not say.
func (s *Store) Parent(ctx context.Context, object string) (string, error) {
	return persist(ctx, s.source, func() (string, error) { return s.store.Parent(ctx, object) })
}

func (s *Store) touch(ctx context.Context, object string) error {
	_, err := s.store.Raw(ctx, object)
	return err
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
	if err := spend(ctx, s.source.pace.items, 1); err != nil {
		return err
	}
	select {
	case s.source.tasks <- func() { take(persist(ctx, s.source, func() (Item, error) { return s.fetch(ctx, object, only) })) }:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Store) fetch(ctx context.Context, object string, only []pid.ID) (Item, error) {
	source := s.source
	values := &spool{dir: source.spoolDir, pace: func(bytes int) error { return spend(ctx, source.pace.bytes, bytes) }}
	item, took, err := s.read(ctx, object, values, only...)
	if err != nil {
		values.close()
		return Item{}, err
	}
	source.worked(func(ctx context.Context) error { return s.touch(ctx, object) })

	// The size is known only now. One reservation an item cannot deadlock.
	inMemory := max(0, item.Size()-values.onDisk)
	objects := int64(2 + len(item.Recipients) + len(item.Attachments))
	weight := min(inMemory+min(values.onDisk, spooledWeight)+objects*objectWeight, budgetBytes)
	if err = values.pace(int(inMemory) - values.inMemory); err == nil {
		err = source.budget.Acquire(ctx, weight)
	}
	if err != nil {
		values.close()
		return Item{}, err
	}
	values.pace = func(int) error { return nil } // what the mapping unpacks costs the source nothing
	item.UseSpool(values)
	return Item{item, took, sync.OnceFunc(func() {
		values.close()
		source.budget.Release(weight)
	})}, nil
}

func (s *Store) read(ctx context.Context, object string, values *spool, only ...pid.ID) (item *mapi.Item, took time.Duration, err error) {
	release, err := s.source.limiter.acquire(ctx, &s.source.limiter.items)
	if err != nil {
		return nil, 0, err
	}
	defer release()
	defer triage.Contain(&err)
	start := time.Now()
	if len(only) > 0 {
		item, err = s.store.Properties(ctx, object, values, only)
	} else {
		item, err = s.store.Item(ctx, object, values)
	}
	return item, time.Since(start), err
}
