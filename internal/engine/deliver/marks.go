package deliver

import (
	"slices"
	"strings"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/mapping/names"
	"e4l2zimbra/zimbraclient"
)

// The flags that follow the source on a later pass.
const followedFlags = "ufrw"

func onlyFlags(flags, wanted string) string {
	return strings.Map(func(flag rune) rune {
		if strings.ContainsRune(wanted, flag) {
			return flag
		}
		return -1
	}, flags)
}

// mergeFlags applies to current what has changed from base to want.
func mergeFlags(followed, base, want, current string) string {
	for flag := range strings.SplitSeq(followed, "") {
		if wanted := strings.Contains(want, flag); wanted != strings.Contains(base, flag) && wanted != strings.Contains(current, flag) {
			if current = strings.ReplaceAll(current, flag, ""); wanted {
				current += flag
			}
		}
	}
	return current
}

// mergeTags does the same for tags: it gives those that stay, and those to add.
func mergeTags(base, want, current []string) (kept, added []string) {
	for _, tag := range current {
		if hasTag(want, tag) || !hasTag(base, tag) {
			kept = append(kept, tag)
		}
	}
	for _, tag := range want {
		if !hasTag(base, tag) && !hasTag(current, tag) {
			added = append(added, tag)
		}
	}
	return kept, added
}

func hasTag(tags []string, tag string) bool {
	folded := names.Fold(tag)
	return slices.ContainsFunc(tags, func(other string) bool { return names.Fold(other) == folded })
}

func sameTags(a, b []string) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(tag string) bool { return !hasTag(b, tag) })
}

// markAs gives the requests that leave an item with these flags and tags.
func markAs(stored zimbraclient.Stored, flags string, tags []string) []zimbraclient.Request {
	switch {
	case strings.ReplaceAll(flags, "u", "") != strings.ReplaceAll(stored.Flags, "u", "") || !sameTags(tags, stored.Tags):
		return []zimbraclient.Request{zimbraclient.Retag{ID: stored.ID, Flags: flags, Tags: tags}}
	case flags != stored.Flags:
		return []zimbraclient.Request{zimbraclient.MarkRead{ID: stored.ID, Read: !strings.Contains(flags, "u")}}
	default:
		return nil
	}
}

// isPlacedAs reports whether the user has neither moved, tagged, flagged nor
// answered a copy. Reading it does not count.
func isPlacedAs(stored zimbraclient.Stored, placement checkpoint.Placement) bool {
	for _, flag := range "frw" {
		if strings.ContainsRune(stored.Flags, flag) != strings.ContainsRune(placement.Flags, flag) {
			return false
		}
	}
	return stored.Folder == placement.Folder && sameTags(stored.Tags, placement.Tags)
}

// IsUntouched reports whether all that is left of an item in Zimbra is provably
// as it was delivered.
func IsUntouched(item *checkpoint.Item, states map[zimbraclient.ID]zimbraclient.Stored) bool {
	return !item.Unproven && !isEditedSince(item, states) && !slices.ContainsFunc(item.Copies, func(held checkpoint.Copy) bool {
		stored, exists := states[held.ID]
		return exists && !slices.ContainsFunc(placementsOf(item), func(placement checkpoint.Placement) bool { return isPlacedAs(stored, placement) })
	})
}

// placementsOf gives the ways in which a pass can have left an item. One that
// was cut short may have made the move, and then the marks.
func placementsOf(item *checkpoint.Item) []checkpoint.Placement {
	if item.Moving == nil {
		return []checkpoint.Placement{item.Placement}
	}
	moved := item.Placement
	moved.Folder = item.Moving.Folder
	return []checkpoint.Placement{item.Placement, moved, item.Moving.Placement}
}
