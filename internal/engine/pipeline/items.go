package pipeline

import (
	"context"
	"errors"
	"strings"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/inventory"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/source"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping"
	"e4l2zimbra/mapping/mail"
	"e4l2zimbra/mapping/model"
)

// offerRow spares the fetch where the row alone shows that the item stays behind.
func (r *mailboxRun) offerRow(ctx context.Context, ref sink.Ref) {
	if ctx.Err() != nil {
		return
	}
	if rule := r.skipRule(ref.Row.Flags, inventory.KindOf(ref.Row), ref.Row.Delivered); rule != nil {
		r.job.Report.Item(ref.ReportItem(report.Skipped, rule.With("")))
		return
	}
	r.offer(ctx, ref)
}

// skipRule gives the rule by which an item is skipped. The kind may be unknown.
func (r *mailboxRun) skipRule(flags mapi.MessageFlags, kind finding.Kind, date time.Time) *finding.Rule {
	switch {
	case flags&mapi.FlagAssociated != 0:
		return &hiddenItem
	case r.inventory.FiltersOut(kind, date):
		return &filteredOut
	default:
		return nil
	}
}

func (r *mailboxRun) offer(ctx context.Context, ref sink.Ref) {
	if ctx.Err() != nil {
		return
	}
	taker, takesMarks := r.to.(sink.MarksTaker)
	switch need := r.to.Wants(ctx, ref); {
	case need == sink.Marks && takesMarks:
		put := func(_ context.Context, ref sink.Ref, item source.Item) error { return r.putMarks(taker, ref, item) }
		r.fetch(ctx, ref, put, mail.MarkProperties...)
	case need != sink.Nothing:
		r.fetch(ctx, ref, r.putItem)
	}
}

// fetch has a worker read an item, or only some of its properties, and pass it on.
func (r *mailboxRun) fetch(ctx context.Context, ref sink.Ref, put func(context.Context, sink.Ref, source.Item) error, only ...pid.ID) {
	r.fetching.Add(1)
	err := r.store.Fetch(ctx, ref.Object(), func(item source.Item, err error) {
		defer r.fetching.Done()
		if err == nil {
			err = put(ctx, ref, item)
		}
		if err != nil {
			r.fetchFailed(ctx, ref, err)
		}
	}, only...)
	if err != nil {
		r.fetching.Done()
	}
}

func (r *mailboxRun) putMarks(taker sink.MarksTaker, ref sink.Ref, item source.Item) error {
	defer item.Release()
	r.timing.fetched(item.Took, recheckTime(ref.Row, item.Took))
	itemContext := r.context
	itemContext.Sent = ref.Folder.Sent
	return taker.PutMarks(ref, mail.MarksOf(item.Item, &itemContext))
}

// putItem maps an item and hands it to the sink.
func (r *mailboxRun) putItem(ctx context.Context, ref sink.Ref, item source.Item) error {
	mapped := &sink.MappedItem{Ref: ref, Source: item.Item, Release: item.Release}
	mapped.Row.Class = item.Props.Text(pid.MessageClass)
	kind := model.KindOf(mapped.Row.Class)
	rule := r.skipRule(item.Flags(), kind, time.Time{})
	if rule == nil {
		if err := r.mapItem(mapped); err != nil {
			item.Release()
			return err
		}
		rule = r.skipRule(0, kind, mapped.Date)
	}
	if rule != nil {
		item.Release()
		r.job.Report.Item(mapped.Ref.ReportItem(report.Skipped, rule.With("")))
		return nil
	}
	r.timing.fetched(item.Took, repeatedPart(mapped, item.Took))
	r.passed.Add(1)
	r.queueContactFiles(mapped)
	r.to.Put(ctx, mapped)
	return nil
}

func (r *mailboxRun) mapItem(mapped *sink.MappedItem) (err error) {
	defer triage.Contain(&err)
	itemContext := r.context
	itemContext.Key, itemContext.Sent, itemContext.Shared = mapped.Key, mapped.Folder.Sent, mapped.Folder.Shared
	itemContext.FilesOnly = mapped.FilesOf != ""
	mapped.Context = &itemContext
	if mapped.Item, err = mapping.Map(mapped.Source, mapped.Context); err != nil {
		return err
	}
	mapped.Home = r.plan.Home(mapped.Folder.Source.ID, mapped.Kind, mapped.Private)
	if mapped.Home != mapped.Folder && !itemContext.FilesOnly {
		mapped.Findings.Add(filedApart, "%s", mapped.Home.Path())
	}
	r.findDelegate(mapped)
	return nil
}

func (r *mailboxRun) fetchFailed(ctx context.Context, ref sink.Ref, err error) {
	r.inventory.AddUnfetched(ref.Row)
	switch {
	case ctx.Err() != nil:
	case triage.Stops(err):
		r.job.Stop(err)
	case errors.Is(err, mapi.ErrNotFound):
		r.mu.Lock()
		defer r.mu.Unlock()
		r.vanished[ref.Folder] = append(r.vanished[ref.Folder], ref)
	default:
		r.job.Report.Item(ref.ReportItem(report.Failed, triage.Sort(err).Finding))
	}
}

// findDelegate notes for whom this mailbox's user has sent mail. Only Sent Items
// count, since the sender of received mail can be forged.
func (r *mailboxRun) findDelegate(mapped *sink.MappedItem) {
	if !mapped.Folder.Sent || mapped.Kind != finding.Mail || r.job.IsArchive() {
		return
	}
	people := r.directory.On(mapped.Source, new(finding.List))
	sender, _ := r.directory.Account(people.Sender().Address)
	principal, known := r.directory.Account(people.From().Address)
	if known && strings.EqualFold(sender, r.job.Target) && !strings.EqualFold(principal, sender) {
		mapped.Findings.Merge(report.SentAsDelegate.About(principal))
	}
}
