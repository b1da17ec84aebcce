package deliver

import (
	"strings"

	"e4l2zimbra/internal/engine/account"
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
		if account.HasTag(want, tag) || !account.HasTag(base, tag) {
			kept = append(kept, tag)
		}
	}
	for _, tag := range want {
		if !account.HasTag(base, tag) && !account.HasTag(current, tag) {
			added = append(added, tag)
		}
	}
	return kept, added
}

// markAs gives the requests that leave an item with these flags and tags.
func markAs(stored zimbraclient.Stored, flags string, tags []string) []zimbraclient.Request {
	switch {
	case strings.ReplaceAll(flags, "u", "") != strings.ReplaceAll(stored.Flags, "u", "") || !account.SameTags(tags, stored.Tags):
		return []zimbraclient.Request{zimbraclient.Retag{ID: stored.ID, Flags: flags, Tags: tags}}
	case flags != stored.Flags:
		return []zimbraclient.Request{zimbraclient.MarkRead{ID: stored.ID, Read: !strings.Contains(flags, "u")}}
	default:
		return nil
	}
}
