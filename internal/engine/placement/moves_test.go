package placement

import (
	"testing"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/zimbraclient"
)

func TestAMovedItemTakesTheUnlistedEqualInItsFolderFirst(t *testing.T) {
	const inbox, sent = zimbraclient.InboxFolder, zimbraclient.SentFolder
	listed, elsewhere, there := finding.Key{1}, finding.Key{2}, finding.Key{3}
	moves := NewMoves(func(key finding.Key) bool { return key == listed })
	moves.Add("same", elsewhere, sent)
	moves.Add("same", listed, inbox)
	moves.Add("same", there, inbox)
	for _, step := range []struct {
		anywhere bool
		want     finding.Key
	}{{true, there}, {false, finding.Key{}}, {true, elsewhere}, {true, finding.Key{}}} {
		key, ok := moves.Take("same", inbox, step.anywhere)
		assert.Equal(t, "key", key, step.want)
		assert.Equal(t, "found", ok, step.want != finding.Key{})
	}
	assert.Equal(t, "any left", moves.Has("same") || moves.Any(), false)
}
