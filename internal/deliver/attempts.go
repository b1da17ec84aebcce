package deliver

import (
	"maps"
	"slices"
	"strconv"
	"sync"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/stamp"
	"e4l2zimbra/zimbraclient"
)

// attemptSet knows the attempts that are not settled, and so which marker
// sections are free: a late batch would overwrite a newer marker in its section.
type attemptSet struct {
	mu       sync.Mutex
	bySlot   map[int]*checkpoint.Attempt
	byID     map[string]*checkpoint.Attempt
	lastSlot int
}

const markerKey = "attempt"

func markerSection(slot int) string { return stamp.Section + "-" + strconv.Itoa(slot) }

// marker is a batch's last member. Members run in order, so once the marker can
// be read, the batch has ended.
func marker(attempt *checkpoint.Attempt) zimbraclient.Request {
	return onRoot(markerSection(attempt.Slot), zimbraclient.Attr{Name: markerKey, Value: attempt.ID})
}

// onRoot sets a metadata section of the root folder, or with no values removes it.
func onRoot(section string, values ...zimbraclient.Attr) zimbraclient.Request {
	return zimbraclient.SetMetadata{Item: zimbraclient.RootFolder, Section: section, Values: values}
}

// begin gives an attempt the lowest free slot.
func (s *attemptSet) begin(attempt *checkpoint.Attempt) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for attempt.Slot = 1; s.bySlot[attempt.Slot] != nil; {
		attempt.Slot++
	}
	s.add(attempt)
}

// keep takes up an attempt that has its slot already.
func (s *attemptSet) keep(attempt *checkpoint.Attempt) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.add(attempt)
}

func (s *attemptSet) add(attempt *checkpoint.Attempt) {
	if s.byID == nil {
		s.bySlot, s.byID = map[int]*checkpoint.Attempt{}, map[string]*checkpoint.Attempt{}
	}
	s.bySlot[attempt.Slot], s.byID[attempt.ID] = attempt, attempt
	s.lastSlot = max(s.lastSlot, attempt.Slot)
}

func (s *attemptSet) end(attempt *checkpoint.Attempt) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.bySlot, attempt.Slot)
	delete(s.byID, attempt.ID)
}

func (s *attemptSet) unsettled() []*checkpoint.Attempt {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.byID))
}

// clearMarkers gives the requests that empty the free sections, since all of a
// folder's metadata shares 10,000 characters.
func (s *attemptSet) clearMarkers() []zimbraclient.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	var requests []zimbraclient.Request
	for slot := 1; slot <= s.lastSlot; slot++ {
		if s.bySlot[slot] == nil {
			requests = append(requests, onRoot(markerSection(slot)))
		}
	}
	return requests
}
