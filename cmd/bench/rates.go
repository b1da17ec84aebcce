//go:build unix

package main

import (
	"context"
	"time"

	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/trial"
)

// The network's delay, what one message costs a real Zimbra, and its requests a second.
const (
	roundTrip    = 20 * time.Millisecond
	messageCost  = 12 * time.Millisecond
	lockedCost   = 7 * time.Millisecond
	throttleRate = 30
)

func (b *bench) basePlan() trial.Plan {
	return planFor(roundTrip, b.usualStores(1, b.size(20_000, 3000))...)
}

// baseline is the one run that several cases compare themselves with.
func (b *bench) baseline(ctx context.Context) (result, error) {
	if b.base == nil {
		r, err := b.migrate(ctx, migration("delay"), b.basePlan())
		if err != nil {
			return r, err
		}
		b.base = &r
	}
	return *b.base, nil
}

// runWithBaseline makes a run that is to be compared with the baseline.
func (b *bench) runWithBaseline(ctx context.Context, label string, plan trial.Plan) (base, other result, err error) {
	base, err = b.baseline(ctx)
	if err == nil {
		other, err = b.migrate(ctx, migration(label), plan)
	}
	return base, other, err
}

func (b *bench) delay(ctx context.Context) ([]row, error) {
	r, err := b.baseline(ctx)
	if err != nil {
		return nil, err
	}
	bound := r.bound(r.connections)
	return []row{{
		sprintf(`\* One mailbox of %d mails, 20 ms to each server, default settings`, r.items), "80% of the bound",
		sprintf("%.0f%%: %.0f mails a second of %.0f, which is %d connections / (%.1f ms x %.2f calls); %.1f ms to Zimbra",
			100*r.rate()/bound, r.rate(), bound, r.connections, milliseconds(r.idle.source), r.callsAnItem(), milliseconds(r.idle.zimbra)),
		verdictOf(r.rate() >= 0.8*bound),
	}}, nil
}

func (b *bench) serial(ctx context.Context) ([]row, error) {
	plan := planFor(roundTrip, b.usualStores(1, b.size(200, 50))...)
	plan.MaxConnections = 1
	base, r, err := b.runWithBaseline(ctx, "serial", plan)
	if err != nil {
		return nil, err
	}
	return []row{{
		sprintf(`\* The same, beside one call at a time on %d mails`, r.items), "20 times as fast",
		sprintf("%.0f times: %.0f mails a second against %.1f", base.rate()/r.rate(), base.rate(), r.rate()),
		verdictOf(base.rate() >= 20*r.rate()),
	}}, nil
}

func (b *bench) throttle(ctx context.Context) ([]row, error) {
	plan := b.basePlan()
	plan.Zimbra.RequestsPerSecond = throttleRate
	base, r, err := b.runWithBaseline(ctx, "throttle", plan)
	if err != nil {
		return nil, err
	}
	return []row{{
		"Zimbra's throttle of 30 requests a second, 20 ms to each server", "90% of the unthrottled rate",
		sprintf("%.0f%%: %.0f mails a second against %.0f", 100*r.rate()/base.rate(), r.rate(), base.rate()),
		verdictOf(r.rate() >= 0.9*base.rate()),
	}}, nil
}

// runWithZimbraCosts migrates one mailbox, then four, into a Zimbra that takes its real time.
func (b *bench) runWithZimbraCosts(ctx context.Context, label string, mailsEach int, listingTime time.Duration) (one, four result, err error) {
	run := func(mailboxes int) (result, error) {
		plan := planFor(roundTrip, b.usualStores(mailboxes, mailsEach)...)
		plan.Zimbra.MessageCost = messageCost
		plan.Zimbra.LockedCost = lockedCost
		plan.Source.ListingTime = listingTime
		return b.migrate(ctx, migration(sprintf("%s-%d", label, mailboxes)), plan)
	}
	one, err = run(1)
	if err == nil {
		four, err = run(4)
	}
	return one, four, err
}

func (b *bench) lock(ctx context.Context) ([]row, error) {
	one, four, err := b.runWithZimbraCosts(ctx, "lock", b.size(4000, 600), 0)
	if err != nil {
		return nil, err
	}
	bound := 1 / lockedCost.Seconds()
	return []row{{
		sprintf("Zimbra as the limit: 12 ms a message, 7 under the lock; one mailbox of %d, 20 ms to each server", one.items), "90% of the lock's bound",
		sprintf("%.0f%%: %.0f mails a second of %.0f", 100*one.rate()/bound, one.rate(), bound),
		verdictOf(one.rate() >= 0.9*bound),
	}, {
		"The same on four mailboxes", "3.6 times the rate on one",
		sprintf("%.2f times: %.0f mails a second", four.rate()/one.rate(), four.rate()),
		verdictOf(four.rate() >= 3.6*one.rate()),
	}}, nil
}

func (b *bench) expect(ctx context.Context) ([]row, error) {
	one, four, err := b.runWithZimbraCosts(ctx, "expect", b.size(3000, 500), swapsim.ZSIListingTime)
	if err != nil {
		return nil, err
	}
	return []row{{
		what:     sprintf("The rate to expect: Zimbra's time a message, ZSI's listing, 20 ms to each server, Inboxes of %d", one.items),
		measured: sprintf("%.0f mails a second on one mailbox, %.0f on four", one.rate(), four.rate()),
	}}, nil
}

func (b *bench) overload(ctx context.Context) ([]row, error) {
	const capacity = 8
	plan := planFor(roundTrip, b.usualStores(1, b.size(2500, 500))...)
	plan.Source.Capacity = capacity
	r, err := b.migrate(ctx, migration("overload"), plan)
	if err != nil {
		return nil, err
	}
	best, slowdown := r.bound(capacity), float64(r.source.MeanLatency)/float64(r.idle.source)
	return []row{{
		"A source that slows down beyond 8 concurrent calls", "90% of its best rate",
		sprintf("%.0f%%: %.0f mails a second of %.0f", 100*r.rate()/best, r.rate(), best),
		verdictOf(r.rate() >= 0.9*best),
	}, {
		"Its mean latency meanwhile", "under twice that at rest",
		sprintf("%.2f times: %.1f ms against %.1f", slowdown, milliseconds(r.source.MeanLatency), milliseconds(r.idle.source)),
		verdictOf(slowdown < 2),
	}}, nil
}
