//go:build unix

package main

import (
	"context"
	"math"
	"strconv"
	"sync"
	"time"

	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/trial"
)

const smallFolderRows = 500

// listingCounter counts the items that are fetched before and during one folder's listing.
type listingCounter struct {
	folder string
	wait   time.Duration

	mu             sync.Mutex
	began          time.Time
	before, during int
}

func (w *listingCounter) onCall(call swapsim.Call) swapsim.Failure {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case call.Operation != swapsim.GetObject:
	case call.Object == w.folder && w.began.IsZero():
		w.began = time.Now()
	case call.Type != swapsim.MessageObject:
	case w.began.IsZero():
		w.before++
	case time.Since(w.began) < w.wait:
		w.during++
	}
	return swapsim.Failure{}
}

func (b *bench) listing(ctx context.Context) (rows []row, err error) {
	for _, big := range []string{"Archive", "Inbox"} {
		r, err := b.slowListing(ctx, big)
		if err != nil {
			return rows, err
		}
		rows = append(rows, r)
	}
	return rows, nil
}

// slowListing has one big folder: the Inbox, or else the last in the tree.
func (b *bench) slowListing(ctx context.Context, big string) (row, error) {
	base, err := b.baseline(ctx)
	if err != nil {
		return row{}, err
	}
	bigRows, smallFolders := b.size(8000, 3000), b.size(40, 6)
	store := swapsim.NewMailbox(user(0).User, swapsim.English)
	for i := range smallFolders {
		id := store.AddFolder(swapsim.Top, "Project "+strconv.Itoa(i), "IPF.Note")
		store.Generate(id, company.UsualMails(user(0), b.seed+uint64(i)+1, smallFolderRows))
	}
	watch := &listingCounter{folder: swapsim.Inbox, wait: time.Duration(float64(swapsim.ZSIListingTime) * math.Pow(float64(bigRows)/8000, 2))}
	if big != "Inbox" {
		watch.folder = store.AddFolder(swapsim.Top, big, "IPF.Note")
	}
	store.Generate(watch.folder, company.UsualMails(user(0), b.seed, bigRows))

	plan := planFor(roundTrip, store)
	plan.Source.ListingTime = swapsim.ZSIListingTime
	r, err := b.migrate(ctx, migration("listing-"+big), plan, func(site *trial.Site) { site.Source.Intercept(watch.onCall) })
	if err != nil {
		return row{}, err
	}
	others := smallFolders * smallFolderRows
	usual := min(float64(others), base.rate()*watch.wait.Seconds())
	return row{
		sprintf("Listing as slow as ZSI's: %.0f s for an %s of %d, beside %d mails in small folders", watch.wait.Seconds(), big, bigRows, others),
		"it is listed first (before 1% of the others are fetched), and other work fills 80% of the wait",
		sprintf("%d mails fetched before it; %d during the wait, in which the usual rate gives %.0f; %.0f mails a second in all",
			watch.before, watch.during, usual, r.rate()),
		verdictOf(watch.before <= others/100 && float64(watch.during) >= 0.8*usual),
	}, nil
}
