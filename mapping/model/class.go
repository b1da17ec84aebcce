package model

import (
	"strings"

	"e4l2zimbra/finding"
)

// IsClass reports whether a class is base or a subclass of it, in any letter case.
func IsClass(class, base string) bool {
	return len(class) >= len(base) && strings.EqualFold(class[:len(base)], base) &&
		(len(class) == len(base) || class[len(base)] == '.')
}

var kinds = []struct {
	base string
	kind finding.Kind
}{
	{"IPM.Note", finding.Mail},
	{"IPM.Contact", finding.Contact},
	{"IPM.DistList", finding.DistList},
	{"IPM.Appointment", finding.Appointment},
	{"IPM.Task", finding.Task},
	{"IPM.StickyNote", finding.Note},
	{"IPM.Activity", finding.Journal},
	{"IPM.Post", finding.Mail},
	{"IPM.Schedule", finding.Mail},
	{"IPM.TaskRequest", finding.Mail},
	{"IPM.Outlook.Recall", finding.Mail},
	{"IPM.Recall.Report", finding.Mail},
	{"IPM.Resend", finding.Mail},
	{"IPM.Sharing", finding.Mail},
	{"REPORT", finding.Mail},
}

// KindOf gives the kind of a class. An absent class is mail, as in Outlook.
func KindOf(class string) finding.Kind {
	class = strings.Trim(class, " .\x00")
	if class == "" || strings.EqualFold(class, "IPM") {
		return finding.Mail
	}
	for _, known := range kinds {
		if IsClass(class, known.base) {
			return known.kind
		}
	}
	return finding.Other
}
