package source

import (
	"cmp"
	"slices"

	"e4l2zimbra/mapi"
)

// LikelyRows gives a folder's rows at the last dry run, which measured has by id, or else a guess.
func LikelyRows(folder mapi.Folder, measured map[string]int) int {
	if rows, known := measured[folder.ID]; known {
		return rows
	}
	if !folder.HoldsMail() {
		return 100
	}
	return cmp.Or(usualRows[folder.Role], 300)
}

var usualRows = map[mapi.Role]int{mapi.RoleDrafts: 200, mapi.RoleDeleted: 2000, mapi.RoleSent: 3000, mapi.RoleInbox: 4000}

// SampleItems picks the few items that show most of a server: with an attachment,
// inline and large, with a large value, and any. Of each it takes the smallest.
func SampleItems(rows []mapi.Row) (ids []string) {
	const largeValue = 4 << 10
	hasAttachment := func(row mapi.Row) bool { return row.Flags&mapi.FlagHasAttach != 0 || !row.HasFlags }
	mayBeLarge := func(row mapi.Row) bool { return row.Size >= largeValue || row.Size == 0 }
	for _, suits := range []func(mapi.Row) bool{
		hasAttachment,
		func(row mapi.Row) bool { return hasAttachment(row) && mayBeLarge(row) },
		mayBeLarge,
		func(mapi.Row) bool { return true },
	} {
		best := -1
		for i, row := range rows {
			if row.Flags&mapi.FlagAssociated == 0 && suits(row) && !slices.Contains(ids, row.ID) && (best < 0 || row.Size < rows[best].Size) {
				best = i
			}
		}
		if best >= 0 {
			ids = append(ids, rows[best].ID)
		}
	}
	return ids
}
