package address

import (
	"slices"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
)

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
