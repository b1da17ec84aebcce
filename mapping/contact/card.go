// Package contact maps Outlook's contacts and distribution lists
// ([MS-OXOCNTC]) to a Card, which renders as Zimbra's attributes or as vCard.
//
//	fields.go                       the mapping tables; docs/internals/architecture.md says how to add a field
//	builder.go, distlist.go         reading a contact, and a list's members
//	email.go, postal.go, dates.go   mail addresses, postal addresses and dates
//	certificates.go, files.go       certificates; the photo, notes and attached files
//	custom.go                       user-defined fields, and the configuration's overrides
//	card.go, vcard.go               writing for Zimbra, and as vCard
package contact

import (
	"slices"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapping/mail"
	"e4l2zimbra/zimbraclient"
)

// Card is a person or a list. Its values are as Zimbra will store them.
type Card struct {
	Photo *mail.File  // nil if it has none
	Files []mail.File // all but the photo

	key     finding.Key
	isList  bool
	private bool
	fileAs  string              // empty for Zimbra's own "last, first"
	attrs   []zimbraclient.Attr // one value a name; without fileAs and notes
	poBoxes map[string]string   // by "home", "work" or "other"; for vCard alone
	notes   string
	members []member
	tags    []string

	photoMayBeRefused bool
}

// The attributes of a contact's photo, and of one that Zimbra has refused as such.
const (
	PhotoAttr        = "image"
	RefusedPhotoAttr = "attachment0"
)

func (c *Card) attr(name string) string {
	for _, attr := range c.attrs {
		if attr.Name == name {
			return attr.Value
		}
	}
	return ""
}

// Links gives the source object ids that a list's members may point at. That an
// entry id holds the object id as text is an assumption, so some may name no object.
func (c *Card) Links() (ids []string) {
	for _, m := range c.members {
		ids = append(ids, m.objectIDs...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Zimbra renders the card. The function link finds the copy of one of Links.
// A member that has none becomes an address or, lacking that, a line of the notes.
func (c *Card) Zimbra(link func(objectID string) (zimbraclient.ID, bool)) zimbraclient.Contact {
	contact := zimbraclient.Contact{Attrs: slices.Clone(c.attrs), Tags: c.tags}
	if p := c.Photo; p != nil {
		contact.Files = []zimbraclient.ContactFile{{Attr: PhotoAttr, Filename: p.Name, MediaType: p.MediaType, Content: p.Content}}
	}
	add := func(name, value string) {
		contact.Attrs = append(contact.Attrs, zimbraclient.Attr{Name: name, Value: value})
	}
	var withoutAddress []member
	seen := map[zimbraclient.Member]bool{}
	for _, m := range c.members {
		if entry, ok := m.zimbraMember(link); !ok {
			withoutAddress = append(withoutAddress, m)
		} else if !seen[entry] {
			seen[entry] = true
			contact.Members = append(contact.Members, entry)
		}
	}
	if c.isList {
		add("type", "group")
	}
	if c.fileAs != "" {
		add("fileAs", "8:"+c.fileAs) // 8 says that free text follows
	}
	notes := c.notesWith(withoutAddress)
	if len(c.FilesApart()) > 0 {
		notes = strings.TrimSpace(notes + "\n" + whereFilesAre)
	}
	if notes != "" {
		add("notes", notes)
	}
	return contact
}

func (c *Card) notesWith(withoutAddress []member) string {
	lines := []string{c.notes}
	for _, m := range withoutAddress {
		lines = append(lines, "Member without an address: "+m.label())
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
