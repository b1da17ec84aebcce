package model

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapi/recurrence"
	"e4l2zimbra/mapi/timezone"
)

// Private reports whether Outlook hides an item from those who share its folder.
func Private(props mapi.Props) bool {
	const private = 2
	return props.Bool(pid.Private) || props.Int(pid.Sensitivity) == private
}

// Subject falls back on the subject's two parts ([MS-OXCMSG] 2.2.1.9, 2.2.1.10).
func Subject(props mapi.Props) string {
	return cmp.Or(props.Text(pid.Subject), props.Text(pid.SubjectPrefix)+props.Text(pid.NormalizedSubject))
}

func FirstTime(props mapi.Props, ids ...pid.ID) time.Time {
	for _, id := range ids {
		if moment := props.Time(id); !moment.IsZero() {
			return moment
		}
	}
	return time.Time{}
}

// IsUserField reports whether a property is a field that a user or a form
// defined. Programs name theirs by URI, and keep binary values.
func IsUserField(id pid.ID, value any) bool {
	if id.Set != pid.SetPublicStrings || id.Name == "" || id == pid.Keywords {
		return false
	}
	isURI := strings.HasPrefix(id.Name, "urn:") || strings.HasPrefix(id.Name, "DAV:") || strings.Contains(id.Name, "://")
	return !isURI && HasTextForm(value)
}

type UserField struct{ Name, Value string }

func (f UserField) String() string { return f.Name + ": " + f.Value }

// UserFields gives those that have a value, in alphabetical order.
func UserFields(props mapi.Props, zone *time.Location) (fields []UserField) {
	for id, value := range props {
		if IsUserField(id, value) && Format(value, zone) != "" {
			fields = append(fields, UserField{id.Name, Format(value, zone)})
		}
	}
	slices.SortFunc(fields, func(a, b UserField) int { return cmp.Compare(a.String(), b.String()) })
	return fields
}

// HasTextForm reports whether a value is text, or one that Format can show.
func HasTextForm(value any) bool {
	_, isText := value.(string)
	return isText || Format(value, time.UTC) != ""
}

// Format gives a value as a person in the zone would write it. It gives nothing
// for a binary value or for Outlook's "no date". A nil zone is UTC.
func Format(value any, zone *time.Location) string {
	switch value := value.(type) {
	case string:
		return strings.TrimSpace(value)
	case int64:
		return strconv.FormatInt(value, 10)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case bool:
		if value {
			return "yes"
		}
		return "no"
	case time.Time:
		return formatTime(value, cmp.Or(zone, time.UTC))
	case []any:
		var texts []string
		for _, member := range value {
			if text := Format(member, zone); text != "" {
				texts = append(texts, text)
			}
		}
		return strings.Join(texts, "; ")
	}
	return ""
}

func formatTime(moment time.Time, zone *time.Location) string {
	if (mapi.Props{{}: moment}).Time(pid.ID{}).IsZero() {
		return ""
	}
	return strings.TrimSuffix(moment.In(zone).Format("2006-01-02 15:04"), " 00:00")
}

const day = 24 * time.Hour

// MidnightDate gives the day that begins at an instant, in the first of the
// zones where one does. Failing that, the instant's own time of day tells the
// offset, which is taken to lie between Hawaii's and New Zealand's.
func MidnightDate(instant time.Time, zones ...timezone.Zone) recurrence.Date {
	for _, zone := range zones {
		if wall := timezone.Wall(zone, instant); wall.Equal(wall.Truncate(day)) {
			return recurrence.DateOf(wall)
		}
	}
	return recurrence.DateOf(instant.UTC().Add(14*time.Hour - time.Second))
}

// WholeDays rounds the length of an all-day event, which has at least one.
func WholeDays(length time.Duration) recurrence.Date {
	return recurrence.Date(max(length.Round(day)/day, 1))
}
