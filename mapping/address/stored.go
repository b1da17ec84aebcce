package address

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/mapi/entryid"
	"e4l2zimbra/mapi/pid"
)

// storedPerson is what an item itself says of one person.
type storedPerson struct {
	name string
	smtp string
	old  string // an address of another type, such as an X.500 name
}

// isNobody also finds the stray punctuation that Outlook takes for a recipient.
func (p storedPerson) isNobody() bool {
	return p.smtp == "" && !strings.ContainsFunc(p.name+p.old, func(r rune) bool { return !unicode.IsPunct(r) && !unicode.IsSpace(r) })
}

func (r *Resolver) read(role pid.Person, props mapi.Props) storedPerson {
	p := storedPerson{name: unquote(props.Text(role.Name))}
	if p.name == "Unknown" && props.Text(role.AddressType) == "UNKNOWN" {
		return storedPerson{} // Outlook's word for nobody, in a profile without an account
	}
	p.addAddress(props.Text(role.AddressType), props.Text(role.Address))
	p.addAddress("SMTP", props.Text(role.SMTP))
	if p.smtp == "" || p.name == "" {
		p.addEntryID(props.Bytes(role.EntryID), r.item.CodePage)
	}
	if p.smtp == "" {
		// A search key is "TYPE:ADDRESS" in capitals ([MS-OXOABK] 2.2.3.5).
		if addressType, address, ok := strings.Cut(string(props.Bytes(role.SearchKey)), ":"); ok && utf8.ValidString(address) {
			p.addAddress(addressType, strings.ToLower(address))
		}
	}
	return p
}

// addAddress takes an address unless one of its sort is known already.
func (p *storedPerson) addAddress(addressType, address string) {
	if address == "" {
		return
	}
	// Outlook writes a fax number as name@number.
	if smtp, ok := SMTP(address); ok && !strings.EqualFold(addressType, "FAX") {
		p.smtp = cmp.Or(p.smtp, smtp)
		return
	}
	if x500, ok := decapsulate(address); ok {
		address = x500
	}
	p.old = cmp.Or(p.old, unquote(address))
}

func (p *storedPerson) addEntryID(raw []byte, codePage int) {
	id, err := entryid.Parse(raw)
	if err != nil || id.Kind == entryid.Message {
		return
	}
	if !id.Unicode {
		id.Name, id.Address = codepage.Decode(id.Name, codePage), codepage.Decode(id.Address, codePage)
	}
	p.name = cmp.Or(p.name, unquote(id.Name))
	p.addAddress(id.AddressType, id.Address)
}

// The values of RecipientType ([MS-OXOMSG] 2.2.3.1).
const (
	Originator = 0
	To         = 1
	Cc         = 2
	Bcc        = 3
)

// RecipientType gives a row's type without its resend flags. The default is To.
func RecipientType(props mapi.Props) int64 {
	if !props.Has(pid.RecipientType) {
		return To
	}
	return props.Int(pid.RecipientType) & 0x0F
}

// IsOriginator finds the row that repeats the sender. The tables of some
// stores give every row the type 0, so it counts only beside other types.
func IsOriginator(rows []mapi.Props, row mapi.Props) bool {
	return RecipientType(row) == Originator && (RecipientType(rows[0]) != Originator || RecipientType(rows[len(rows)-1]) != Originator)
}

// List is the recipients of one type: their header, and the property that repeats their names.
type List struct {
	Type   int64
	Header string
	Names  pid.ID
}

// Lists has To first.
var Lists = [...]List{{To, "To", pid.DisplayTo}, {Cc, "Cc", pid.DisplayCc}, {Bcc, "Bcc", pid.DisplayBcc}}

// ListOf gives the list in which a recipient row belongs: To, unless it is Cc or Bcc.
func ListOf(row mapi.Props) List {
	rowType := RecipientType(row)
	return Lists[max(slices.IndexFunc(Lists[:], func(list List) bool { return list.Type == rowType }), 0)]
}
