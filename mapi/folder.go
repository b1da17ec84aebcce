package mapi

import (
	"context"
	"strings"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi/pid"
)

// Folder is one folder of a store.
type Folder struct {
	ID       string
	ParentID string // empty for a folder at the top of the user's tree
	Name     string
	Class    string // such as "IPF.Contact"; mail folders may have none
	Comment  string
	Role     Role
	ACL      []Permission
	Findings finding.List
	// LostSubfolders says why the tree may lack some of the folder's subfolders.
	LostSubfolders error
}

// HoldsMail reports whether the folder's class is one for mail, or none of Outlook's.
func (f Folder) HoldsMail() bool {
	class, known := strings.CutPrefix(strings.ToLower(f.Class), "ipf.")
	return !known || strings.HasPrefix(class, "note") || strings.HasPrefix(class, "imap")
}

// Role marks a special folder, in any language.
type Role string

// The roles. An ordinary folder has none.
const (
	RoleInbox    Role = "inbox"
	RoleOutbox   Role = "outbox"
	RoleSent     Role = "sent"
	RoleDrafts   Role = "drafts"
	RoleDeleted  Role = "deleted"
	RoleJunk     Role = "junk"
	RoleCalendar Role = "calendar"
	RoleContacts Role = "contacts"
	RoleTasks    Role = "tasks"
	RoleNotes    Role = "notes"
	RoleJournal  Role = "journal"
	// RoleTop is the top of the user's tree itself, which can hold items too.
	RoleTop Role = "top"
)

// Permission is one row of a folder's ACL.
type Permission struct {
	User   string
	Rights uint32 // [MS-OXCPERM] 2.2.7
}

// UnknownRows is the expected size of a folder that has not been listed before.
const UnknownRows = -1

// Listing is a folder's own properties and its contents.
type Listing struct {
	Props Props
	Rows  []Row // distinct items; no subfolders
	// Shortfall is set where the rows are fewer than the folder's own count.
	// The rows that did come are good.
	Shortfall *finding.Finding
	Missing   int // how many rows are missing
	// UnlistedAssociated counts hidden items that the folder has but did not list.
	UnlistedAssociated int
	// Unreadable marks the empty listing of a top folder that the source keeps to itself.
	Unreadable bool
}

// Lister gives a folder's listing.
type Lister = func(ctx context.Context, folderID string) (*Listing, error)

// Row is what a listing tells of an item. Only ID is always there.
type Row struct {
	ID        string
	Class     string
	Subject   string
	Flags     MessageFlags
	HasFlags  bool
	Size      int64
	Delivered time.Time
	Modified  time.Time
}

// RowProperties are those that RowOf reads.
var RowProperties = []pid.ID{pid.MessageClass, pid.Subject, pid.MessageFlags, pid.MessageSize, pid.MessageDeliveryTime, pid.LastModificationTime}

// RowOf gives the row that has these properties.
func RowOf(id string, props Props) Row {
	return Row{
		ID: id, Class: props.Text(pid.MessageClass), Subject: props.Text(pid.Subject),
		Flags: MessageFlags(props.Int(pid.MessageFlags)), HasFlags: props.Has(pid.MessageFlags), Size: int64(uint32(props.Int(pid.MessageSize))),
		Delivered: props.Time(pid.MessageDeliveryTime), Modified: props.Time(pid.LastModificationTime),
	}
}

// ShowsChanges reports whether a later row would tell that the item has changed.
// Marking it as read is no modification, so that takes the flags too.
func (r Row) ShowsChanges() bool { return r.HasFlags && !r.Modified.IsZero() }
