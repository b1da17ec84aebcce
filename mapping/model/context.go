// Package model holds what the mappings of all kinds have in common: what they are told
// about the migration, how they account for properties, and an item's kind and tags.
package model

import (
	"io"
	"strings"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/address"
)

// ContactFilesFolder begins the name of each mail folder that holds contacts' files.
const ContactFilesFolder = "Contact files"

// Context is all that a mapping knows beside the item. The same item in the
// same context always gives the same bytes, so it holds no clock.
type Context struct {
	Key   finding.Key
	Owner string // the Zimbra account's address
	// Archive is set for an archive's items, which are not the Owner's own, and is
	// the person whose they were, as far as the mailbox list says.
	Archive *address.Mailbox
	// Zone serves items that name none.
	Zone *time.Location
	// Cut is the day of the migration's first run, where old series are split.
	Cut       time.Time
	Directory *address.Directory
	// Sent is set for items below the Sent Items folder.
	Sent bool
	// Shared is set for items of a folder that others can see.
	Shared bool
	// FilesOnly asks for the message that holds a contact's files, in place of the contact.
	FilesOnly bool
	// ContactFields sends further properties, by their name in reports, to
	// Zimbra's contact attributes.
	ContactFields *Overrides
	// Importable renders an embedded item as a file to import, and gives no write
	// for a kind that has no such format. mapping.Map sets it, since the packages
	// of those kinds import the one that maps attachments.
	Importable func(item *mapi.Item, ctx *Context, found *finding.List) (extension string, write func(io.Writer) error, err error)
}

// Self gives the person whose store holds the item.
func (c *Context) Self() address.Mailbox {
	if c.Archive != nil {
		return *c.Archive
	}
	return address.Mailbox{Address: c.Owner}
}

// Overrides are the administrator's rules for folders or for contact fields.
type Overrides = address.Overrides

// NewOverrides ignores letter case, and blanks and slashes at either end of a name or path.
func NewOverrides(rules []address.Override) *Overrides {
	return address.NewOverrides(rules, func(from string) string { return strings.ToLower(strings.Trim(from, " /")) })
}
