package share

import (
	"cmp"
	"context"
	"slices"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/mapping/shares"
	"e4l2zimbra/zimbraclient"
)

// State says how a grant or a mountpoint in Zimbra compares with the source.
type State string

// The states. The next pass mends Missing and Wider.
const (
	InPlace State = "in place"
	// Missing is also a grant with too few rights.
	Missing State = "missing"
	// Withheld is given by the source, but left out for Reason.
	Withheld State = "withheld"
	// Wider is of our making, and gives what it should not, or should not be there.
	Wider State = "wider"
	// ChangedByUser has been set otherwise or removed in Zimbra, and stays so.
	ChangedByUser State = "changed by its user"
	// AddedByUser is a grant of the owner's to someone who has none at the source.
	AddedByUser State = "added by its user"
	// Unaddressed is given by the source to a name for which no address is configured.
	Unaddressed State = "unaddressed"
	// Reduced is what a stated rule takes from a folder's shares. It has only Rule and Reason.
	Reduced State = "reduced by rule"
)

// Status is one grant, or one mountpoint.
type Status struct {
	Mountpoint bool
	// Source is nil for a Zimbra folder that stands for none of the plan's.
	Source *folders.Folder
	// Path is that of the shared folder in Zimbra.
	Path string
	// Grantee is an address or a domain; for a mountpoint, the account that has it;
	// for Unaddressed, the source's name.
	Grantee string
	// Want and Have are a grant's rights by the source, and in Zimbra.
	Want, Have string
	State      State
	// Reason is empty for InPlace, and may be for Missing.
	Reason string
	Rule   finding.Rule
}

// Audit compares the grants and mountpoints in Zimbra with those that Apply
// would leave, and changes nothing. It passes over the folders that the job's
// filter leaves out, except for what is Wider there.
func (o Owner) Audit(ctx context.Context, job *sink.Job, plan *folders.Plan, locate Locator) ([]Status, error) {
	if job.IsArchive() {
		return nil, nil
	}
	r, err := o.newReconciler(ctx, job, plan, locate)
	if err != nil {
		return nil, err
	}
	var all []Status
	atSource := map[zimbraclient.ID][]zimbraclient.Grant{}
	for _, folder := range r.folders {
		var found finding.List
		wanted, err := r.wantedGrants(ctx, folder, &found)
		if err != nil {
			return nil, err
		}
		for _, each := range wanted {
			atSource[folder.id] = append(atSource[folder.id], each.Grant)
			status := r.statusOf(folder, each)
			if !folder.Excluded || status.State == Wider {
				all = append(all, status)
			}
			if status.State == ChangedByUser {
				r.wantMounts(folder, each.Grantee, status.Have)
			} else if folder.id != 0 && (each.withheld == "" || status.State == InPlace) {
				r.wantMounts(folder, each.Grantee, status.Want)
			}
		}
		if !folder.Excluded {
			all = append(all, r.ungranted(folder, found)...)
			all = append(all, r.ownersGrants(folder, atSource[folder.id])...)
		}
	}
	all = append(all, r.surplusGrants(atSource)...)
	mounts, err := r.auditMounts(ctx)
	return append(all, mounts...), err
}

func (r *reconciler) statusOf(folder located, want wantedGrant) Status {
	have, ours := r.rightsOf(folder.id, want.Grantee)
	status := Status{Source: folder.Folder, Path: r.pathOf(folder), Grantee: want.Name, Want: want.Rights, Have: have}
	switch {
	case sameRights(have, want.Rights) && (!ours || want.withheld == ""):
		status.State = InPlace
	case !ours:
		status.State, status.Reason = ChangedByUser, "the owner has set this share differently in Zimbra"
	case want.withheld != "" && have != "":
		status.State, status.Reason = Wider, want.withheld
	case want.withheld != "":
		status.State, status.Reason = Withheld, want.withheld
	case exceeds(have, want.Rights):
		status.State, status.Reason = Wider, "the source gives fewer rights"
	default:
		status.State = Missing
	}
	return status
}

