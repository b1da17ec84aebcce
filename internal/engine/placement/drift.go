package placement

import "e4l2zimbra/mapping/folders"

// Drift says who has renamed or moved a folder since it was last placed.
type Drift int

// The kinds of drift.
const (
	Unchanged       Drift = iota
	ChangedAlike          // on both sides, and it is where the plan wants it
	ChangedAtSource       // migrate follows
	HeldByArchive         // changed at the source, but another row's archive would move with it
	ChangedOnBothSides
	RenamedInZimbra
	MovedInZimbra
)

// DriftOf compares a live folder's record with the plan and with Zimbra.
func (f *Folders) DriftOf(folder *folders.Folder) Drift {
	if folder.System != 0 {
		return Unchanged
	}
	record := f.Records[folder.ID()]
	now := f.Tree[record.ID]
	parent, _ := f.LiveID(folder.Parent)
	asPlanned := now.Name == folder.Name && now.Parent == parent
	atSource := record.Planned != folder.Name || record.ParentKey != folder.Parent.Place()
	renamed, moved := now.Name != record.Name, now.Parent != record.Parent
	switch {
	case atSource && asPlanned:
		return ChangedAlike
	case atSource && (renamed || moved):
		return ChangedOnBothSides
	case atSource && f.holdsArchive(record.ID):
		return HeldByArchive
	case atSource:
		return ChangedAtSource
	case asPlanned:
		return Unchanged
	case moved:
		return MovedInZimbra
	case renamed:
		return RenamedInZimbra
	}
	return Unchanged
}
