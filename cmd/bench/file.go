//go:build unix

package main

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/pstsim"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/trial"
)

// fileSite is a site whose one store has been written to a file, which the list names in its place.
func (b *bench) fileSite(store *swapsim.Store) (site *trial.Site, path string, err error) {
	plan := planFor(0, store)
	if site, err = trial.Open(b.dir, plan); err != nil {
		return nil, "", err
	}
	path = filepath.Join(site.Dir, "store.pst")
	_, err = pstsim.FromStore(store).Write(path)
	list := "source,target\nstore.pst," + store.Name + "@example.org\n"
	if err = cmp.Or(err, os.WriteFile(filepath.Join(site.Dir, "users.csv"), []byte(list), 0o600)); err != nil {
		site.Close()
	}
	return site, path, err
}

func (b *bench) largeFile(ctx context.Context) ([]row, error) {
	const otherMiB = 16
	hugeMiB := b.size(1024, 64)
	store := company.AttachmentStore(user(0), b.seed, 1, int64(hugeMiB)*mib)
	store.Generate(swapsim.Inbox, company.UsualMails(user(0), b.seed, 1000))
	store.Generate(swapsim.Inbox, company.Generated(user(0), b.seed+1, 4*hugeMiB/otherMiB, func(b *company.Builder) *bag.Bag { return b.MailWithAttachment(otherMiB * mib) }))
	site, path, err := b.fileSite(store)
	if err != nil {
		return nil, err
	}
	defer site.Close()
	file, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	run, err := b.deliver(ctx, site, migration("large-file"))
	return []row{{
		sprintf("Peak RSS for a .pst of %d MiB with an attachment of %d MiB", file.Size()/mib, hugeMiB), "96 MiB",
		sprintf("%d MiB", run.PeakRSS/mib), verdictOf(run.PeakRSS <= 96*mib),
	}}, err
}

// fileCommands times the commands that read a whole file, against readpst where that is installed.
func (b *bench) fileCommands(ctx context.Context) (rows []row, _ error) {
	site, path, err := b.fileSite(company.UsualStore(user(0), b.seed, b.size(20_000, 1000)))
	if err != nil {
		return nil, err
	}
	defer site.Close()
	var peer trial.Usage
	if _, err := exec.LookPath("readpst"); err == nil {
		if peer, err = b.program.Measure(ctx, exec.CommandContext(ctx, "readpst", "-q", "-e", "-j", "0", "-o", site.Dir, path)); err != nil {
			return nil, err
		}
	}
	for _, c := range timedCommands[:3] {
		run, err := b.invoke(ctx, site, invocation{label: "file-" + c.name, args: c.args(site)})
		if err != nil {
			return rows, err
		}
		if err := c.check(site, run); err != nil {
			return rows, err
		}
		measured := sprintf("%.0f a second", run.rate())
		if peer.Wall > 0 {
			measured += sprintf(", %.1f times the rate of `readpst -e -j 0`", peer.Wall.Seconds()/run.Wall.Seconds())
		}
		rows = append(rows, row{what: sprintf(`\* %s of a .pst with %d usual mails`, c.name, run.items), measured: measured})
	}
	return rows, nil
}
