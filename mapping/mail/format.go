package mail

import (
	"cmp"
	"fmt"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapi/structure"
	"e4l2zimbra/mapping/model"
)

const (
	dayLayout  = "Mon 2006-01-02"
	timeLayout = dayLayout + " 15:04 -0700"
)

// format gives a time with its zone, since mail is read anywhere.
func (m *message) format(props mapi.Props, id pid.ID) string {
	if moment := props.Time(id); !moment.IsZero() {
		return m.local(moment).Format(timeLayout)
	}
	return model.Format(props[id], m.ctx.Zone)
}

// formatDay shows a date that Outlook stores as midnight UTC in every zone.
func formatDay(_ *message, props mapi.Props, id pid.ID) string {
	if day := props.Time(id); !day.IsZero() {
		return day.Format(dayLayout)
	}
	return ""
}

// formatReminder leaves out meetings, whose reminder is the calendar's.
func formatReminder(m *message, props mapi.Props, id pid.ID) string {
	if !props.Bool(pid.ReminderSet) || props.Has(pid.AppointmentStartWhole) {
		return ""
	}
	return m.format(props, id)
}

func formatMinutes(_ *message, props mapi.Props, id pid.ID) string {
	return fmt.Sprintf("%d min", props.Int(id))
}

func formatPercent(_ *message, props mapi.Props, id pid.ID) string {
	return fmt.Sprintf("%.0f%%", props.Float(id)*100)
}

// formatToDo shows the title of a flagged item where its user has changed it.
func formatToDo(m *message, props mapi.Props, id pid.ID) string {
	subject := cmp.Or(props.Text(pid.Subject), props.Text(pid.NormalizedSubject))
	if title := m.format(props, id); !strings.Contains(subject, title) {
		return title
	}
	return ""
}

var (
	noteColors   = map[int64]string{0: "blue", 1: "green", 2: "pink", 3: "yellow", 4: "white"}
	flagColors   = map[int64]string{1: "purple", 2: "orange", 3: "green", 4: "yellow", 5: "blue", 6: "red"}
	taskStatuses = map[int64]string{0: "not started", 1: "in progress", 2: "completed", 3: "waiting on someone else", 4: "deferred"}
)

func oneOf(names map[int64]string) formatter {
	return func(_ *message, props mapi.Props, id pid.ID) string { return names[props.Int(id)] }
}

// formatVotingButtons reads [MS-OXOMSG] 2.2.1.74. The stream also holds the
// standard verbs, such as Reply.
func formatVotingButtons(m *message, props mapi.Props, id pid.ID) string {
	const voteType, trailerSize = 4, 29
	in := structure.Reader{Rest: props.Bytes(id)}
	in.Uint16() // the version
	var names []string
	var buttons []int // indexes in names
	for range in.Uint32() {
		next := in
		verbType := next.Uint32()
		name := next.Bytes(next.Uint8())
		for range 3 { // further strings
			next.Bytes(next.Uint8())
		}
		next.Bytes(trailerSize)
		if next.Err != nil {
			m.found.Add(DamagedOption, "%s", id)
			break
		}
		in = next
		if verbType == voteType {
			buttons = append(buttons, len(names))
		}
		names = append(names, codepage.Decode(string(name), m.item.CodePage))
	}
	if wide := readWideNames(in, len(names)); wide != nil {
		names = wide
	}
	shown := make([]string, len(buttons))
	for i, verb := range buttons {
		shown[i] = names[verb]
	}
	return strings.Join(shown, "; ")
}

// readWideNames reads the part that has each name twice more, in Unicode. It
// gives nil where that is absent or cut short.
func readWideNames(in structure.Reader, count int) (names []string) {
	const wideVersion = 0x0104
	version := in.Uint16()
	for range count {
		names = append(names, codepage.Decode(string(in.Bytes(2*in.Uint8())), codepage.UTF16LE))
		in.Bytes(2 * in.Uint8())
	}
	if version != wideVersion || in.Err != nil {
		return nil
	}
	return names
}
