//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/trial"
)

// runLimit ends a run that hangs.
const runLimit = 30 * time.Minute

type bench struct {
	quick    bool
	seed     uint64
	profiles string
	binary   string // measured in place of this checkout's program

	dir     string
	program trial.Program
	base    *result
}

// size picks the full or the quick size of an input.
func (b *bench) size(full, quick int) int {
	if b.quick {
		return quick
	}
	return full
}

// usualStores gives mailboxes whose Inbox each holds so many of the usual mail.
func (b *bench) usualStores(mailboxes, mailsEach int) (stores []*swapsim.Store) {
	for i := range mailboxes {
		stores = append(stores, company.UsualStore(user(i), b.seed, mailsEach))
	}
	return stores
}

func user(i int) company.Person { return company.User(fmt.Sprintf("user%03d", i)) }

// planFor has both servers answer after a delay, with no cost of their own.
func planFor(delay time.Duration, stores ...*swapsim.Store) trial.Plan {
	return trial.Plan{
		Source: swapsim.Options{Stores: stores, Latency: delay},
		Zimbra: zimbrasim.Options{Latency: delay, DigestOnly: true, UploadLimit: 2 << 30},
	}
}

// result is one run of the program.
type result struct {
	trial.Usage
	items  int
	source swapsim.Stats
	// What migrate has probed before the run.
	idle        roundTrips
	connections int
}

func (r result) rate() float64 { return float64(r.items) / r.Wall.Seconds() }

func (r result) microsecondsAnItem() float64 { return 1e6 / r.rate() }

func (r result) callsAnItem() float64 { return float64(r.source.Total()) / float64(r.items) }

// bound is the most items a second that so many connections to the source can fetch.
func (r result) bound(connections int) float64 {
	return float64(connections) / (r.idle.source.Seconds() * r.callsAnItem())
}

func itemsOf(site *trial.Site) (count int) {
	for _, store := range site.Stores {
		count += store.Len()
	}
	return count
}

// invocation is one run to be made. Its label names it in the log and in profiles.
type invocation struct {
	label string
	args  []string
	env   []string
}

func migration(label string) invocation { return invocation{label: label, args: []string{"migrate"}} }

func (b *bench) invoke(ctx context.Context, site *trial.Site, in invocation) (result, error) {
	ctx, cancel := context.WithTimeout(ctx, runLimit)
	defer cancel()
	command := b.program.Command(ctx, site, append(in.args, "--json")...)
	command.Env = append(command.Env, in.env...)
	if b.profiles != "" {
		command.Env = append(command.Env, "PROFILE="+filepath.Join(b.profiles, in.label))
	}
	site.Source.ResetStats()
	before := ownCPU()
	usage, err := b.program.Measure(ctx, command)
	if err != nil {
		return result{}, err
	}
	simulators := ownCPU() - before
	r := result{Usage: usage, items: itemsOf(site), source: site.Source.Stats()}
	fmt.Fprintln(os.Stderr, sprintf("%s: %d items in %.2f s; CPU %.2f s, the simulators' %.2f s; peak RSS %d MiB; up to %d calls to the source at once",
		in.label, r.items, r.Wall.Seconds(), r.CPU.Seconds(), simulators.Seconds(), r.PeakRSS/mib, r.source.Peak))
	return r, nil
}

// deliver runs a migration after which Zimbra has to hold every item.
func (b *bench) deliver(ctx context.Context, site *trial.Site, in invocation) (result, error) {
	r, err := b.invoke(ctx, site, in)
	if err != nil {
		return r, err
	}
	return r, checkItemCount(site)
}

// migrate sets up a site for one migration. prepare may hook into the simulators.
func (b *bench) migrate(ctx context.Context, in invocation, plan trial.Plan, prepare ...func(*trial.Site)) (result, error) {
	debug.FreeOSMemory() // the last site's
	site, err := trial.Open(b.dir, plan)
	if err != nil {
		return result{}, err
	}
	defer site.Close()
	idle, connections, err := probe(ctx, site)
	if err != nil {
		return result{}, err
	}
	for _, hook := range prepare {
		hook(site)
	}
	r, err := b.deliver(ctx, site, in)
	r.idle, r.connections = idle, connections
	return r, err
}

// checkItemCount counts in Zimbra itself. A series that is stored in parts counts once.
func checkItemCount(site *trial.Site) error {
	for _, store := range site.Stores {
		held := site.Mailbox(store).Snapshot()
		count := len(held.Messages) + len(held.Contacts)
		for _, entry := range held.CalendarItems {
			isFurtherPart := strings.Contains(entry.UID, "-from-")
			if !isFurtherPart {
				count++
			}
		}
		if count != store.Len() {
			return fmt.Errorf("%s has %d items, and Zimbra holds %d", store.Name, store.Len(), count)
		}
	}
	return nil
}
