//go:build unix

package main

import (
	"context"
	"errors"
	"regexp"
	"strconv"
	"sync"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/trial"
)

func (b *bench) rss(ctx context.Context) ([]row, error) {
	hugeMiB := b.size(1024, 128)
	huge, err := b.migrate(ctx, migration("rss-one"), planFor(0, company.AttachmentStore(user(0), b.seed, 1, int64(hugeMiB)*mib)))
	if err != nil {
		return nil, err
	}
	files, fileMiB := b.size(96, 64), b.size(50, 5)
	many, err := b.manyAttachments(ctx, files, int64(fileMiB)*mib)
	if err != nil {
		return nil, err
	}
	return []row{{
		sprintf("Peak RSS with one attachment of %d MiB", hugeMiB), "64 MiB",
		sprintf("%d MiB", huge.PeakRSS/mib), verdictOf(huge.PeakRSS <= 64*mib),
	}, {
		sprintf("Peak RSS with %d workers on %d attachments of %d MiB", many.connections, files, fileMiB), "128 MiB",
		sprintf("%d MiB, with up to %d calls at once from the first attachment on", many.PeakRSS/mib, many.source.Peak), verdictOf(many.PeakRSS <= 128*mib),
	}}, nil
}

// manyAttachments begins with small mail, on which the connections grow to their most.
func (b *bench) manyAttachments(ctx context.Context, files int, size int64) (result, error) {
	store := swapsim.NewMailbox(user(0).User, swapsim.English)
	store.Generate(swapsim.Inbox, company.Generated(user(0), b.seed, 1000, (*company.Builder).Mail))
	store.Generate(swapsim.Inbox, company.Generated(user(0), b.seed+1, files, func(b *company.Builder) *bag.Bag { return b.MailWithAttachment(size) }))
	return b.migrate(ctx, migration("rss-many"), planFor(roundTrip, store), func(site *trial.Site) {
		resetOnce := sync.OnceFunc(site.Source.ResetStats)
		site.Source.Intercept(func(call swapsim.Call) swapsim.Failure {
			if call.Operation == swapsim.GetLargeProperty {
				resetOnce()
			}
			return swapsim.Failure{}
		})
	})
}

func (b *bench) scale(ctx context.Context) ([]row, error) {
	items, mailboxes := b.size(1_000_000, 20_000), b.size(200, 40)
	small, err := b.migrate(ctx, withGCTrace("scale-small"), planFor(0, b.largeCompany(items/10, mailboxes/10)...))
	if err != nil {
		return nil, err
	}
	large, err := b.migrate(ctx, withGCTrace("scale-large"), planFor(0, b.largeCompany(items, mailboxes)...))
	if err != nil {
		return nil, err
	}
	peak, live, err := peakHeap(large.Stderr)
	if err != nil {
		return nil, err
	}
	growth := large.microsecondsAnItem() / small.microsecondsAnItem()
	return []row{{
		sprintf(`\* %d small mails in %d mailboxes, one folder holding %d`, large.items, mailboxes, items/10), "heap under 192 MiB",
		sprintf("%d MiB, at most %d of them live; peak RSS %d MiB", peak, live, large.PeakRSS/mib), verdictOf(peak < 192),
	}, {
		`\* Time an item there`, sprintf("within 20%% of that at %d", small.items),
		sprintf("%.2f times: %.0f µs against %.0f", growth, large.microsecondsAnItem(), small.microsecondsAnItem()), verdictOf(growth <= 1.2),
	}}, nil
}

// largeCompany has a tenth of the items in the first Inbox, and shares the others out evenly.
func (b *bench) largeCompany(items, mailboxes int) (stores []*swapsim.Store) {
	for i := range mailboxes {
		count := items / 10
		if i > 0 {
			count = (items - count + i - 1) / (mailboxes - 1)
		}
		store := swapsim.NewMailbox(user(i).User, swapsim.English)
		store.Generate(swapsim.Inbox, company.Generated(user(i), b.seed, count, (*company.Builder).Mail))
		stores = append(stores, store)
	}
	return stores
}

func withGCTrace(label string) invocation {
	in := migration(label)
	in.env = []string{"GODEBUG=gctrace=1"}
	return in
}

// gcLine has the heap at a collection's start and end, and the live heap. Its "MB" are MiB.
var gcLine = regexp.MustCompile(`\d+->(\d+)->(\d+) MB`)

func peakHeap(trace []byte) (peakMiB, liveMiB int, err error) {
	collections := gcLine.FindAllSubmatch(trace, -1)
	if len(collections) == 0 {
		return 0, 0, errors.New("gctrace shows no collection")
	}
	for _, sizes := range collections {
		atEnd, _ := strconv.Atoi(string(sizes[1]))
		live, _ := strconv.Atoi(string(sizes[2]))
		peakMiB, liveMiB = max(peakMiB, atEnd), max(liveMiB, live)
	}
	return peakMiB, liveMiB, nil
}
