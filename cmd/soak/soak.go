//go:build unix

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/trial"
)

const (
	// Each run lists all of its mailboxes anew. So that a thousand runs take
	// minutes, they take the mailboxes in groups, and only the last takes all.
	groupSize = 2
	// A run that takes longer than this, and a little for each item, hangs.
	hangTime, hangTimeAnItem = time.Minute, 5 * time.Millisecond
	maxFailedRuns            = 25
)

type soak struct {
	options
	program trial.Program
	site    *trial.Site
	log     io.Writer

	stats         killStats
	attempts      map[string]bool // those that earlier kills left
	unreleased    []*killer       // those whose late batch, if any, is not yet released
	changingItems map[*swapsim.Store][]*changingItem
}

func newSoak(o options, program trial.Program, site *trial.Site, log io.Writer) *soak {
	return &soak{options: o, program: program, site: site, log: log, attempts: map[string]bool{}, changingItems: map[*swapsim.Store][]*changingItem{}}
}

// killRepeatedly starts the program on each group until a run ends by itself.
func (s *soak) killRepeatedly(ctx context.Context) error {
	earlier := 0
	for group := range slices.Chunk(s.site.Stores, groupSize) {
		for done := false; !done && s.stats.kills() < s.kills; {
			stored := earlier + s.site.Stored(group...)
			k := &killer{killPlan: planKill(s.options, s.stats.kills()), total: s.items, stored: stored}
			end, err := s.runWithKiller(ctx, group, k)
			if err != nil {
				return err
			}
			if end == wasKilled {
				s.stats.addKill(k.reached(), s.leftBatchInDoubt(), float64(stored)/float64(s.items))
			}
			done = end == finished
		}
		earlier += s.site.Stored(group...)
		fmt.Fprintf(s.log, "%d kills, %d items stored\n", s.stats.kills(), earlier)
	}
	return nil
}

func (s *soak) runWithKiller(ctx context.Context, group []*swapsim.Store, k *killer) (runResult, error) {
	killed, kill := context.WithCancel(ctx)
	defer kill()
	k.kill = kill
	k.release = make(chan struct{})
	s.releaseLateBatches()
	s.unreleased = append(s.unreleased, k)
	s.site.Source.Intercept(k.onSourceCall)
	s.site.Zimbra.Intercept(k.onZimbraCall)
	defer s.site.Source.Intercept(nil)
	defer s.site.Zimbra.Intercept(nil)
	return s.migrate(ctx, killed, group, k.afterDelay)
}

// releaseLateBatches goes by runs and not by time, so that batches come as late on a slow machine.
func (s *soak) releaseLateBatches() {
	s.unreleased = slices.DeleteFunc(s.unreleased, func(k *killer) bool {
		k.lateRuns--
		if k.lateRuns >= 0 {
			return false
		}
		time.AfterFunc(k.lagWithin(settleTime), func() { close(k.release) })
		return true
	})
}

// finish runs the program on all mailboxes, once Zimbra has run every late batch.
func (s *soak) finish(ctx context.Context) error {
	for len(s.unreleased) > 0 {
		s.releaseLateBatches()
	}
	s.site.Zimbra.AwaitLateCommits()
	_, err := s.migrate(ctx, ctx, s.site.Stores, 0)
	return err
}

type runResult int

const (
	failed runResult = iota
	finished
	wasKilled
)

// migrate runs the program once. It is killed when killed ends, or after a delay that is not 0.
func (s *soak) migrate(ctx, killed context.Context, stores []*swapsim.Store, delay time.Duration) (runResult, error) {
	args := []string{"migrate"}
	timeLimit := hangTime
	for _, store := range stores {
		args = append(args, "--mailbox", s.site.SourceOf(store))
		timeLimit += time.Duration(store.Len()) * hangTimeAnItem
	}
	var output bytes.Buffer
	command := s.program.Command(ctx, s.site, args...)
	command.Stdout, command.Stderr = &output, &output
	if err := command.Start(); err != nil {
		return failed, err
	}
	kill := func() { _ = command.Process.Kill() }
	defer context.AfterFunc(killed, kill)()
	if delay > 0 {
		defer time.AfterFunc(delay, kill).Stop()
	}
	// SIGQUIT has a Go program print where each goroutine waits.
	defer time.AfterFunc(timeLimit, func() { _ = command.Process.Signal(syscall.SIGQUIT) }).Stop()

	switch err := command.Wait(); {
	case ctx.Err() != nil:
		return failed, ctx.Err()
	case err == nil:
		return finished, nil
	case diedOfKill(command) && !bytes.Contains(output.Bytes(), []byte("panic: ")):
		return wasKilled, nil
	default:
		return failed, s.recordFailedRun(err, output.String())
	}
}

func diedOfKill(command *exec.Cmd) bool {
	return command.ProcessState.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL
}

func (s *soak) recordFailedRun(err error, output string) error {
	fmt.Fprintf(s.log, "The run after kill %d ended with %v:\n%s\n", s.stats.kills(), err, output)
	s.stats.failedRuns++
	if s.stats.failedRuns >= maxFailedRuns {
		return errors.New("too many runs have failed, crashed or hung")
	}
	return nil
}

// leftBatchInDoubt reports whether the checkpoint has a new batch with no outcome.
// That describes the kills, and has no part in the count.
func (s *soak) leftBatchInDoubt() (left bool) {
	file, err := checkpoint.OpenReadOnly(s.site.State(), "soak")
	if err != nil {
		return false // an early kill leaves none
	}
	defer file.Close()
	begun, _ := file.Accounts()
	for store := range begun {
		attempts, _ := file.Mailbox(store).Attempts.Load()
		for id, attempt := range attempts {
			left = left || !s.attempts[id] && len(attempt.Intents) > 0
			s.attempts[id] = true
		}
	}
	return left
}
