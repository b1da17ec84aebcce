// Package share turns a mailbox's folder ACLs into grants and mountpoints. It
// takes rights away before the items arrive and gives them afterwards, so that
// nobody ever has more than at the source.
//
// Narrow, Apply and Audit all ask judge what a folder should have. The type acls
// knows which of its grants are ours, and is the only one to write them.
package share

import (
	"context"
	"slices"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// Owner is the mailbox whose folders are shared.
type Owner struct {
	Server *account.Server
	Zimbra *account.Account
	// Records may be nil for Audit.
	Records *checkpoint.Mailbox
	// Rows is the whole mailbox list, which has the grantees' logins.
	Rows []config.Mailbox
	// Cut is the day on which the mailbox's migration began.
	Cut time.Time
	// PlanLacksFolders says that the source has not listed a folder which it may
	// still have. The shares of folders that have no source then stay as they are.
	PlanLacksFolders bool
}

// Locator gives a planned folder's id, if it exists in Zimbra.
type Locator func(*folders.Folder) (zimbraclient.ID, bool)

// pass is one Narrow, Apply or Audit.
type pass struct {
	*acls
	job       *sink.Job
	directory *directory
	delivered *deliveredItems // read when first needed
	// wanted gathers the mountpoints; unjudged, the folders whose mountpoints stay as they are.
	wanted   []mountpoint
	unjudged map[zimbraclient.ID]bool
	// sources leads from Zimbra's folders to the planned ones.
	sources map[zimbraclient.ID]*folders.Folder
	// contactsOf leads from a folder of files to Zimbra's folder of their contacts.
	contactsOf map[*folders.Folder]zimbraclient.ID
}

func (o Owner) begin(ctx context.Context, job *sink.Job, plan *folders.Plan, idOf Locator) (*pass, error) {
	lists, err := o.loadACLs(ctx)
	if err != nil {
		return nil, err
	}
	p := &pass{
		acls: lists, job: job, directory: newDirectory(o.Zimbra), unjudged: map[zimbraclient.ID]bool{},
		sources: sourcesOf(plan, idOf), contactsOf: map[*folders.Folder]zimbraclient.ID{},
	}
	for _, files := range plan.FileFolders() {
		if id, exists := idOf(plan.Of(files.Source.ID)); exists {
			p.contactsOf[files] = id
		}
	}
	if o.PlanLacksFolders {
		for _, id := range p.recordedFolders() {
			p.unjudged[id] = p.sources[id] == nil
		}
	}
	return p, nil
}

// Narrow takes from our grants what the source no longer gives, also on folders
// that the source has deleted, and what would show more than the source's share.
func (o Owner) Narrow(ctx context.Context, job *sink.Job, plan *folders.Plan, idOf Locator) error {
	p, err := o.begin(ctx, job, plan, idOf)
	if err == nil {
		err = p.takeOver(ctx)
	}
	if err != nil {
		return err
	}
	for _, id := range p.recordedFolders() {
		var verdicts []verdict
		if folder := p.sources[id]; folder != nil && len(p.ourGrants(id)) > 0 {
			if verdicts, err = p.judge(ctx, folder, id, new(finding.List)); err != nil {
				return err
			}
			p.noteIfUnlisted(folder, id, verdicts)
		} else if p.unjudged[id] {
			continue
		}
		if _, err := p.set(ctx, id, p.within(id, granted(verdicts))); err != nil {
			return err
		}
	}
	return nil
}

// shareable lists the folders that follow an ACL, parents first.
func shareable(plan *folders.Plan, idOf Locator) []*folders.Folder {
	all := slices.Clone(plan.Folders())
	for _, folder := range plan.FileFolders() {
		if _, exists := idOf(folder); exists {
			all = append(all, folder)
		}
	}
	return all
}

func sourcesOf(plan *folders.Plan, idOf Locator) map[zimbraclient.ID]*folders.Folder {
	sources := map[zimbraclient.ID]*folders.Folder{}
	for _, folder := range shareable(plan, idOf) {
		if id, exists := idOf(folder); exists {
			sources[id] = folder
		}
	}
	return sources
}

// Apply makes Zimbra's grants follow the source's. Those that a user has made,
// changed or removed in Zimbra stay as they are. On a folder that the run's
// filter leaves out, it only takes away.
func (o Owner) Apply(ctx context.Context, job *sink.Job, plan *folders.Plan, idOf Locator) error {
	p, err := o.begin(ctx, job, plan, idOf)
	if err == nil {
		err = p.takeOver(ctx)
	}
	if err != nil {
		return err
	}
	// Children first, so that none ever inherits from a parent that is shared already.
	for _, folder := range slices.Backward(shareable(plan, idOf)) {
		id, exists := idOf(folder)
		if !exists || p.passesOver(folder, id) {
			continue
		}
		if err := p.shareFolder(ctx, folder, id); err != nil {
			p.unjudged[id] = true
			verdict := triage.Sort(err)
			if verdict.Class > triage.ItemFails && !zimbraclient.IsFault(err, zimbraclient.CodePermDenied, zimbraclient.CodeUnknownDocument) {
				return err
			}
			job.Report.Note(folder.Source.ID, grantFailed.With("%s", verdict.Detail))
		}
	}
	return p.mountAll(ctx)
}

// passesOver notes a folder that the filter leaves out and that we have never shared.
func (p *pass) passesOver(folder *folders.Folder, id zimbraclient.ID) bool {
	p.unjudged[id] = folder.Excluded && len(p.recorded[id]) == 0
	return p.unjudged[id]
}

func (p *pass) shareFolder(ctx context.Context, folder *folders.Folder, id zimbraclient.ID) error {
	var found finding.List
	verdicts, err := p.judge(ctx, folder, id, &found)
	if err != nil {
		return err
	}
	if folder.Excluded {
		return p.narrowFolder(ctx, folder, id, verdicts)
	}
	if _, err := p.set(ctx, id, granted(verdicts)); err != nil {
		return err
	}
	for _, each := range verdicts {
		status := p.statusOf(folder, id, each)
		p.planMounts(folder, id, each.Grantee, status.Have)
		if status.Reason != "" {
			found.Add(grantWithheld, "%s: %s", status.Grantee, status.Reason)
		}
		p.job.Report.Share(report.Share{Folder: status.Path, Grantee: status.Grantee, Rights: status.Want, Withheld: status.Reason})
	}
	for _, each := range found {
		p.job.Report.Note(folder.Source.ID, each)
	}
	return nil
}

// noteIfUnlisted tells what is about to be taken from a folder that the filter
// leaves out, and that the report therefore does not list.
func (p *pass) noteIfUnlisted(folder *folders.Folder, id zimbraclient.ID, verdicts []verdict) {
	for _, each := range verdicts {
		if each.withheld != "" && folder.Excluded && p.statusOf(folder, id, each).State == Wider {
			p.job.Report.Note("", grantWithheld.With("%s, %s: %s", folder.SourcePath, each.Name, each.withheld))
		}
	}
}

// narrowFolder is for a folder that the filter leaves out.
func (p *pass) narrowFolder(ctx context.Context, folder *folders.Folder, id zimbraclient.ID, verdicts []verdict) error {
	p.noteIfUnlisted(folder, id, verdicts)
	_, err := p.set(ctx, id, p.within(id, granted(verdicts)))
	for _, each := range verdicts {
		p.planMounts(folder, id, each.Grantee, p.current(id, each.Grantee).Rights)
	}
	return err
}
