package deliver

import (
	"maps"
	"slices"
	"sync"

	"e4l2zimbra/checkpoint"
)

// attemptSet holds the attempts that are in doubt or abandoned.
type attemptSet struct {
	mu   sync.Mutex
	byID map[string]*checkpoint.Attempt
}

func (s *attemptSet) keep(attempt *checkpoint.Attempt) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byID == nil {
		s.byID = map[string]*checkpoint.Attempt{}
	}
	s.byID[attempt.ID] = attempt
}

func (s *attemptSet) end(attempt *checkpoint.Attempt) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.byID, attempt.ID)
}

func (s *attemptSet) get(id string) *checkpoint.Attempt {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byID[id]
}

func (s *attemptSet) unsettled() []*checkpoint.Attempt {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.byID))
}