func (r *reconciler) pathOf(folder located) string {
	return cmp.Or(r.tree.Path(folder.id), folder.Path().String())
}

// ungranted gives what a folder's ACL allows and no grant stands for.
func (r *reconciler) ungranted(folder located, found finding.List) (all []Status) {
	for _, grant := range shares.Unknown(folder.Source.ACL, r.job.Target, r.job.Directory) {
		all = append(all, Status{Source: folder.Folder, Path: r.pathOf(folder), Grantee: grant.SourceUser, Want: grant.Rights, State: Unaddressed})
	}
	for _, each := range found {
		if each.Rule != shares.UnknownGrantee {
			all = append(all, Status{Source: folder.Folder, Path: r.pathOf(folder), State: Reduced, Rule: each.Rule, Reason: each.Detail})
		}
	}
	return all
}

// ownersGrants gives those in force on a folder that are neither ours nor the source's.
func (r *reconciler) ownersGrants(folder located, atSource []zimbraclient.Grant) (all []Status) {
	known := slices.Concat(atSource, r.ourGrants(r.holderOf(folder.id).ID))
	for _, grant := range r.tree.Grants(folder.id) {
		if indexOf(known, grant.Grantee) < 0 {
			grantee := cmp.Or(grant.Name, "everyone ("+string(grant.Type)+")")
			all = append(all, Status{Source: folder.Folder, Path: r.pathOf(folder), Grantee: grantee, Have: grant.Rights, State: AddedByUser})
		}
	}
	return all
}

// surplusGrants gives those of ours for which the source has none, and those that a subfolder inherits.
func (r *reconciler) surplusGrants(atSource map[zimbraclient.ID][]zimbraclient.Grant) (all []Status) {
	add := func(id zimbraclient.ID, grant zimbraclient.Grant, reason string) {
		all = append(all, Status{Source: r.byID[id].Folder, Path: r.tree.Path(id), Grantee: grant.Name, Have: grant.Rights, State: Wider, Reason: reason})
	}
	for _, id := range r.recordedFolders() {
		for _, grant := range r.ourGrants(id) {
			if indexOf(atSource[id], grant.Grantee) < 0 && !r.leftAlone[id] {
				add(id, grant, "the source gives no such share")
			}
			for _, child := range r.children[id] {
				if r.tree.Inherits(child) {
					add(child, grant, "it inherits the share of the folder above")
				}
			}
		}
	}
	return all
}

func (r *reconciler) auditMounts(ctx context.Context) (all []Status, _ error) {
	for _, mount := range r.dueMounts() {
		status := Status{Mountpoint: true, Source: mount.Folder, Path: r.tree.Path(mount.id), Grantee: mount.account, State: Missing}
		mailbox, err := r.openGrantee(ctx, mount.account)
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case err != nil:
			status.Reason = "the grantee's mailbox cannot be read: " + causeOf(err)
		case slices.ContainsFunc(mailbox.mountpoints[mount.id], mailbox.isOutsideTrash):
			status.State = InPlace
		case r.wasMounted(mount.id, mount.account) || len(mailbox.mountpoints[mount.id]) > 0:
			status.State, status.Reason = ChangedByUser, "the grantee has deleted it"
		}
		all = append(all, status)
	}
	for _, record := range r.surplusMounts() {
		// One that cannot be seen gives no access either.
		mailbox, err := r.openGrantee(ctx, record.Account)
		if err == nil && r.ourMountpoint(mailbox, record) != 0 {
			all = append(all, Status{Mountpoint: true, Source: r.byID[record.Folder].Folder, Path: r.tree.Path(record.Folder),
				Grantee: record.Account, State: Wider, Reason: "the folder is not to be shared with this account"})
		}
	}
	return all, context.Cause(ctx)
}
