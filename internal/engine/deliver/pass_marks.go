package deliver

import (
	"context"

	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/zimbraclient"
)

// The flags that follow the source on a later pass.
const followedFlags = zimbraclient.FlagUnread + zimbraclient.FlagFlagged + zimbraclient.FlagReplied + zimbraclient.FlagForwarded

// marksFor gives the requests that bring the source's changes to the flags and tags of each copy.
func (a *adjuster) marksFor(ctx context.Context, change *adjustment, states account.States) (requests []zimbraclient.Request, err error) {
	had, want := change.had, change.want
	for _, stored := range states.Present(had) {
		flags := mergeFlags(followedFlags, had.Flags, want.Flags, stored.Flags)
		tags, added := mergeTags(had.Tags, want.Tags, stored.Tags)
		if added, err = a.tags.ensure(ctx, added); err != nil {
			return nil, err
		}
		requests = append(requests, markAs(stored, flags, append(tags, added...))...)
	}
	return requests, nil
}

// mergeFlags applies to current what has changed from base to want.
func mergeFlags(followed, base, want, current zimbraclient.Flags) zimbraclient.Flags {
	cleared := followed.Only(base).Without(want)
	set := followed.Only(want).Without(base)
	return current.Without(cleared) + set.Without(current)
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
func markAs(stored zimbraclient.Stored, flags zimbraclient.Flags, tags []string) []zimbraclient.Request {
	switch {
	case flags.Without(zimbraclient.FlagUnread) != stored.Flags.Without(zimbraclient.FlagUnread) || !account.SameTags(tags, stored.Tags):
		return []zimbraclient.Request{zimbraclient.Retag{ID: stored.ID, Flags: flags, Tags: tags}}
	case flags != stored.Flags:
		return []zimbraclient.Request{zimbraclient.MarkRead{ID: stored.ID, Read: !flags.Has(zimbraclient.FlagUnread)}}
	default:
		return nil
	}
}
