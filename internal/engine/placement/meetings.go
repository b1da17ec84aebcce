package placement

import (
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/sink"
)

// FoldUID gives the form in which Zimbra compares UIDs.
func FoldUID(uid string) string { return strings.ToLower(strings.TrimRight(uid, " ")) }

// IsSameMeeting reports whether an item that has the source's shared UID but no
// stamp, as an invitation leaves it, stands for the source's. A deleted copy at
// the source never takes the place of the meeting itself.
func IsSameMeeting(source *sink.Parcel, summary string, task bool) bool {
	return !source.Folder.Discarded && task == (source.Kind == finding.Task) && strings.TrimSpace(summary) == strings.TrimSpace(source.Subject)
}
