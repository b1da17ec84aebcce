package mail

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/model"
)

// detail is something that Outlook showed above a message and MIME has no place for.
type detail struct {
	label       string // empty keeps it out of the body
	value       string
	header      string // empty keeps it out of the header
	headerValue string // where it differs from value
}

type details []detail

func (d details) text() string {
	var text strings.Builder
	for _, detail := range d {
		if detail.label != "" {
			text.WriteString(detail.label + ": " + detail.value + "\r\n")
		}
	}
	return text.String()
}

func (d details) html() string {
	text := d.text()
	if text == "" {
		return ""
	}
	return "<div>" + strings.ReplaceAll(html.EscapeString(text), "\r\n", "<br>\r\n") + "</div><hr>\r\n"
}

type detailRule struct {
	property      pid.ID
	label, header string
	// format is nil for the usual form of the property's type.
	format formatter
}

// A formatter gives nothing for a value that is not worth showing.
type formatter func(m *message, props mapi.Props, id pid.ID) string

type detailRules []detailRule

func (rules detailRules) fields() (fields model.Fields) {
	for _, rule := range rules {
		inZimbra := rule.header
		if rule.label != "" {
			inZimbra = strings.TrimSuffix(fmt.Sprintf("body line %q, %s", rule.label, rule.header), ", ")
		}
		fields = append(fields, model.To(inZimbra, rule.property)...)
	}
	return fields
}

var (
	// commonRules hold what a person can type into any item.
	commonRules = detailRules{
		{pid.FlagRequest, "Follow up", "X-Message-Flag", nil},
		{pid.FollowUpIcon, "Flag color", "X-Outlook-Flag-Color", oneOf(flagColors)},
		{pid.ToDoTitle, "To do", "X-Outlook-To-Do", formatToDo},
		{pid.ReplyTime, "Reply by", "Reply-By", nil},
		{pid.TaskStartDate, "Start date", "X-Outlook-Start-Date", formatDay},
		{pid.TaskDueDate, "Due date", "X-Outlook-Due-Date", formatDay},
		{pid.FlagCompleteTime, "Completed", "X-Outlook-Completed", nil},
		{pid.ReminderTime, "Reminder", "X-Outlook-Reminder", formatReminder},
		{pid.VerbStream, "Voting buttons", "X-Outlook-Voting-Buttons", formatVotingButtons},
		{pid.VerbResponse, "Vote", "X-Outlook-Vote", nil},
		{pid.Companies, "Companies", "X-Outlook-Companies", nil},
		{pid.Contacts, "Contacts", "X-Outlook-Contacts", nil},
		{pid.ContactLinkName, "Contacts", "X-Outlook-Contacts", nil},
		{pid.Billing, "Billing", "X-Outlook-Billing", nil},
		{pid.Mileage, "Mileage", "X-Outlook-Mileage", nil},
	}
	proposalRules = detailRules{
		{pid.ProposedStart, "Proposed start", "X-Outlook-Proposed-Start", nil},
		{pid.ProposedEnd, "Proposed end", "X-Outlook-Proposed-End", nil},
	}
	// taskRules apply to the task that a task request carries.
	taskRules = detailRules{
		{pid.TaskStatus, "Status", "X-Outlook-Task-Status", oneOf(taskStatuses)},
		{pid.PercentComplete, "Complete", "X-Outlook-Task-Complete", formatPercent},
	}
	noteRules    = detailRules{{pid.NoteColor, "Color", "X-Outlook-Note-Color", oneOf(noteColors)}}
	journalRules = detailRules{
		{pid.LogType, "Type", "X-Outlook-Journal-Type", nil},
		{pid.LogTypeDescription, "Type", "X-Outlook-Journal-Type", nil},
		{pid.LogStart, "Start", "X-Outlook-Journal-Start", nil},
		{pid.LogEnd, "End", "X-Outlook-Journal-End", nil},
		{pid.LogDuration, "Duration", "X-Outlook-Journal-Duration", formatMinutes},
	}
)

// defaults say nothing that is worth a line of the body.
var defaults = map[pid.ID]string{pid.FlagRequest: "Follow up", pid.FollowUpIcon: "red", pid.NoteColor: "yellow"}

func (m *message) details() (list details) {
	switch {
	case m.kind == finding.Note:
		list = m.addDetails(list, noteRules, m.props)
	case m.kind == finding.Journal:
		list = m.addDetails(list, journalRules, m.props)
	case IsReport(m.class):
		list = m.report()
	default:
		list = m.addDetails(list, meetingRules, m.props)
		// Outlook 2003 and older write when and where above this rule themselves.
		if len(list) > 0 && strings.Contains(m.bodyStart(), "*~*~*~*~*") {
			for i := range list {
				list[i].label = ""
			}
		}
		list = m.addDetails(append(m.purpose(), list...), proposalRules, m.props)
	}
	list = m.addDetails(list, commonRules, m.props)
	// A task request carries its task as the first attachment ([MS-OXOTASK] 2.2.3).
	if files := m.item.Attachments; model.IsClass(m.class, "IPM.TaskRequest") && len(files) > 0 && files[0].Embedded != nil {
		list = m.addDetails(list, slices.Concat(commonRules, taskRules), files[0].Embedded.Props)
	}
	return append(list, m.userFields()...)
}

// purposes are what Outlook tells by an icon and a banner. The subject need not say it.
var purposes = []struct{ class, label, value string }{
	{"IPM.Schedule.Meeting.Resp.Pos", "Meeting", "accepted"},
	{"IPM.Schedule.Meeting.Resp.Tent", "Meeting", "tentatively accepted"},
	{"IPM.Schedule.Meeting.Resp.Neg", "Meeting", "declined"},
	{"IPM.Schedule.Meeting.Canceled", "Meeting", "canceled"},
	{"IPM.TaskRequest.Accept", "Task", "accepted"},
	{"IPM.TaskRequest.Decline", "Task", "declined"},
	{"IPM.TaskRequest.Update", "Task", "updated"},
	{"IPM.TaskRequest", "Task", "requested"},
}

func (m *message) purpose() details {
	for _, purpose := range purposes {
		if model.IsClass(m.class, purpose.class) {
			return details{{label: purpose.label, value: purpose.value}}
		}
	}
	return nil
}

func (m *message) addDetails(list details, rules detailRules, props mapi.Props) details {
	for _, rule := range rules {
		if !props.Has(rule.property) {
			continue
		}
		added := detail{label: rule.label, header: rule.header}
		if rule.format != nil {
			added.value = rule.format(m, props, rule.property)
		} else {
			added.value = m.format(props, rule.property)
			if rule.property.Type() == pid.Time {
				added.headerValue = m.local(props.Time(rule.property)).Format(time.RFC1123Z)
			}
		}
		if added.value == defaults[rule.property] {
			added.label = ""
		}
		repeats := func(d detail) bool {
			return d.label == added.label && d.header == added.header && strings.EqualFold(d.value, added.value)
		}
		if added.value != "" && !slices.ContainsFunc(list, repeats) {
			list = append(list, added)
		}
	}
	return list
}

// UserFieldHeader holds the name and the value of a user's own field.
const UserFieldHeader = "X-Outlook-Field"

// userFields stay out of the body of plain mail, where add-ins put most of them.
func (m *message) userFields() (list details) {
	for _, field := range model.UserFields(m.props, m.ctx.Zone) {
		added := detail{value: field.Value, header: UserFieldHeader, headerValue: field.String()}
		if !strings.EqualFold(m.class, "IPM.Note") {
			added.label = field.Name
		}
		list = append(list, added)
	}
	return list
}
