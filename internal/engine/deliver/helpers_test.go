package deliver_test

import (
	"context"
	"strings"
	"sync"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/command/verify"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scene"
)

func differences(s *scene.Scene) int {
	result, err := verify.Run(s.T.Context(), s.Setup(), verify.Options{Deep: true})
	assert.NoError(s.T, err)
	return result.Different
}

// interruptAt ends a run at a batch, into which the fault is injected.
func interruptAt(s *scene.Scene, request string, fault func(at int) zimbrasim.Failure) {
	s.T.Helper()
	if !tryToInterruptAt(s, request, 1, fault) {
		s.T.Fatal("the run was not interrupted")
	}
}

func tryToInterruptAt(s *scene.Scene, request string, n int, fault func(at int) zimbrasim.Failure) bool {
	ctx, interrupt := context.WithCancel(s.T.Context())
	s.OnMember(request, n, func(at int) zimbrasim.Failure {
		interrupt()
		return fault(at)
	})
	_, err := s.Try(ctx, migrate.Options{})
	return err != nil
}

// callsDuring counts, for each item, the calls for it and its parts.
func callsDuring(s *scene.Scene, run func()) map[string]int {
	var mu sync.Mutex
	calls := map[string]int{}
	s.FailSourceCalls(func(call swapsim.Call) bool {
		mu.Lock()
		defer mu.Unlock()
		if call.Item != "" {
			calls[call.Item]++
		}
		return false
	}, swapsim.Failure{})
	run()
	s.Source.Intercept(nil)
	return calls
}

func withoutTagList(contents []string) (rest []string) {
	for _, line := range contents {
		if !strings.HasPrefix(line, "tag ") {
			rest = append(rest, line)
		}
	}
	return rest
}

// interruptInDoubt ends a run whose batch is stored but unanswered.
func interruptInDoubt(s *scene.Scene, request string) {
	interruptAt(s, request, func(int) zimbrasim.Failure { return zimbrasim.LoseAnswer() })
}
