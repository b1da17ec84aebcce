//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/trial"
)

func (b *bench) cpu(ctx context.Context) ([]row, error) {
	mail, err := b.migrate(ctx, migration("cpu-mail"), planFor(0, b.usualStores(1, b.size(20_000, 3000))...))
	if err != nil {
		return nil, err
	}
	const fileMiB = 25
	files, err := b.migrate(ctx, migration("cpu-attachments"), planFor(0, company.AttachmentStore(user(0), b.seed, b.size(40, 8), fileMiB*mib)))
	if err != nil {
		return nil, err
	}
	mails, mibs := float64(mail.items)/mail.CPU.Seconds(), float64(files.items*fileMiB)/files.CPU.Seconds()
	return []row{{
		sprintf(`\* Client CPU, no delay, %d usual mails`, mail.items), "1,500 a CPU second",
		sprintf("%.0f a CPU second", mails), verdictOf(mails >= 1500),
	}, {
		sprintf(`\* Client CPU, no delay, %d attachments of %d MiB`, files.items, fileMiB), "150 MiB a CPU second",
		sprintf("%.0f MiB a CPU second", mibs), verdictOf(mibs >= 150),
	}}, nil
}

func (b *bench) later(ctx context.Context) ([]row, error) {
	rows, err := b.laterPasses(ctx, b.size(40_000, 5000), swapsim.Form{},
		laterPass{"later-resume", "Resume after a kill, with one mail left", 0},
		laterPass{"later-unchanged", "A later pass with nothing changed", 0})
	if err != nil {
		return rows, err
	}
	bare, err := b.laterPasses(ctx, b.size(20_000, 3000), swapsim.Form{BareRows: true},
		laterPass{"later-bare-resume", "Resume, where listings show no modification time", 0},
		laterPass{"later-bare", "A later pass with nothing changed, on such listings", 1})
	return append(rows, bare...), err
}

type laterPass struct {
	label, what string
	callsAMail  int
}

// laterPasses runs the passes after a first one that is killed with one mail left.
func (b *bench) laterPasses(ctx context.Context, size int, form swapsim.Form, passes ...laterPass) (rows []row, err error) {
	plan := planFor(0, b.usualStores(1, size)...)
	plan.Source.Form = form
	site, err := trial.Open(b.dir, plan)
	if err != nil {
		return nil, err
	}
	defer site.Close()
	mails := site.Stores[0].ItemIDs(swapsim.Inbox)
	unfinished := mails[len(mails)-1]
	if err := b.killBefore(ctx, site, unfinished); err != nil {
		return nil, err
	}
	for _, pass := range passes {
		var calls atomic.Int64
		site.Source.Intercept(func(call swapsim.Call) swapsim.Failure {
			if call.Item != "" && call.Item != unfinished {
				calls.Add(1)
			}
			return swapsim.Failure{}
		})
		before := zimbraRequests(site)
		r, err := b.deliver(ctx, site, migration(pass.label))
		if err != nil {
			return rows, err
		}
		target, isFast := "20,000 mails a second; no call per finished mail", r.rate() >= 20_000
		if pass.callsAMail > 0 {
			target, isFast = "one call per finished mail", true
		}
		requests := zimbraRequests(site) - before
		rows = append(rows, row{
			sprintf(`\* %s, of %d`, pass.what, r.items), target,
			sprintf("%.0f a second; %d calls to the source, %d of them for finished mail; %d requests to Zimbra", r.rate(), r.source.Total(), calls.Load(), requests),
			verdictOf(isFast && int(calls.Load()) == pass.callsAMail*r.items && requests < r.items/100),
		})
		unfinished = ""
	}
	return rows, nil
}

// killBefore has the source withhold one mail, and kills the migration once Zimbra has all the others.
func (b *bench) killBefore(ctx context.Context, site *trial.Site, withheld string) error {
	site.Source.Intercept(func(call swapsim.Call) swapsim.Failure {
		if call.Item == withheld {
			return swapsim.Failure{Silence: runLimit}
		}
		return swapsim.Failure{}
	})
	running, kill := context.WithCancel(ctx)
	defer kill()
	ended := make(chan error, 1)
	go func() {
		_, err := b.program.Measure(running, b.program.Command(running, site, "migrate"))
		ended <- err
	}()
	const poll = 500 * time.Millisecond // also time enough to record the last answer
	deadline := time.After(runLimit)
	for others, arrived := itemsOf(site)-1, false; !arrived; {
		arrived = site.Zimbra.Requests()["AddMsgRequest"] >= others
		select {
		case err := <-ended:
			return errors.Join(errors.New("the migration ended before it was killed"), err)
		case <-deadline:
			return fmt.Errorf("the other mails have not arrived after %s", runLimit)
		case <-time.After(poll):
		}
	}
	kill()
	if err := <-ended; err == nil {
		return errors.New("the migration finished without the withheld mail")
	}
	return nil
}

// zimbraRequests counts each member of a batch too.
func zimbraRequests(site *trial.Site) (total int) {
	for _, count := range site.Zimbra.Requests() {
		total += count
	}
	return total
}
