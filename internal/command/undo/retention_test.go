package undo_test

import (
	"testing"

	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/internal/testutil/testrig"
)

func TestSettingThatStopsMigrateDoesNotStopUndo(t *testing.T) {
	s := scene.New(t)
	s.AddMail(swapsim.Inbox, "old")
	s.Migrate()
	s.Zimbra.SetAttr(testrig.Address("anna"), "zimbraMailMessageLifetime", "365d")
	assert.Equal(t, "removed", s.Undo().Items, 1)
}
