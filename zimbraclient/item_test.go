package zimbraclient

import "testing"

func TestFlagsKeepTheirOrder(t *testing.T) {
	flags := FlagFlagged + FlagUnread + FlagDraft
	same(t, flags.Only(FlagUnread+FlagFlagged+FlagReplied), "fu")
	same(t, flags.Without(FlagUnread), "fd")
	same(t, flags.Has(FlagDraft+FlagDeleted), true)
	same(t, flags.Has(FlagDeleted), false)
}
