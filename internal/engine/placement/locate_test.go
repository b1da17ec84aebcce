package placement

import (
	"testing"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

func TestAFolderThatItsOwnerHasSharedIsLocatedOnlyIfItsRecordMayBeLost(t *testing.T) {
	others := map[string]*checkpoint.Folder{"other": {ID: 400}}
	for name, c := range map[string]struct {
		records        map[string]*checkpoint.Folder
		excluded, want bool
	}{
		"no records":        {nil, false, true},
		"new at the source": {others, false, false},
		"filtered out":      {others, true, true},
	} {
		folder := folders.NewPlan([]mapi.Folder{{ID: "team", Name: "Team"}}, folders.Options{}).Of("team")
		folder.Excluded = c.excluded
		placed := NewFolders(c.records)
		placed.SetTree(account.Tree{300: {ID: 300, Parent: zimbraclient.RootFolder, Name: "team", Grants: []zimbraclient.Grant{{Rights: "r"}}}})
		_, found := placed.Locate(folder)
		assert.Equal(t, name, found, c.want)
	}
}
