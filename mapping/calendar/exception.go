package calendar

import (
	"maps"
	"slices"
	"time"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapi/recurrence"
	"e4l2zimbra/mapi/timezone"
	"e4l2zimbra/mapping/model"
)

// attachmentIsException is a bit of pid.AttachmentFlags ([MS-OXOCAL] 2.2.10.1.2).
const attachmentIsException = 0x2

// These bound the copies of a series' files in its changed occurrences. For each
// occurrence Zimbra writes all earlier ones anew (CalendarItem.modifyBlob).
const (
	maxRepeatedBytes  = 64 << 20
	maxRewrittenBytes = 512 << 20
)

// IsException reports whether an attachment holds a changed occurrence.
func IsException(a mapi.Attachment) bool {
	return a.Embedded != nil && (a.Props.Int(pid.AttachmentFlags)&attachmentIsException != 0 ||
		!a.Props.Time(pid.ExceptionStartTime).IsZero() ||
		a.Embedded.Props.Has(pid.ExceptionReplaceTimeUTC) && a.Props.Bool(pid.AttachmentHidden))
}

// matchMessages finds the embedded message of each changed occurrence. It goes
// by the original start, since two occurrences can be moved to the same time.
// The result tells which attachments are the series' own files.
func (s *seriesMapper) matchMessages() (isFile func(mapi.Attachment) bool) {
	s.messages = map[recurrence.Date]*mapi.Item{}
	hidden := map[*mapi.Item]bool{}
	waiting := map[recurrence.Date]bool{}
	byStart := map[int64]recurrence.Date{}
	for _, exception := range s.series.Exceptions {
		waiting[exception.Original] = true
		byStart[exception.Start.Unix()] = exception.Original
	}
	for i, attachment := range s.item.Attachments {
		if !IsException(attachment) {
			continue
		}
		original, known := s.originalDay(attachment)
		if !known {
			original, known = byStart[attachment.Props.Time(pid.ExceptionStartTime).Unix()]
		}
		switch {
		case known && waiting[original]:
			s.messages[original] = attachment.Embedded
			waiting[original] = false
		case s.found.Has(damagedRecurrence):
			continue // the message may be all that is left of its occurrence
		default:
			s.found.Add(staleException, "attachment %d", i+1)
		}
		hidden[attachment.Embedded] = true
	}
	return func(attachment mapi.Attachment) bool { return !hidden[attachment.Embedded] }
}

// originalDay rounds, because the writer's idea of summer time may have differed.
func (s *seriesMapper) originalDay(attachment mapi.Attachment) (recurrence.Date, bool) {
	wall := attachment.Props.Time(pid.ExceptionReplaceTime)
	if instant := attachment.Embedded.Props.Time(pid.ExceptionReplaceTimeUTC); !instant.IsZero() {
		if s.allDay {
			return model.MidnightDate(instant, s.zone), true
		}
		wall = timezone.Wall(s.zone, instant)
	}
	return recurrence.DateOf(wall.Add(-s.series.StartTime).Round(day)), !wall.IsZero()
}

// sharedContent gives what changed occurrences repeat of their series' content. In
// Zimbra they inherit nothing.
func (s *seriesMapper) sharedContent(series content) content {
	var size int64
	for _, file := range series.files {
		size += s.entry.Files[file].Content.Size
	}
	if n := int64(len(s.series.Exceptions)); size*n > maxRepeatedBytes || size*n*n/2 > maxRewrittenBytes {
		s.found.Add(filesOnSeriesOnly, "%d changed occurrences", len(s.series.Exceptions))
		series.files, series.bodyFiles = nil, 0
	}
	return series
}

// contentOf gives a changed occurrence its own body and files, or else the series'.
func (s *seriesMapper) contentOf(exception recurrence.Exception) content {
	message := s.messages[exception.Original]
	if message == nil {
		return s.shared
	}
	s.found.Merge(message.Findings...)
	own := s.readContent(message, nil)
	attachments := len(s.shared.files) - s.shared.bodyFiles
	if len(message.Attachments) == 0 && !exception.Changes.Has(pid.HasAttachments) {
		own.files = slices.Concat(s.shared.files[:attachments], own.files)
	}
	if own.text.Write == nil && !message.Props.Bool(pid.FExceptionalBody) {
		own.text, own.html = s.shared.text, s.shared.html
		own.files = slices.Concat(own.files, s.shared.files[attachments:])
	}
	return own
}

// exception gives a changed occurrence with all that it has from its series.
func (s *seriesMapper) exception(exception recurrence.Exception) component {
	item := s.merge(exception)
	changed := component{details: s.readEvent(item, s.contentOf(exception), s.meeting)}
	length := max(exception.End.Sub(exception.Start), 0)
	if item.Props.Bool(pid.AppointmentSubType) {
		first := recurrence.DateOf(exception.Start)
		changed.start, changed.end = onDate(first), onDate(first+model.WholeDays(length))
	} else {
		at := func(wall time.Time) moment { return s.zone.at(timezone.Instant(s.zone, wall)) }
		changed.start, changed.end = at(exception.Start), at(exception.Start.Add(length))
	}
	return changed
}

// merge lays an occurrence's changes and its embedded message over the series.
func (s *seriesMapper) merge(exception recurrence.Exception) *mapi.Item {
	item := &mapi.Item{Props: maps.Clone(s.item.Props), Recipients: s.item.Recipients, CodePage: s.item.CodePage}
	maps.Copy(item.Props, exception.Changes)
	if message := s.messages[exception.Original]; message != nil {
		maps.Copy(item.Props, message.Props)
		if hasAttendees(message) {
			item.Recipients = message.Recipients
		}
	}
	return item
}
