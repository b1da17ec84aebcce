package shares

import "e4l2zimbra/finding"

// The rights of [MS-OXCPERM] 2.2.7 that bear on a grant.
const (
	readAny          = 0x0001
	create           = 0x0002
	editOwned        = 0x0008
	deleteOwned      = 0x0010
	editAny          = 0x0020
	deleteAny        = 0x0040
	folderOwner      = 0x0100
	freeBusyDetailed = 0x1000
)

// letters gives each Zimbra right to those who have all that it needs. Two are
// never given: p shows private items, and x answers invitations in the owner's name.
var letters = []struct {
	letter byte
	needs  uint32
}{
	{'r', readAny},
	{'w', readAny | editAny},
	{'i', create},
	{'d', readAny | deleteAny},
	{'a', readAny | editAny | create | deleteAny | folderOwner},
}

// losses are the rights that are reported unless the grant covers them.
var losses = []struct {
	right, coveredBy uint32
	rule             finding.Rule
}{
	{editOwned, editAny, ownItemsOnly},
	{deleteOwned, deleteAny, ownItemsOnly},
	{editAny, editAny, rightsNarrowed},
	{deleteAny, deleteAny, rightsNarrowed},
	{folderOwner, folderOwner, rightsNarrowed},
	{readAny, readAny, rightsNarrowed},
	{create, create, rightsNarrowed},
	{freeBusyDetailed, readAny, rightsNarrowed},
}

// translate gives the Zimbra rights that a mask allows, and the part of the
// mask that they cover.
func translate(mask uint32) (rights string, covered uint32) {
	for _, right := range letters {
		if mask&right.needs == right.needs {
			rights += string(right.letter)
			covered |= right.needs
		}
	}
	return rights, covered
}

func reportLosses(user string, had, granted uint32, found *finding.List) {
	_, covered := translate(granted)
	for _, loss := range losses {
		if had&loss.right != 0 && covered&loss.coveredBy == 0 {
			found.Add(loss.rule, "%s", user)
		}
	}
}
