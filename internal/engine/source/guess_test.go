package source

import (
	"cmp"
	"slices"
	"testing"

	"e4l2zimbra/mapi"
)

func TestAMeasuredSizeWinsOverAGuess(t *testing.T) {
	want := []mapi.Folder{
		{ID: "emptied", Role: mapi.RoleDeleted}, {Class: "IPF.Contact"}, {Role: mapi.RoleDrafts}, {Class: "IPF.Note"},
		{Role: mapi.RoleSent}, {Role: mapi.RoleInbox}, {ID: "full", Class: "IPF.Appointment"},
	}
	measured := map[string]int{"emptied": 0, "full": 9000}
	isSorted := slices.IsSortedFunc(want, func(a, b mapi.Folder) int {
		return cmp.Or(cmp.Compare(LikelyRows(a, measured), LikelyRows(b, measured)), -1)
	})
	if !isSorted {
		t.Error("the folders are not in the order of their likely sizes")
	}
}
