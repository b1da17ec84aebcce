package share

import (
	"context"
	"slices"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// Narrow takes from our grants what the source no longer gives, also on folders
// that the source has deleted, and what would show more than the source's share.
func (o Owner) Narrow(ctx context.Context, job *sink.Job, plan *folders.Plan, locate Locator) error {
	if job.IsArchive() {
		return nil
	}
	r, err := o.newReconciler(ctx, job, plan, locate)
	if err != nil {
		return err
	}
	if err := r.prepareWrites(ctx); err != nil {
		return err
	}
	for _, id := range r.recordedFolders() {
		if r.leftAlone[id] {
			continue
		}
		var wanted []wantedGrant
		if folder, planned := r.byID[id]; planned && len(r.ourGrants(id)) > 0 {
			if wanted, err = r.wantedGrants(ctx, folder, new(finding.List)); err != nil {
				return err
			}
		}
		if err := r.narrow(ctx, id, wanted); err != nil {
			return err
		}
	}
	return nil
}

// narrow cuts our grants on a folder down to the wanted ones, and adds nothing.
func (r *reconciler) narrow(ctx context.Context, id zimbraclient.ID, wanted []wantedGrant) error {
	folder := r.byID[id]
	var kept []zimbraclient.Grant
	for _, each := range wanted {
		each.Rights = commonRights(each.Rights, r.current(id, each.Grantee).Rights)
		switch {
		case each.Rights != "" && each.withheld == "":
			kept = append(kept, each.Grant)
		case each.withheld != "" && folder.Excluded && r.statusOf(folder, each).State == Wider:
			// The report has no line for this folder, so the note names it.
			r.job.Report.Note("", grantWithheld.With("%s, %s: %s", folder.SourcePath, each.Name, each.withheld))
		}
	}
	return r.setGrants(ctx, id, kept)
}

// Apply makes Zimbra's grants follow the source's. Those that a user has made,
// changed or removed in Zimbra stay as they are. On a folder that the run's
// filter leaves out, it only takes away.
func (o Owner) Apply(ctx context.Context, job *sink.Job, plan *folders.Plan, locate Locator) error {
	if job.IsArchive() {
		for _, folder := range plan.Folders() {
			if !folder.Excluded {
				job.Grants(folder) // which reports that there are none
			}
		}
		return nil
	}
	r, err := o.newReconciler(ctx, job, plan, locate)
	if err != nil {
		return err
	}
	if err := r.prepareWrites(ctx); err != nil {
		return err
	}
	// Children first, so that none ever inherits from a parent that is shared already.
	for _, folder := range slices.Backward(r.folders) {
		if folder.id == 0 {
			continue
		}
		if err := r.shareFolder(ctx, folder); err != nil {
			r.leftAlone[folder.id] = true
			verdict := triage.Sort(err)
			if triage.Stops(err) && !zimbraclient.IsFault(err, zimbraclient.CodePermDenied, zimbraclient.CodeUnknownDocument) {
				return err
			}
			job.Report.Note(folder.Source.ID, grantFailed.With("%s", verdict.Detail))
		}
	}
	return r.mountAll(ctx)
}

func (r *reconciler) shareFolder(ctx context.Context, folder located) error {
	var found finding.List
	wanted, err := r.wantedGrants(ctx, folder, &found)
	if err != nil {
		return err
	}
	if folder.Excluded {
		err = r.narrow(ctx, folder.id, wanted)
	} else {
		err = r.setGrants(ctx, folder.id, notWithheld(wanted))
	}
	if err != nil {
		return err
	}
	for _, each := range wanted {
		r.wantMounts(folder, each.Grantee, r.current(folder.id, each.Grantee).Rights)
	}
	if !folder.Excluded {
		r.report(folder, wanted, found)
	}
	return nil
}

func (r *reconciler) report(folder located, wanted []wantedGrant, found finding.List) {
	for _, each := range wanted {
		status := r.statusOf(folder, each)
		if status.Reason != "" {
			found.Add(grantWithheld, "%s: %s", status.Grantee, status.Reason)
		}
		r.job.Report.Share(report.Share{Folder: status.Path, Grantee: status.Grantee, Rights: status.Want, Withheld: status.Reason})
	}
	for _, each := range found {
		r.job.Report.Note(folder.Source.ID, each)
	}
}

var (
	grantWithheld = finding.Rule{Code: finding.CodeGrantWithheld, Severity: finding.Changed,
		Summary: "A folder was not shared as it is at the source.",
		Remedy:  "Remove the obstacle and run `e4l2zimbra migrate` again, or have the owner share the folder in Zimbra."}
	grantFailed = finding.Rule{Code: "grant-failed", Severity: finding.Failed,
		Summary: "Zimbra refused to set a folder's shares.",
		Remedy:  "Check that sharing is enabled for the account (zimbraFeatureSharingEnabled), then run the same command again."}
	notMounted = finding.Rule{Code: finding.CodeShareNotMounted, Severity: finding.Changed,
		Summary: "A shared folder could not be added to the grantee's folder list.",
		Remedy:  "The grantee adds it in Zimbra with \"Find Shares\", or the next `e4l2zimbra migrate` tries again."}
)
