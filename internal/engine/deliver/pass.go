package deliver

import (
	"context"
	"slices"
	"sync"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/placement"
	"e4l2zimbra/internal/engine/recovery"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/mapping/mail"
	"e4l2zimbra/zimbraclient"
)

var resumedPass = finding.Rule{Code: "pass-resumed", Severity: finding.Changed,
	Summary: "This run has finished a pass that was cut short, and has not looked again at the mail which that pass had read.",
	Remedy:  "If users have worked in Outlook since, run `e4l2zimbra migrate` once more for their flags and categories."}

// laterPass brings over what has changed at the source of the items that have a record.
type laterPass struct {
	options  Options
	job      *sink.Job
	zimbra   *account.Account
	records  *checkpoint.Mailbox
	recovery *recovery.Mailbox

	folders   *folderSet
	postponed *postponed
	failures  failures

	adjuster *adjuster
	earlier  *earlierItems
	// removed holds the items to be sent again because they are gone in Zimbra.
	removed map[finding.Key]bool
	// sawRows is set once the source has listed any item.
	sawRows bool
	// resumed reports, once, that mail was left as an earlier run of this pass had read it.
	resumed sync.Once
}

// earlierItems indexes what earlier runs have delivered.
type earlierItems struct {
	moves *placement.Moves
	// live leaves out the retired items, and moving has those with an intent to move.
	live, moving []finding.Key
}

func (e *earlierItems) add(key finding.Key, item *checkpoint.Item) {
	e.moves.Add(item.Identity, key, item.Folder)
	if !item.Retired {
		e.live = append(e.live, key)
	}
	if item.Moving != nil {
		e.moving = append(e.moving, key)
	}
}

// begin finishes an earlier run's moves, and notes what --resend-removed has to send again.
func (p *laterPass) begin(ctx context.Context) error {
	if err := p.adjuster.finishMoves(ctx, p.earlier.moving); err != nil || !p.options.ResendRemoved {
		return err
	}
	p.removed = map[finding.Key]bool{}
	return p.zimbra.EachPage(ctx, p.records, func(account.Entry) bool { return true }, func(page []account.Entry, states account.States) error {
		for _, entry := range page {
			if _, exists := states.Main(entry.Record); !exists {
				p.removed[entry.Key] = true
			}
		}
		return nil
	})
}

// noteRow is called for each listed item.
func (p *laterPass) noteRow(ctx context.Context) {
	p.sawRows = true
	if p.adjuster.isFull() {
		p.adjuster.flush(ctx)
	}
}

func (p *laterPass) needsContent(ref sink.Ref, had *checkpoint.Item) bool {
	// It may have been marked private, which matters once others can see its folder.
	entersShare := ref.Folder.Shared && (!had.PrivateChecked || had.Home != p.homeOf(ref, had).Place())
	return had.TracksContent() || entersShare || p.removed[ref.Key] || p.comparesContent(had)
}

func (p *laterPass) homeOf(ref sink.Ref, had *checkpoint.Item) *folders.Folder {
	return p.folders.plan.Home(ref.Folder.Source.ID, had.Kind, had.Private)
}

// checkOf gives what a mail's record notes once its marks have been read.
func (p *laterPass) checkOf(row mapi.Row) checkpoint.Check {
	if row.ShowsChanges() {
		return checkpoint.Check{Modified: row.Modified.Unix()}
	}
	return checkpoint.Check{Pass: p.options.Pass}
}

// needsMarks reports whether a mail that has arrived may have other marks by now.
func (p *laterPass) needsMarks(ref sink.Ref, had *checkpoint.Item) bool {
	// Of existing mail only the private mark matters, and only where others can see it.
	if had.Existing && !ref.Folder.Shared {
		return false
	}
	date := had.Time()
	if had.Kind != finding.Mail || !date.IsZero() && date.Before(p.options.RecheckSince) {
		return false
	}
	current := had.Checked == p.checkOf(ref.Row)
	if current && had.Checked.Pass != 0 {
		p.resumed.Do(func() { p.job.Report.Note("", resumedPass.With("")) })
	}
	return !current
}

// adjustToRow brings over what a row shows of a mail that has arrived.
func (p *laterPass) adjustToRow(ref sink.Ref, had *checkpoint.Item) {
	want := *had
	if ref.Row.HasFlags && had.Kind == finding.Mail {
		want.Flags = had.Flags.Without(zimbraclient.FlagUnread)
		if ref.Row.Flags&mapi.FlagRead == 0 {
			want.Flags = zimbraclient.FlagUnread + want.Flags
		}
	}
	p.adjustMail(ref, had, &want)
}

// adjustToMarks brings over the marks that have been read anew.
func (p *laterPass) adjustToMarks(ref sink.Ref, marks mail.Marks) error {
	had, err := p.records.Items.Get(ref.Key)
	if err != nil {
		return err
	}
	remarks, err := p.records.Remarks(marks.Findings)
	if err != nil {
		return err
	}
	want := *had
	want.Flags, want.Tags, want.Private = marks.Flags, marks.Tags, marks.Private
	want.Checked = p.checkOf(ref.Row)
	for _, remark := range remarks {
		if !slices.Contains(want.Remarks, remark) {
			want.Remarks = append(slices.Clip(want.Remarks), remark)
		}
	}
	p.adjustMail(ref, had, &want)
	return nil
}

// adjustMail has a mail given the marks in want, and the folder that goes with its row.
func (p *laterPass) adjustMail(ref sink.Ref, had, want *checkpoint.Item) {
	home := p.homeOf(ref, want)
	want.Object = ref.Row.ID
	want.Home = home.Place()
	want.PrivateChecked = ref.Folder.Shared
	p.adjuster.enqueue(adjustment{key: ref.Key, had: had, want: want, home: home, line: lineOf(p.records, ref, want, report.AlreadyMigrated)})
}
