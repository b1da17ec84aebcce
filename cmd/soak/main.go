//go:build unix

// Command soak kills the real program with SIGKILL again and again while it
// migrates between the simulators, and then while later passes move and mark
// items. Some mailboxes are files, and some share an account. It lets it finish,
// and counts in the simulated Zimbra what is lost, doubled or misplaced.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/trial"
)

type options struct {
	kills, moveKills, items, mailboxes int
	seed                               uint64
}

// settleTime is short, so that many batches are given up on and some of those still commit.
const settleTime = 300 * time.Millisecond

func main() {
	var o options
	flag.IntVar(&o.kills, "kills", 1000, "kill the program this many times")
	flag.IntVar(&o.moveKills, "move-kills", 200, "then kill this many later passes as they move or mark items")
	flag.IntVar(&o.items, "items", 100_000, "migrate this many items")
	flag.IntVar(&o.mailboxes, "mailboxes", 50, "spread the items over this many mailboxes")
	flag.Uint64Var(&o.seed, "seed", 1, "seed of the data and of the kills")
	flag.Parse()
	if flag.NArg() > 0 || o.kills < 0 || o.moveKills < 0 || o.mailboxes < 1 || o.items < o.mailboxes {
		fmt.Fprintln(os.Stderr, "soak takes only flags, and needs a mailbox, and an item for each mailbox")
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o, os.Stdout, os.Stderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options, out, log io.Writer) error {
	dir, err := os.MkdirTemp("", "e4l2zimbra-soak-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	program, err := trial.Build(ctx, dir)
	if err != nil {
		return err
	}
	site, err := openSite(dir, o)
	if err != nil {
		return err
	}
	defer site.Close()

	start := time.Now()
	s := newSoak(o, program, site, log)
	if err := s.killRepeatedly(ctx); err != nil {
		return err
	}
	if err := s.finish(ctx); err != nil {
		return err
	}
	if err := s.killLaterPasses(ctx); err != nil {
		return err
	}
	misplaced, err := s.finishLaterPasses(ctx)
	if err != nil {
		return err
	}
	counted := countItems(site)
	counted.misplaced = misplaced
	fmt.Fprintf(out, "Seed %d, %d items in %d mailboxes, %s.\n", o.seed, o.items, o.mailboxes, time.Since(start).Round(time.Second))
	s.stats.write(out)
	counted.write(out)
	return errors.Join(s.stats.check(o), counted.check())
}

// mixedRows takes the stores in pairs: a mailbox with an archive file, a file
// with a leaver, and two mailboxes with an account each.
func mixedRows(stores []*swapsim.Store) map[*swapsim.Store]trial.Row {
	rows := map[*swapsim.Store]trial.Row{}
	for i, store := range stores {
		switch i % 6 {
		case 1:
			rows[store] = trial.Row{InFile: true, Owner: stores[i-1], Into: "Archive"}
		case 2:
			rows[store] = trial.Row{InFile: true}
		case 3:
			rows[store] = trial.Row{Owner: stores[i-1], Into: "Former staff/" + store.Name}
		}
	}
	return rows
}

func openSite(dir string, o options) (*trial.Site, error) {
	stores := labelledStores(o)
	return trial.Open(dir, trial.Plan{
		Source:     swapsim.Options{Stores: stores},
		Rows:       mixedRows(stores),
		Zimbra:     zimbrasim.Options{DigestOnly: true},
		SettleTime: settleTime,
	})
}
