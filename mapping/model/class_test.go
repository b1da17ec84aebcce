package model

import (
	"testing"

	"e4l2zimbra/finding"
)

func TestKind(t *testing.T) {
	for want, classes := range map[finding.Kind][]string{
		finding.Mail: {
			"", "IPM", "IPM.", "ipm.note", "IPM.Note.SMIME", "IPM.Post", "IPM.TaskRequest.Accept",
			"IPM.Schedule.Meeting.Resp.Pos", "Report.IPM.Note.NDR",
		},
		finding.Contact:     {"IPM.Contact", "IPM.CONTACT.Customer"},
		finding.DistList:    {"IPM.DistList"},
		finding.Appointment: {"IPM.Appointment.Live"},
		finding.Task:        {"IPM.Task"},
		finding.Note:        {"IPM.StickyNote"},
		finding.Journal:     {"IPM.Activity"},
		finding.Other:       {"IPM.Notebook", "IPM.Contacts", "IPM.Document.Excel", "Invoice"},
	} {
		for _, class := range classes {
			if got := KindOf(class); got != want {
				t.Errorf("%q is %s, want %s", class, got, want)
			}
		}
	}
}
