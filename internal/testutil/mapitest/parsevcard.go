package mapitest

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/emersion/go-vcard"
)

var postalParts = []string{"", "", "Street", "City", "State", "PostalCode", "Country"}

// structuredAttrs names the parts of a structured vCard property.
var structuredAttrs = map[string][]string{
	"N":   {"lastName", "firstName", "middleName", "namePrefix", "nameSuffix"},
	"ORG": {"company", "department"},
}

// plainAttrs names the first, second and third value of a property with these sorted types.
var plainAttrs = map[string][]string{
	"FN": {"fullName"}, "SORT-STRING": {"fileAs"}, "NICKNAME": {"nickname"}, "NOTE": {"notes"}, "X-ADDRESSBOOKSERVER-KIND": {"type"},
	"TITLE": {"jobTitle"}, "ROLE": {"otherProfession"}, "BDAY": {"birthday"}, "URL work": {"workURL"},
	"EMAIL internet pref": {"email"}, "EMAIL internet": {"email2", "email3"},
	"TEL voice work": {"workPhone", "workPhone2"}, "TEL home voice": {"homePhone", "homePhone2"},
	"TEL cell": {"mobilePhone"}, "TEL voice": {"otherPhone"}, "TEL fax work": {"workFax"}, "TEL x-assistant": {"assistantPhone"},
	"X-PHONETIC-FIRST-NAME": {"phoneticFirstName"}, "X-PHONETIC-LAST-NAME": {"phoneticLastName"}, "X-PHONETIC-ORG": {"phoneticCompany"},
	"X-MANAGER": {"otherMgrName"}, "X-ASSISTANT": {"otherAsstName"},
	"X-ZIMBRA-ANNIVERSARY": {"anniversary"}, "X-ZIMBRA-OFFICE": {"office"}, "X-ZIMBRA-IMADDRESS1": {"imAddress1"},
}

// ParseVCard reads, with go-vcard, the properties that a want can speak of.
func ParseVCard(raw []byte) (*Contact, error) {
	card, err := vcard.NewDecoder(bytes.NewReader(raw)).Decode()
	if err != nil {
		return nil, err
	}
	contact := &Contact{Attrs: map[string]string{}}
	for name, fields := range card {
		for _, field := range fields {
			err = cmp.Or(err, contact.read(name, field))
		}
	}
	return contact, err
}

func (c *Contact) read(name string, field *vcard.Field) (err error) {
	types := slices.Sorted(slices.Values(field.Params.Types()))
	switch name {
	case "PHOTO":
		c.Photo, err = base64.StdEncoding.DecodeString(field.Value)
	case "X-ATTACH":
		file := MailFile{Name: field.Params.Get("X-FILENAME"), MediaType: field.Params.Get("FMTTYPE")}
		file.Data, err = base64.StdEncoding.DecodeString(field.Value)
		c.Files = append(c.Files, file)
	case "X-ADDRESSBOOKSERVER-MEMBER":
		member := Person{Name: strings.Join(field.Params["CN"], ",")}
		member.Email, err = url.PathUnescape(strings.TrimPrefix(field.Value, "mailto:"))
		c.Members = append(c.Members, member)
	case "ADR":
		c.readParts(strings.Join(types, ""), postalParts, field.Value)
	case "N", "ORG":
		c.readParts("", structuredAttrs[name], field.Value)
	default:
		attrs := plainAttrs[strings.Join(append([]string{name}, types...), " ")]
		if free := slices.IndexFunc(attrs, func(attr string) bool { return c.Attrs[attr] == "" }); free >= 0 {
			c.Attrs[attrs[free]] = unescapeSemicolons(field.Value)
		}
	}
	return err
}

var structuredPart = regexp.MustCompile(`((?:\\;|[^;])*);`)

func (c *Contact) readParts(prefix string, attrs []string, value string) {
	for i, match := range structuredPart.FindAllStringSubmatch(value+";", len(attrs)) {
		c.Attrs[prefix+attrs[i]] = unescapeSemicolons(match[1])
	}
}

// unescapeSemicolons undoes the one escape that go-vcard leaves.
func unescapeSemicolons(text string) string { return strings.ReplaceAll(text, `\;`, ";") }
