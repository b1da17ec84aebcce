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

// namesWithoutRow gives the attendees of whom an event has only the name.
func (m *mapper) namesWithoutRow(item *mapi.Item) (names []string) {
	// A changed occurrence inherits the series' lists, with those whom it has dropped.
	rows := slices.Concat(item.Recipients, m.item.Recipients)
	lists := attendeeLists
	if len(rows) == 0 {
		lists = slices.Concat(lists, []pid.ID{pid.DisplayTo, pid.DisplayCc, pid.DisplayBcc})
	}
	known := map[string]bool{}
	for _, name := range namesIn(item.Props, pid.SentRepresentingName) {
		known[strings.ToLower(name)] = true
	}
	for _, row := range rows {
		for _, name := range namesIn(row, pid.DisplayName, pid.RecipientDisplayName, pid.EmailAddress, pid.SMTPAddress) {
			known[strings.ToLower(name)] = true
		}
	}
	for _, name := range namesIn(item.Props, lists...) {
		if key := strings.ToLower(name); !known[key] {
			known[key] = true
			names = append(names, name)
		}
	}
	return names
}

// namesIn gives the names in these lists, without the quotes that Outlook puts round some.
func namesIn(props mapi.Props, lists ...pid.ID) (names []string) {
	for _, list := range lists {
		for _, quoted := range address.SplitNames(props.Text(list)) {
			if name := strings.Trim(quoted, `'" `); name != "" {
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
	props := maps.Clone(item.Props)
	for _, row := range item.Recipients {
		list := address.ListOf(row)
		name := cmp.Or(row.Text(pid.DisplayName), row.Text(pid.SMTPAddress), row.Text(pid.EmailAddress))
		if list.Type == address.RecipientType(row) && name != "" && item.Props.Text(list.Names) == "" {
			names[list.Names] = append(names[list.Names], name)
		}
	}
	for id, values := range names {
		props[id] = values
	}
	return props
}
