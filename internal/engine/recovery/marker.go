package recovery

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/zimbraclient"
)

// A batch's marker says how far it has come: it holds the attempt's name under
// one of these keys. It lies on the row's claim folder, where it outlasts the fence, in
// a section that is named after the fence, so that a late batch cannot overwrite
// a newer one's.
const (
	markerPrefix = stamp.Section + "-"
	begunKey     = "begun"
	endedKey     = "attempt"
	// storedKey, beside begunKey, has the position of a draft that is stored.
	storedKey = "stored"
)

// sections is a folder's custom metadata.
type sections map[string]map[string]string

func markerSection(attempt *checkpoint.Attempt) string {
	return markerPrefix + strconv.Itoa(cmp.Or(int(attempt.Fence), attempt.Slot))
}

// MarkBegun is the request before a batch's first write.
func (m *Mailbox) MarkBegun(attempt *checkpoint.Attempt) zimbraclient.Request {
	return m.Zimbra.SetSection(markerSection(attempt), zimbraclient.Attr{Name: begunKey, Value: attempt.ID})
}

// MarkEnded is the request after a batch's last write.
func (m *Mailbox) MarkEnded(attempt *checkpoint.Attempt) zimbraclient.Request {
	return m.Zimbra.SetSection(markerSection(attempt), zimbraclient.Attr{Name: endedKey, Value: attempt.ID})
}

// MarkStored is the request that proves all items up to a position stored.
func (m *Mailbox) MarkStored(attempt *checkpoint.Attempt, position int) zimbraclient.Request {
	return m.Zimbra.SetSection(markerSection(attempt),
		zimbraclient.Attr{Name: begunKey, Value: attempt.ID}, zimbraclient.Attr{Name: storedKey, Value: strconv.Itoa(position)})
}

// markersExcept names the sections that are markers, but not those of the attempts.
func (s sections) markersExcept(attempts []*checkpoint.Attempt) (names []string) {
	for name := range s {
		number, ours := strings.CutPrefix(name, markerPrefix)
		_, err := strconv.Atoi(number)
		inUse := slices.ContainsFunc(attempts, func(attempt *checkpoint.Attempt) bool { return markerSection(attempt) == name })
		if ours && err == nil && !inUse {
			names = append(names, name)
		}
	}
	return names
}

// clearSections matters because all of a folder's metadata shares 10,000 characters.
func clearSections(ctx context.Context, zimbra *account.Account, names ...string) error {
	requests := make([]zimbraclient.Request, len(names))
	for i, name := range names {
		requests[i] = zimbra.SetSection(name)
	}
	return zimbra.RunAll(ctx, requests...)
}
