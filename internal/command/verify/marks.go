package verify

import (
	"slices"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/mapping"
	"e4l2zimbra/mapping/names"
	"e4l2zimbra/zimbraclient"
)

// marks are the flags and tags of an item.
type marks struct {
	flags zimbraclient.Flags
	tags  []string
}

func marksOf(item *mapping.Item) marks {
	switch {
	case item.Message != nil:
		return marks{item.Message.Flags, item.Message.Tags}
	case item.Card != nil:
		return marks{tags: item.Card.Zimbra(sink.NoLinks).Tags}
	default:
		return marks{tags: item.Entry.Tags}
	}
}

func (m marks) hasTag(tag string) bool {
	folded := names.Fold(tag)
	return slices.ContainsFunc(m.tags, func(other string) bool { return names.Fold(other) == folded })
}

// comparedFlags are those that a user sees and can change.
var comparedFlags = []struct {
	letter     zimbraclient.Flags
	set, unset string
}{
	{zimbraclient.FlagUnread, "unread", "read"},
	{zimbraclient.FlagFlagged, "flagged", "not flagged"},
	{zimbraclient.FlagReplied, "answered", "not answered"},
	{zimbraclient.FlagForwarded, "forwarded", "not forwarded"},
}

// compareMarks takes a mark for changed in Zimbra where the last pass left it as the source has it now.
func (c *comparison) compareMarks(stored *storedItem) {
	want, got := marksOf(c.mapped.Item), *stored.marks
	var delivered marks
	if c.record != nil {
		delivered = marks{c.record.Flags, c.record.Tags}
	}
	_, ours := c.recorded(stored)
	states := map[finding.Rule][]string{}
	for _, flag := range comparedFlags {
		wanted := want.flags.Has(flag.letter)
		if c.mapped.Message == nil || wanted == got.flags.Has(flag.letter) {
			continue
		}
		rule, state := wrongFlags, flag.set
		if wanted {
			state = flag.unset
		}
		switch {
		case delivered.flags.Has(flag.letter) != wanted:
		case flag.letter == zimbraclient.FlagUnread && wanted:
			rule = readByUser
		case ours:
			rule = markedByUser
		}
		states[rule] = append(states[rule], state)
	}
	for _, tag := range slices.Concat(want.tags, got.tags) {
		wanted := want.hasTag(tag)
		if wanted == got.hasTag(tag) {
			continue
		}
		rule, state := wrongTags, "tagged "+tag
		if wanted {
			state = "not " + state
		}
		if ours && delivered.hasTag(tag) == wanted {
			rule = markedByUser
		}
		states[rule] = append(states[rule], state)
	}
	for rule, state := range states {
		c.addOnce(rule, "Zimbra id %d is %s", stored.id, strings.Join(state, ", "))
	}
}
