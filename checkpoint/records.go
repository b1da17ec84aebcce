package checkpoint

import (
	"e4l2zimbra/mapi"
	"e4l2zimbra/zimbraclient"
)

// ID is a number that Zimbra gave to an item, a folder or a tag.
type ID = zimbraclient.ID

// Account is the Zimbra mailbox that a store goes to.
type Account struct {
	Address string `json:"address"`
	ID      string `json:"id"`
	// Into is the folder that an archive went below.
	Into []string `json:"into,omitempty"`
	// File is zero for a server's store.
	File SourceFile `json:"file,omitzero"`
	// Roles has the source's special folders, by their ids.
	Roles map[string]mapi.Role `json:"roles,omitempty"`
	// Rebuilt is set where items were found in Zimbra that had no record.
	Rebuilt bool `json:"rebuilt,omitempty"`
	// Undone is set once undo has only the claim left to remove.
	Undone bool `json:"undone,omitempty"`
	// Withdrawn is set once undo has run to its end, but has had to leave something.
	Withdrawn bool `json:"withdrawn,omitempty"`
	// Floor is the id up to which items with a stamp belong to an earlier store.
	Floor ID `json:"floor,omitempty"`
}

// SourceFile is the file that a row was begun with.
type SourceFile struct {
	// Source and Target are as the list last had them.
	Source string `json:"source"`
	Target string `json:"target"`
	// Identity is that of the newest copy. It is empty until the file has been read.
	Identity string `json:"identity,omitempty"`
}

// IsReleased reports whether the store may go to another account.
func (a *Account) IsReleased() bool { return a.Undone || a.Withdrawn }

// Folder is the Zimbra folder that stands for a source folder or a made-up one.
type Folder struct {
	ID ID `json:"id,omitempty"` // zero while it is being created
	// Planned and ParentKey are the name and the parent that the mapping gave.
	Planned   string `json:"planned"`
	ParentKey string `json:"parentKey,omitempty"`
	// Name differs from Planned where that was taken.
	Name   string `json:"name"`
	Parent ID     `json:"parent"`
	// Flags are those that the mapping gave.
	Flags zimbraclient.Flags `json:"flags,omitempty"`
	// Mirror is set for a folder of the source, as against a made-up one.
	Mirror bool `json:"mirror,omitempty"`
	// Deleted is set once the source has said that it no longer has the folder.
	Deleted bool `json:"deleted,omitempty"`
	// InTrash is set where an override has put it there, rather than the user.
	InTrash bool `json:"inTrash,omitempty"`
	// Created is set unless the folder was there before.
	Created bool `json:"created,omitempty"`
}

// Tag is a tag that the migration created.
type Tag struct {
	Name string `json:"name"`
}

// Share is a grant that the migration has made, revoked or left to the owner.
type Share struct {
	Folder  ID     `json:"folder"`
	Grantee string `json:"grantee"` // address or domain
	// GranteeID is empty while a grant to a domain is being made by its name.
	GranteeID string `json:"granteeId"`
	// Rights were granted last; Intended are about to be.
	Rights   string `json:"rights,omitempty"`
	Intended string `json:"intended,omitempty"`
	// Since is when the grantee first got the right to read, in Unix seconds.
	Since int64 `json:"since,omitempty"`
	// OwnerDecides is set once the owner has made, changed or removed this grant.
	OwnerDecides bool `json:"ownerDecides,omitempty"`
}

// Mount is a mountpoint that the migration made in another account.
type Mount struct {
	Folder  ID     `json:"folder"`
	Account string `json:"account"`
	ID      ID     `json:"id,omitempty"` // zero while it is being created
}
