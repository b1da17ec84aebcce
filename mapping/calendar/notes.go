package calendar

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/mimewrite"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/stream"
)

// note is something that a person entered and Zimbra has no field for.
type note struct {
	property pid.ID
	label    string
	format   func(mapi.Props, pid.ID) string
}

var commonNotes = []note{
	{pid.Contacts, "Contacts", texts},
	{pid.ContactLinkName, "Contacts", texts},
	{pid.Companies, "Companies", texts},
	{pid.Mileage, "Mileage", texts},
	{pid.Billing, "Billing information", texts},
}

var appointmentNotes = append([]note{
	{pid.AppointmentColor, "Label", colorLabel},
	{pid.MeetingWorkspaceURL, "Meeting workspace", texts},
	{pid.NetShowURL, "Online meeting", texts},
	{pid.Directory, "Online meeting server", texts},
	{pid.CollaborateDoc, "Online meeting document", texts},
}, commonNotes...)

var taskNotes = append([]note{
	{pid.TaskOwner, "Owner", personName},
	{pid.TaskAssigner, "Assigned by", personName},
	{pid.DisplayTo, "Assigned to", texts},
	{pid.DisplayCc, "Update list", texts},
	{pid.DisplayBcc, "Told of completion", texts},
	{pid.TaskRole, "Role", texts},
	{pid.TaskEstimatedEffort, "Total work", effort},
	{pid.TaskActualEffort, "Actual work", effort},
}, commonNotes...)

// noteLines gives the notes that an item has, and then its user-defined fields.
func (m *mapper) noteLines(notes []note, props mapi.Props) (lines []string) {
	for _, note := range notes {
		if value := note.format(props, note.property); value != "" {
			lines = append(lines, note.label+": "+value)
		}
	}
	lines = slices.Compact(lines)
	for _, field := range model.UserFields(props, m.ctx.Zone) {
		lines = append(lines, field.String())
	}
	return lines
}

func texts(props mapi.Props, id pid.ID) string {
	return strings.TrimSpace(strings.Join(props.Texts(id), "; "))
}

// personName leaves out what Outlook writes where its profile has no name.
func personName(props mapi.Props, id pid.ID) string {
	if name := texts(props, id); name != "Unknown" {
		return name
	}
	return ""
}

func effort(props mapi.Props, id pid.ID) string {
	switch minutes := props.Int(id); {
	case minutes <= 0:
		return ""
	case minutes%60 == 0 && minutes > 60:
		return fmt.Sprintf("%d hours", minutes/60)
	default:
		return fmt.Sprintf("%d minutes", minutes)
	}
}

// colorLabels are the calendar labels of Outlook 2002 and 2003 ([MS-OXOCAL] 2.2.1.50).
var colorLabels = map[int64]string{
	1: "Important", 2: "Business", 3: "Personal", 4: "Vacation", 5: "Must Attend",
	6: "Travel Required", 7: "Needs Preparation", 8: "Birthday", 9: "Anniversary", 10: "Phone Call",
}

func colorLabel(props mapi.Props, id pid.ID) string { return colorLabels[props.Int(id)] }

// addNotes puts lines below the body, in each of its forms.
func (d *details) addNotes(lines ...string) {
	if len(lines) == 0 {
		return
	}
	text := strings.Join(lines, "\n")
	if d.html.Write != nil {
		d.html = followedBy(d.html, "<p>"+strings.ReplaceAll(html.EscapeString(text), "\n", "<br>\n")+"</p>\n")
	}
	if d.text.Write != nil {
		text = "\n\n" + text
	}
	d.text = followedBy(d.text, text)
}

func followedBy(content stream.Content, text string) stream.Content {
	return mimewrite.Concat(content, mimewrite.String(text))
}
