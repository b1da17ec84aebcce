package mapitest

import (
	"cmp"
	"slices"
	"strings"
	"testing"
)

// Contact is a person or a distribution list, with Zimbra's names for its attributes.
type Contact struct {
	Attrs   map[string]string
	Photo   []byte
	Files   []MailFile
	Members []Person
}

var wantedAttrs = map[string]string{
	"display_name": "fullName", "prefix": "namePrefix", "given": "firstName", "middle": "middleName", "surname": "lastName",
	"suffix": "nameSuffix", "email1": "email", "im": "imAddress1", "work_url": "workURL",
	"profession": "otherProfession", "manager": "otherMgrName", "assistant": "otherAsstName",
	"phonetic_given": "phoneticFirstName", "phonetic_surname": "phoneticLastName",
}

// attrOf turns a want's name, such as home_postal_code, into Zimbra's.
func attrOf(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words[1:] {
		words[i+1] = strings.ToUpper(word[:1]) + word[1:]
	}
	return cmp.Or(wantedAttrs[name], strings.Join(words, ""))
}

// CheckVCard reports each way in which an exported contact or list falls short of a want.
func CheckVCard(t testing.TB, raw []byte, want Want) {
	t.Helper()
	contact, err := ParseVCard(raw)
	if err != nil {
		t.Errorf("the vCard cannot be read: %v", err)
		return
	}
	CheckContact(t, contact, want)
}

// CheckContact does the same for one that is read already.
func CheckContact(t testing.TB, contact *Contact, want Want) {
	t.Helper()
	for _, fault := range ContactFaults(contact, want) {
		t.Error(fault)
	}
}

// ContactFaults lists each way in which a contact or a list falls short of a want.
func ContactFaults(contact *Contact, want Want) []string {
	// Formatted notes are kept as a file too, like a mail's body.rtf.
	files := slices.DeleteFunc(slices.Clone(contact.Files), func(file MailFile) bool { return file.Name == "notes.rtf" })
	c := &mailCheck{Mail: &Mail{Text: contact.Attrs["notes"], Files: files}}
	for name, value := range want.Contact {
		c.attribute(contact, name, strings.ReplaceAll(value, "\r\n", "\n"))
	}
	if contact.Attrs["type"] == "group" {
		c.kind(classes["distlist"], want)
	} else {
		c.kind(classes["contact"], want)
	}
	// A card has no subject. Outlook makes it of the names, in the order of the user's language.
	for word := range strings.FieldsSeq(want.Subject) {
		if !strings.Contains(contact.Attrs["fullName"]+contact.Attrs["fileAs"]+contact.Attrs["nickname"]+c.Text, word) {
			c.fault("no name has %q of the subject", word)
		}
	}
	c.bodies(want)
	if want.Photo != nil {
		c.digest("the photo", contact.Photo, *want.Photo)
	}
	if want.Attachments != nil {
		c.attachments(want.Attachments)
	}
	c.equal("the list's name", contact.Attrs["nickname"], want.ListName)
	c.members(contact.Members, want.Members)
	return c.faults
}

func (c *mailCheck) attribute(contact *Contact, name, want string) {
	got := contact.Attrs[attrOf(name)]
	switch {
	case name == "file_as":
		got = strings.TrimPrefix(got, "8:")
	case name == "spouse" && strings.Contains(c.Text, "Spouse: "+want):
		return
	}
	c.equal(name, got, want)
}

func (c *mailCheck) members(got, want []Person) {
	if len(got) != len(want) {
		c.fault("the members are %v, want %v", got, want)
	}
	for _, person := range want {
		if !slices.ContainsFunc(got, func(member Person) bool {
			return strings.EqualFold(member.Email, person.Email) && (person.Name == "" || member.Name == person.Name)
		}) {
			c.fault("%v is not among the members %v", person, got)
		}
	}
}
