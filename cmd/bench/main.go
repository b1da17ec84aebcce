//go:build unix

// Command bench runs the real program against the simulators, and prints a
// Markdown table of each speed and memory target with what was measured.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"e4l2zimbra/internal/testutil/trial"
)

type benchCase struct {
	name, about string
	run         func(*bench, context.Context) ([]row, error)
}

var cases = []benchCase{
	{"delay", "one mailbox at 20 ms, against the bound", (*bench).delay},
	{"serial", "the same, against one call at a time", (*bench).serial},
	{"mbsync", "the same, against mbsync between two Dovecots", (*bench).peer},
	{"lock", "Zimbra's mailbox lock as the limit", (*bench).lock},
	{"throttle", "Zimbra's throttle", (*bench).throttle},
	{"listing", "listings as slow as ZSI's", (*bench).listing},
	{"overload", "a source that slows down under load", (*bench).overload},
	{"cpu", "client CPU for mail and for attachments", (*bench).cpu},
	{"later", "a resumed pass, and one with nothing changed", (*bench).later},
	{"rss", "peak RSS with large attachments", (*bench).rss},
	{"largefile", "peak RSS with a .pst of 5 GiB", (*bench).largeFile},
	{"file", "reading a .pst, against readpst", (*bench).fileCommands},
	{"scale", "a million items", (*bench).scale},
	{"expect", "the rate with both simulators' costs on", (*bench).expect},
	{"kinds", "contacts, long series, RTF and many folders", (*bench).kinds},
	{"readback", "verify --deep under Zimbra's throttle, against migrate", (*bench).readBack},
	{"commands", "the other commands, against migrate", (*bench).commands},
}

func main() {
	var b bench
	flag.BoolVar(&b.quick, "quick", false, "use small inputs, on which start-up weighs too much to judge a target")
	flag.Uint64Var(&b.seed, "seed", 1, "seed of the data")
	flag.StringVar(&b.profiles, "profile", "", "write each run's CPU and allocation profiles into `DIR`")
	flag.StringVar(&b.binary, "program", "", "measure the e4l2zimbra at `PATH`, in place of one built from this checkout")
	flag.Usage = usage
	flag.Parse()
	chosen, err := choose(flag.Args())
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = b.runCases(ctx, chosen)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func usage() {
	fmt.Fprintln(os.Stderr, "Usage: go run ./cmd/bench [flags] [case ...]\n\nFlags:")
	flag.PrintDefaults()
	fmt.Fprintln(os.Stderr, "\nCases (default: all):")
	for _, c := range cases {
		fmt.Fprintf(os.Stderr, "  %-9s %s\n", c.name, c.about)
	}
}

func choose(names []string) (chosen []benchCase, err error) {
	if len(names) == 0 {
		return cases, nil
	}
	for _, name := range names {
		at := slices.IndexFunc(cases, func(c benchCase) bool { return c.name == name })
		if at < 0 {
			return nil, fmt.Errorf("there is no case %q", name)
		}
		chosen = append(chosen, cases[at])
	}
	return chosen, nil
}

// runCases fails if a case cannot be measured, but not if it misses its target.
func (b *bench) runCases(ctx context.Context, chosen []benchCase) (err error) {
	b.dir, err = os.MkdirTemp("", "e4l2zimbra-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if err := b.build(ctx); err != nil {
		return err
	}
	b.writeHeading(os.Stdout)
	start := time.Now()
	var failures []error
	for _, c := range chosen {
		rows, err := c.run(b, ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", c.name, err))
			rows = append(rows, row{what: c.about, verdict: "could not run"})
		}
		writeRows(os.Stdout, rows)
	}
	writeFooter(os.Stdout, time.Since(start))
	return errors.Join(failures...)
}

func (b *bench) build(ctx context.Context) (err error) {
	var tags []string
	if b.profiles != "" {
		tags = []string{"profile"}
		if err := os.MkdirAll(b.profiles, 0o755); err != nil {
			return err
		}
	}
	b.program, err = trial.Build(ctx, b.dir, tags...)
	if err != nil || b.binary == "" {
		return err
	}
	return b.useBinary()
}

// useBinary puts the given program in place of the built one, beside the launcher that measures it.
func (b *bench) useBinary() error {
	content, err := os.ReadFile(b.binary)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(b.dir, "e4l2zimbra"), content, 0o755)
}
