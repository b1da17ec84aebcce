package calendar

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/address"
)

// attendeeLists name a meeting's people. They also have those who were not
// invited by mail, and so have no recipient row ([MS-OXOCAL] 2.2.1.16).
var attendeeLists = []pid.ID{
	pid.AllAttendeesString, pid.ToAttendeesString, pid.CcAttendeesString,
	pid.RequiredAttendees, pid.OptionalAttendees, pid.ResourceAttendees,
}

// displayLists repeat the recipient rows of each type.
var displayLists = map[int64]pid.ID{address.To: pid.DisplayTo, address.Cc: pid.DisplayCc, address.Bcc: pid.DisplayBcc}

// namesWithoutRow gives the attendees of whom an event has only the name.
func (m *mapper) namesWithoutRow(item *mapi.Item) (names []string) {
	// A changed occurrence inherits the series' lists, with those whom it has dropped.
	rows, lists := slices.Concat(item.Recipients, m.item.Recipients), attendeeLists
	if len(rows) == 0 {
		lists = slices.Concat(lists, []pid.ID{pid.DisplayTo, pid.DisplayCc, pid.DisplayBcc})
	}
	known := map[string]bool{}
	for _, name := range splitNames(item.Props, pid.SentRepresentingName) {
		known[strings.ToLower(name)] = true
	}
	for _, row := range rows {
		for _, name := range splitNames(row, pid.DisplayName, pid.RecipientDisplayName, pid.EmailAddress, pid.SMTPAddress) {
			known[strings.ToLower(name)] = true
		}
	}
	for _, name := range splitNames(item.Props, lists...) {
		if key := strings.ToLower(name); !known[key] {
			known[key], names = true, append(names, name)
		}
	}
	return names
}

func splitNames(props mapi.Props, lists ...pid.ID) (names []string) {
	for _, list := range lists {
		for name := range strings.SplitSeq(props.Text(list), ";") {
			if name = strings.Trim(name, `'" `); name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}

// withDisplayLists gives an item's properties, with the lists of names that
// only its recipient rows have. Servers compute these lists, and need not.
func withDisplayLists(item *mapi.Item) mapi.Props {
	names := map[pid.ID][]any{}
	for _, row := range item.Recipients {
		list, listed := displayLists[address.RecipientType(row)]
		name := cmp.Or(row.Text(pid.DisplayName), row.Text(pid.SMTPAddress), row.Text(pid.EmailAddress))
		if listed && name != "" && item.Props.Text(list) == "" {
			names[list] = append(names[list], name)
		}
	}
	props := maps.Clone(item.Props)
	for list, values := range names {
		props[list] = values
	}
	return props
}
