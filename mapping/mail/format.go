package mail

import (
	"encoding/binary"
	"fmt"
	"strings"
	"time"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/address"
)

const (
	dayLayout  = "Mon 2006-01-02"
	timeLayout = dayLayout + " 15:04 -0700"
)

// format gives a value as a person would read it; nothing for a binary one.
func (m *message) format(value any) string {
	switch value := value.(type) {
	case string:
		return strings.TrimSpace(value)
	case int64, float64, bool:
		return fmt.Sprint(value)
	case time.Time:
		if moment := (mapi.Props{{}: value}).Time(pid.ID{}); !moment.IsZero() {
			return m.local(moment).Format(timeLayout)
		}
	case []any:
		var members []string
		for _, member := range value {
			if text := m.format(member); text != "" {
				members = append(members, text)
			}
		}
		return strings.Join(members, "; ")
	}
	return ""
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
	return m.format(props[id])
}

func formatWhen(m *message, props mapi.Props, id pid.ID) string {
	start, end := props.Time(id), props.Time(pid.AppointmentEndWhole)
	switch {
	case start.IsZero() || end.IsZero():
		return m.format(props[id])
	case !props.Bool(pid.AppointmentSubType):
		return m.format(start) + " to " + m.format(end)
	}
	// The midnights are the organizer's, so noon finds the day from any zone near by.
	const noon = 12 * time.Hour
	first, last := m.local(start.Add(noon)).Format(dayLayout), m.local(end.Add(-noon)).Format(dayLayout)
	if first == last || end.Sub(start) < 2*noon {
		return first + ", all day"
	}
	return first + " to " + last + ", all day"
}

func formatMinutes(_ *message, props mapi.Props, id pid.ID) string {
	return fmt.Sprintf("%d min", props.Int(id))
}

var colors = map[int64]string{0: "blue", 1: "green", 2: "pink", 3: "yellow", 4: "white"}

func formatColor(_ *message, props mapi.Props, id pid.ID) string { return colors[props.Int(id)] }

// formatVotingButtons reads the 8-bit names of [MS-OXOMSG] 2.2.1.74.1. The
// stream also holds the standard verbs, such as Reply.
func formatVotingButtons(m *message, props mapi.Props, id pid.ID) string {
	const headerSize, voteType, trailerSize = 6, 4, 29
	data := props.Bytes(id)
	if len(data) < headerSize {
		return ""
	}
	var names []string
	count, data := binary.LittleEndian.Uint32(data[2:]), data[headerSize:]
	for range count {
		name, size := readVerb(data)
		if size == 0 || size+trailerSize > len(data) {
			m.found.Add(DamagedOption, "%s", id)
			break
		}
		if binary.LittleEndian.Uint32(data) == voteType {
			names = append(names, name)
		}
		data = data[size+trailerSize:]
	}
	return address.Decode(strings.Join(names, "; "), m.item.CodePage)
}

// readVerb reads a verb's type and its four counted strings, of which the
// first is its name. The size is 0 where they are cut short.
func readVerb(data []byte) (name string, size int) {
	size = 4
	for i := range 4 {
		if size >= len(data) || size+1+int(data[size]) > len(data) {
			return "", 0
		}
		end := size + 1 + int(data[size])
		if i == 0 {
			name = string(data[size+1 : end])
		}
		size = end
	}
	return name, size
}
