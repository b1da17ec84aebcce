package inspect

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"

	"e4l2zimbra/internal/atomicfile"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/engine/probe"
)

type CaptureOptions struct {
	probe.Options
	Path    string
	Version string // the program's
	// Store and Object may be empty.
	Store, Object string
}

type Captured struct {
	Path      string `json:"file"`
	Exchanges int    `json:"exchanges"`
	Failed    int    `json:"failed_exchanges"`
}

// Capture runs the probes of `check` on the source, and saves their exchanges
// masked. A probe that fails is no error: that is what a capture is for. If ctx
// ends, what has been seen is saved all the same.
func Capture(ctx context.Context, options CaptureOptions) (*Captured, error) {
	cfg := options.Config
	exchanges := &recorder{masker: newMasker(cfg), counts: map[string]int{}, shapes: map[[32]byte]bool{}}
	tap := probe.Tap{Object: options.Object, Failed: exchanges.markFailed, Wrap: func(next http.RoundTripper) http.RoundTripper {
		exchanges.next = next
		return exchanges
	}}
	named := options.Only
	if options.Store != "" {
		named = []string{options.Store}
	}
	if !cfg.NeedsServer(named) {
		return nil, &config.Error{Problem: "--capture records the exchanges with a server, and a file has none: use `e4l2zimbra inspect FILE ITEM-ID`"}
	}
	if options.Store != "" {
		row, err := rowOf(cfg, nil, options.Store)
		if err != nil {
			return nil, err
		}
		tap.Store = &row
	}
	file, err := atomicfile.Create(options.Path)
	if err != nil {
		return nil, err
	}
	runner := probe.NewRunner(options.Options)
	if err := runner.ProbeSource(ctx, &tap); err != nil {
		file.Discard()
		return nil, err
	}
	exchanges.keepLatest()
	writeSummary(file, options.Version, runner.Result())
	if document, err := os.Open(strings.TrimPrefix(cfg.Source.WSDL, "file://")); err == nil {
		defer document.Close()
		fmt.Fprintf(file, "\n=== WSDL, from a file\n%s\n", exchanges.masked(exchanges.masker.wsdl, document))
	}
	for i, exchange := range exchanges.kept {
		exchange.write(file, i+1)
	}
	if err := file.Commit(); err != nil {
		return nil, err
	}
	return &Captured{options.Path, len(exchanges.kept), exchanges.counts[failedExchanges]}, context.Cause(ctx)
}

var versionNumber = regexp.MustCompile(`^\d{1,4}(\.\d{1,5}){0,3}`)

// writeSummary leaves out the problems' details, which quote the server.
func writeSummary(w io.Writer, version string, result probe.Result) {
	fmt.Fprintf(w, "e4l2zimbra %s: exchanges with SWAP %s\n", version, versionNumber.FindString(result.Source.Version))
	fmt.Fprint(w, "Text is overwritten with x, digits with 1 and binary data with A.\n\n")
	for _, step := range result.Probes {
		fmt.Fprintln(w, step)
	}
	fmt.Fprintln(w)
	for _, problem := range result.Problems {
		if problem.Probe != "" {
			fmt.Fprintf(w, "%s: %s (%d)\n", problem.Probe, problem.Code, len(problem.Cases))
		}
	}
	for _, a := range result.Assumptions {
		fmt.Fprintln(w, strings.TrimSuffix(fmt.Sprintf("%s: %s: %s", a.Claim, a.Verdict, a.Evidence), ": "))
	}
}

// WriteText prints what was saved.
func (c *Captured) WriteText(w io.Writer) {
	writeRow(w, fmt.Sprintf("Saved %s to %s; %d of them failed.", human.Plural(c.Exchanges, "exchange"), c.Path, c.Failed))
	fmt.Fprintln(w, "Content, names and addresses are masked. It is plain text, so read it before you pass it on.")
}
