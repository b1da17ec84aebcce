package deliver

import (
	"slices"
	"strings"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/mail"
)

var resumedPass = finding.Rule{Code: "pass-resumed", Severity: finding.Changed,
	Summary: "This run has finished a pass that was cut short, and has not looked again at the mail which that pass had read.",
	Remedy:  "If users have worked in Outlook since, run `e4l2zimbra migrate` once more for their flags and categories."}

// checkOf gives what a mail's record notes once its marks have been read.
func (m *Mailbox) checkOf(row mapi.Row) checkpoint.Check {
	if row.ShowsChanges() {
		return checkpoint.Check{Modified: row.Modified.Unix()}
	}
	return checkpoint.Check{Pass: m.target.options.Pass}
}

// needsRecheck reports whether a mail that has arrived may have other marks by now.
func (m *Mailbox) needsRecheck(ref sink.Ref, had *checkpoint.Item) bool {
	// Of existing mail only the private mark matters, and only where others can see it.
	if had.Existing && !ref.Folder.Shared {
		return false
	}
	date := dateOf(had)
	if had.Kind != finding.Mail || !date.IsZero() && date.Before(m.target.options.RecheckSince) {
		return false
	}
	current := had.Checked == m.checkOf(ref.Row)
	if current && had.Checked.Pass != 0 {
		m.resumed.Do(func() { m.job.Report.Note("", resumedPass.With("")) })
	}
	return !current
}

// followRow brings over what a row shows of a mail that has arrived.
func (m *Mailbox) followRow(ref sink.Ref, had *checkpoint.Item) {
	want := *had
	if ref.Row.HasFlags && had.Kind == finding.Mail {
		if want.Flags = strings.TrimPrefix(had.Flags, "u"); ref.Row.Flags&mapi.FlagRead == 0 {
			want.Flags = "u" + want.Flags
		}
	}
	m.follow(ref, had, &want)
}

// PutMarks implements sink.Follower.
func (m *Mailbox) PutMarks(ref sink.Ref, marks mail.Marks) error {
	had, err := m.records.Items.Get(ref.Key)
	if err != nil {
		return err
	}
	remarks, err := m.target.file.Remarks(marks.Findings)
	if err != nil {
		return err
	}
	want := *had
	want.Flags, want.Tags, want.Private, want.Checked = marks.Flags, marks.Tags, marks.Private, m.checkOf(ref.Row)
	for _, remark := range remarks {
		if !slices.Contains(want.Remarks, remark) {
			want.Remarks = append(slices.Clip(want.Remarks), remark)
		}
	}
	m.follow(ref, had, &want)
	return nil
}

// follow gives a mail the marks in want, and the folder that goes with its row.
func (m *Mailbox) follow(ref sink.Ref, had, want *checkpoint.Item) {
	home := m.homeOf(ref, want)
	want.Object, want.Home, want.Vetted = ref.Row.ID, home.Place(), ref.Folder.Shared
	m.adjust(adjustment{key: ref.Key, had: had, want: want, home: home, line: m.lineOf(ref, want, report.AlreadyMigrated)})
}
