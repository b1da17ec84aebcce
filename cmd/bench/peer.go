//go:build unix

package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"e4l2zimbra/internal/testutil/trial"
)

// mbsync pipelines without limit by default. It is spared its own fsync, and
// has ten times its usual buffer.
const (
	mbsyncOptions = "FSync no\nBufferLimit 100m\n\n"
	mbsyncStore   = `IMAPStore %s
Host 127.0.0.1
Port %d
User bench
Pass %s
SSLType None
AuthMechs LOGIN
Timeout 120

`
	mbsyncChannel = `Channel copy
Far :from:INBOX
Near :to:INBOX
Sync Pull
CopyArrivalDate yes
SyncState %s/
`
)

func (b *bench) peer(ctx context.Context) ([]row, error) {
	line := row{what: `\* The same mail and delay, beside mbsync's plain copy between two Dovecots`, target: "2 times its messages a second"}
	mbsync, _ := exec.LookPath("mbsync")
	server, _ := exec.LookPath("dovecot")
	if server == "" {
		server, _ = exec.LookPath("/usr/sbin/dovecot")
	}
	if mbsync == "" || server == "" {
		line.measured, line.verdict = "needs Debian's `isync` and `dovecot-imapd`", "skipped"
		return []row{line}, nil
	}
	base, err := b.baseline(ctx)
	if err != nil {
		return nil, err
	}
	version, err := exec.CommandContext(ctx, mbsync, "--version").Output()
	if err != nil {
		return nil, err
	}
	theirs, trip, err := b.copyOverIMAP(ctx, mbsync, server)
	if err != nil {
		return nil, err
	}
	line.measured = sprintf("%.2f times: %.0f a second against %.0f (%s, %.1f ms to each server)",
		base.rate()/theirs.rate(), base.rate(), theirs.rate(), strings.TrimSpace(string(version)), milliseconds(trip))
	line.verdict = verdictOf(base.rate() >= 2*theirs.rate())
	return []row{line}, nil
}

func (b *bench) copyOverIMAP(ctx context.Context, mbsync, server string) (r result, trip time.Duration, err error) {
	site, err := trial.Open(b.dir, planFor(0, b.basePlan().Source.Stores...))
	if err != nil {
		return r, 0, err
	}
	defer site.Close()
	if _, err := b.invoke(ctx, site, invocation{label: "mbsync-export", args: []string{"export", exportDir(site)}}); err != nil {
		return r, 0, err
	}
	mails, err := exportedFiles(site)
	if err != nil {
		return r, 0, err
	}
	from, err := startDovecot(ctx, server, mails)
	if err != nil {
		return r, 0, err
	}
	defer from.stop()
	to, err := startDovecot(ctx, server, nil)
	if err != nil {
		return r, 0, err
	}
	defer to.stop()

	path := filepath.Join(site.Dir, "mbsyncrc")
	settings := mbsyncOptions + storeOf("from", from) + storeOf("to", to) + fmt.Sprintf(mbsyncChannel, site.Dir)
	_, trip, err = from.inspect()
	if err := cmp.Or(err, os.WriteFile(path, []byte(settings), 0o600)); err != nil {
		return r, 0, err
	}
	r.Usage, err = b.program.Measure(ctx, exec.CommandContext(ctx, mbsync, "--quiet", "--config", path, "copy"))
	if err != nil {
		return r, 0, err
	}
	r.items, _, err = to.inspect()
	if err == nil && r.items != itemsOf(site) {
		err = fmt.Errorf("mbsync copied %d of %d mails", r.items, itemsOf(site))
	}
	return r, trip, err
}

func storeOf(name string, d *dovecot) string {
	return fmt.Sprintf(mbsyncStore, name, d.proxy.Addr().(*net.TCPAddr).Port, d.password)
}
