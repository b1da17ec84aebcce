package zimbraclient

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"e4l2zimbra/stream"
)

// Contact is a person or a group.
type Contact struct {
	Attrs   []Attr
	Files   []ContactFile
	Members []Member
	Tags    []string
}

// ContactFile is a contact's photo (the attribute "image") or another file.
type ContactFile struct {
	Attr      string
	Filename  string
	MediaType string
	Content   stream.Content
}

// Member of a group is a contact of the same mailbox or, with no ID, an address.
type Member struct {
	Contact ID
	Address string
}

// CreateContact stores a contact or a group. Sent twice, it is stored twice.
type CreateContact struct {
	Folder ID
	Contact
}

func (r CreateContact) encode(w *requestWriter) decoder {
	w.begin("CreateContact")
	w.open("cn", number("l", r.Folder), optional("tn", joinTags(r.Tags)))
	for _, field := range r.Attrs {
		w.text("a", field.Value, attr{"n", field.Name})
	}
	w.contactFiles(r.Files)
	w.members(r.Members, attr{})
	return storedContactID
}

// ModifyContact sets the given attributes and files, removes those named in
// Clear, and keeps all others. It replaces the tags, and a group's members.
type ModifyContact struct {
	ID ID
	Contact
	Clear []string
}

func (r ModifyContact) encode(w *requestWriter) decoder {
	w.begin("ModifyContact")
	w.open("cn", number("id", r.ID), attr{"tn", joinTags(r.Tags)})
	for _, name := range r.Clear {
		w.leaf("a", attr{"n", name})
	}
	add := attr{"op", "+"}
	seen := map[string]bool{}
	for _, field := range r.Attrs {
		w.text("a", field.Value, attr{"n", field.Name}, when(seen[field.Name], add))
		seen[field.Name] = true
	}
	w.contactFiles(r.Files)
	if slices.Contains(r.Attrs, Attr{"type", "group"}) {
		w.leaf("m", attr{"op", "reset"})
	}
	w.members(r.Members, add)
	return storedContactID
}

func (w *requestWriter) contactFiles(files []ContactFile) {
	for _, file := range files {
		w.leaf("a", attr{"n", file.Attr}, attr{"aid", w.upload(file.Content, file.Filename, file.MediaType)})
	}
}

func (w *requestWriter) members(members []Member, operation attr) {
	for _, member := range members {
		if member.Contact != 0 {
			w.leaf("m", operation, attr{"type", "C"}, number("value", member.Contact))
		} else {
			w.leaf("m", operation, attr{"type", "I"}, attr{"value", member.Address})
		}
	}
}

func storedContactID(response *memberResponse) (Result, bool) { return response.Contact.result() }

// StoredContact is a contact as Zimbra holds it. Its Stamp is its vcardUID.
type StoredContact struct {
	Stored
	Attrs   []Attr
	Files   []Part
	Members []Member
}

// GetContact reads a contact into Result.Contact. A missing one is CodeNoSuchContact.
type GetContact struct{ ID ID }

func (r GetContact) encode(w *requestWriter) decoder {
	w.begin("GetContacts", attr{"sync", "1"}, attr{"returnHiddenAttrs", "1"})
	w.leaf("cn", number("id", r.ID))
	return func(response *memberResponse) (Result, bool) {
		result, complete := storedContactID(response)
		result.Contact = response.Contact.contact()
		return result, complete
	}
}

// Contacts lists contacts and groups by ascending id. Query.Header names the
// attribute that is read into Stamp.
func (a *Account) Contacts(ctx context.Context, query Query) iter.Seq2[Stored, error] {
	return listing(func(yield func(Stored) bool) error {
		emit := func(contact *StoredContact) bool {
			return !query.admits(contact.Stored) || yield(contact.withStamp(query.Header))
		}
		if query.IDs != nil {
			// A missing contact would fail a request for a list.
			return a.readEach(ctx, query.idPages(), func(id ID) Request { return GetContact{id} },
				func(read Result) bool { return emit(read.Contact) })
		}
		// Zimbra cannot page this, and a search would miss what is not yet indexed.
		w := newRequest("GetContacts", mailNamespace, attr{"sync", "1"}, when(query.Folder != 0, number("l", query.Folder)))
		w.leaf("a", attr{"n", cmp.Or(query.Header, uidAttr)})
		response, err := a.session.call[contactsResponse](ctx, w)
		if err != nil {
			return err
		}
		slices.SortFunc(response.Contacts, func(a, b wireContact) int { return cmp.Compare(a.ID, b.ID) })
		for i := range response.Contacts {
			if !emit(response.Contacts[i].contact()) {
				break
			}
		}
		return nil
	})
}

const uidAttr = "vcardUID"

func (c *StoredContact) withStamp(name string) Stored {
	stored := c.Stored
	stored.Stamp = ""
	if at := slices.IndexFunc(c.Attrs, func(a Attr) bool { return a.Name == name }); at >= 0 {
		stored.Stamp = c.Attrs[at].Value
	}
	return stored
}

type contactsResponse struct {
	XMLName  struct{}      `xml:"GetContactsResponse"`
	Contacts []wireContact `xml:"cn"`
}

type wireContact struct {
	wireItem
	Attrs []struct {
		Part
		Name  string `xml:"n,attr"`
		Value string `xml:",chardata"`
	} `xml:"a"`
	Members []struct {
		Type  string `xml:"type,attr"`
		Value string `xml:"value,attr"`
	} `xml:"m"`
}

func (c *wireContact) contact() *StoredContact {
	contact := &StoredContact{Stored: c.stored()}
	for _, field := range c.Attrs {
		if field.Number == "" {
			contact.Attrs = append(contact.Attrs, Attr{field.Name, field.Value})
			continue
		}
		field.Item, field.Attr = contact.ID, field.Name
		contact.Files = append(contact.Files, field.Part)
	}
	for _, member := range c.Members {
		if id, err := parseID(member.Value); err == nil && member.Type == "C" {
			contact.Members = append(contact.Members, Member{Contact: id})
		} else {
			contact.Members = append(contact.Members, Member{Address: member.Value})
		}
	}
	contact.Stored = contact.withStamp(uidAttr)
	return contact
}
