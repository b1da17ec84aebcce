//go:build unix

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/testutil/trial"
)

// command is timed on one site, after those before it. check sees that it has done its work.
type command struct {
	name  string
	args  func(*trial.Site) []string
	check func(*trial.Site, result) error
}

func fixed(args ...string) func(*trial.Site) []string {
	return func(*trial.Site) []string { return args }
}

// byExitStatus is for commands whose status 0 is their whole result.
func byExitStatus(*trial.Site, result) error { return nil }

const (
	migrateName = "migrate"
	reportName  = "writing the report"
)

var timedCommands = []command{
	{"dry-run", fixed("migrate", "--dry-run"), checkDryRun},
	{"export", func(site *trial.Site) []string { return []string{"export", exportDir(site)} }, checkExport},
	{migrateName, fixed("migrate"), func(site *trial.Site, _ result) error { return checkItemCount(site) }},
	{"status", fixed("status"), byExitStatus},
	{"verify", fixed("verify"), byExitStatus},
	{"verify-deep", fixed("verify", "--deep"), byExitStatus},
	{"undo", fixed("undo", "--all", "--yes"), checkUndo},
}

func (b *bench) commands(ctx context.Context) (rows []row, err error) {
	counts := [2]int{b.size(2000, 300), b.size(20_000, 3000)}
	small, smallErr := b.timeCommands(ctx, sizeNames[0], counts[0])
	large, largeErr := b.timeCommands(ctx, sizeNames[1], counts[1])
	for _, name := range []string{migrateName, "dry-run", "export", "verify", "verify-deep", "undo", "status", reportName} {
		if small[name] == 0 || large[name] == 0 {
			continue
		}
		r := row{
			what:     sprintf(`\* %s on %d and %d items of all kinds, no delay`, name, counts[0], counts[1]),
			measured: sprintf("%.1f and %.1f µs an item", small[name], large[name]),
		}
		if name != migrateName {
			r.target, r.verdict = "no slower than migrate", verdictOf(small[name] <= small[migrateName] && large[name] <= large[migrateName])
			r.measured += sprintf(": %.2f and %.2f times migrate's", small[name]/small[migrateName], large[name]/large[migrateName])
		}
		rows = append(rows, r)
	}
	return rows, cmp.Or(smallErr, largeErr)
}

// readBack has every cost of a real Zimbra on, since the throttle limits only reading.
func (b *bench) readBack(ctx context.Context) ([]row, error) {
	plan := planFor(roundTrip, b.usualStores(1, b.size(3000, 500))...)
	plan.Zimbra.MessageCost, plan.Zimbra.LockedCost = messageCost, lockedCost
	plan.Zimbra.RequestsPerSecond, plan.Zimbra.DigestOnly = throttleRate, false
	site, err := trial.Open(b.dir, plan)
	if err != nil {
		return nil, err
	}
	defer site.Close()
	written, err := b.deliver(ctx, site, migration("readback-migrate"))
	if err != nil {
		return nil, err
	}
	read, err := b.invoke(ctx, site, invocation{label: "readback-verify", args: []string{"verify", "--deep"}})
	if err != nil {
		return nil, err
	}
	return []row{{
		sprintf("verify --deep on one mailbox of %d, with Zimbra's throttle and its time a message, 20 ms to each server", read.items), "no slower than migrate",
		sprintf("%.0f mails a second against %.0f", read.rate(), written.rate()),
		verdictOf(read.rate() >= written.rate()),
	}}, nil
}

// timeCommands gives the microseconds an item of each command, up to one that fails.
func (b *bench) timeCommands(ctx context.Context, sizeName string, items int) (map[string]float64, error) {
	plan := planFor(0, company.MixedFor(user(0), b.seed, items))
	plan.Zimbra.DigestOnly = false
	site, err := trial.Open(b.dir, plan)
	if err != nil {
		return nil, err
	}
	defer site.Close()
	times := map[string]float64{}
	for _, c := range timedCommands {
		r, err := b.invoke(ctx, site, invocation{label: "commands-" + c.name + "-" + sizeName, args: c.args(site)})
		if err != nil {
			return times, err
		}
		if err := c.check(site, r); err != nil {
			return times, fmt.Errorf("%s: %w", c.name, err)
		}
		times[c.name] = r.microsecondsAnItem()
		if c.name == migrateName {
			r.Wall, err = reportTime(site, r)
			if err != nil {
				return times, err
			}
			times[reportName] = r.microsecondsAnItem()
		}
	}
	return times, nil
}

// reportTime runs from the end of the work, as the report gives it, to the end of the process.
func reportTime(site *trial.Site, r result) (time.Duration, error) {
	content, err := os.ReadFile(filepath.Join(site.State(), "report.json"))
	if err != nil {
		return 0, err
	}
	var report struct {
		Started time.Time
		Seconds float64
	}
	err = json.Unmarshal(content, &report)
	return r.Ended.Sub(report.Started) - time.Duration(report.Seconds*float64(time.Second)), err
}

func checkDryRun(site *trial.Site, r result) error {
	var summary struct{ Migrated int }
	if err := json.Unmarshal(r.Stdout, &summary); err != nil {
		return err
	}
	if summary.Migrated != r.items || site.Stored(site.Stores...) > 0 {
		return fmt.Errorf("it counted %d of %d items, and stored %d", summary.Migrated, r.items, site.Stored(site.Stores...))
	}
	return nil
}

func exportDir(site *trial.Site) string { return filepath.Join(site.Dir, "export") }

func exportedFiles(site *trial.Site) (paths []string, err error) {
	err = filepath.WalkDir(exportDir(site), func(path string, _ fs.DirEntry, err error) error {
		if slices.Contains([]string{".eml", ".vcf", ".ics"}, filepath.Ext(path)) {
			paths = append(paths, path)
		}
		return err
	})
	return paths, err
}

func checkExport(site *trial.Site, r result) error {
	files, err := exportedFiles(site)
	if err == nil && len(files) != r.items {
		return fmt.Errorf("it wrote %d of %d items", len(files), r.items)
	}
	return err
}

func checkUndo(site *trial.Site, _ result) error {
	if site.Stored(site.Stores...) > 0 {
		return errors.New("it left items in Zimbra")
	}
	return nil
}
