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
func (o Owner) Audit(ctx context.Context, job *sink.Job, plan *folders.Plan, idOf Locator) ([]Status, error) {
	p, err := o.begin(ctx, job, plan, idOf)
	if err != nil {
		return nil, err
	}
	var all []Status
	judged := map[zimbraclient.ID][]zimbraclient.Grant{}
	for _, folder := range shareable(plan, idOf) {
		var found finding.List
		id, verdicts, err := p.judgeIfThere(ctx, folder, idOf, &found)
		if err != nil {
			return nil, err
		}
		for _, each := range verdicts {
			judged[id] = append(judged[id], each.Grant)
			status := p.statusOf(folder, id, each)
			if !folder.Excluded || status.State == Wider {
				all = append(all, status)
			}
			if status.State == ChangedByUser {
				p.planMounts(folder, id, each.Grantee, status.Have)
			} else if id != 0 && (each.withheld == "" || status.State == InPlace) {
				p.planMounts(folder, id, each.Grantee, status.Want)
			}
		}
		if !folder.Excluded {
			all = slices.Concat(all, p.ungranted(folder, id, found), p.ownersGrants(folder, id, judged[id]))
		}
	}
	all = append(all, p.surplusGrants(judged)...)
	mounts, err := p.auditMounts(ctx)
	return append(all, mounts...), err
}

// judgeIfThere gives the id 0 for a folder that Zimbra lacks.
func (p *pass) judgeIfThere(ctx context.Context, folder *folders.Folder, idOf Locator, found *finding.List) (id zimbraclient.ID, verdicts []verdict, err error) {
	id, exists := idOf(folder)
	switch {
	case exists && p.passesOver(folder, id), !exists && folder.Excluded:
		return 0, nil, nil
	case !exists:
		verdicts, err = p.allowed(ctx, folder, found)
		return 0, verdicts, err
	}
	verdicts, err = p.judge(ctx, folder, id, found)
	return id, verdicts, err
}

func (p *pass) statusOf(folder *folders.Folder, id zimbraclient.ID, judged verdict) Status {
	have, ours := p.state(id, judged.Grantee)
	status := Status{Source: folder, Path: p.pathOf(folder, id), Grantee: judged.Name, Want: judged.Rights, Have: have}
	switch {
	case sameRights(have, judged.Rights) && (!ours || judged.withheld == ""):
		status.State = InPlace
	case !ours:
		status.State, status.Reason = ChangedByUser, "the owner has set this share differently in Zimbra"
	case judged.withheld != "" && have != "":
		status.State, status.Reason = Wider, judged.withheld
	case judged.withheld != "":
		status.State, status.Reason = Withheld, judged.withheld
	case exceeds(have, judged.Rights):
		status.State, status.Reason = Wider, "the source gives fewer rights"
	default:
		status.State = Missing
	}
	return status
}

func (p *pass) pathOf(folder *folders.Folder, id zimbraclient.ID) string {
	return cmp.Or(p.tree.Path(id), folder.Path().String())
}

// ungranted gives what a folder's ACL allows and no grant stands for.
func (p *pass) ungranted(folder *folders.Folder, id zimbraclient.ID, found finding.List) (all []Status) {
	for _, grant := range shares.Unknown(folder.Source.ACL, p.job.Target, p.job.Directory) {
		all = append(all, Status{Source: folder, Path: p.pathOf(folder, id), Grantee: grant.SourceUser, Want: grant.Rights, State: Unaddressed})
	}
	for _, each := range found {
		if each.Rule != shares.UnknownGrantee {
			all = append(all, Status{Source: folder, Path: p.pathOf(folder, id), State: Reduced, Rule: each.Rule, Reason: each.Detail})
		}
	}
	return all
}

// ownersGrants gives those in force on a folder that are neither ours nor the source's.
func (p *pass) ownersGrants(folder *folders.Folder, id zimbraclient.ID, judged []zimbraclient.Grant) (all []Status) {
	known := slices.Concat(judged, p.ourGrants(p.holderOf(id).ID))
	for _, grant := range p.tree.Grants(id) {
		if indexOf(known, grant.Grantee) < 0 {
			grantee := cmp.Or(grant.Name, "everyone ("+string(grant.Type)+")")
			all = append(all, Status{Source: folder, Path: p.tree.Path(id), Grantee: grantee, Have: grant.Rights, State: AddedByUser})
		}
	}
	return all
}

// surplusGrants gives those of ours for which the source has none, and those that a subfolder inherits.
func (p *pass) surplusGrants(judged map[zimbraclient.ID][]zimbraclient.Grant) (all []Status) {
	add := func(id zimbraclient.ID, grant zimbraclient.Grant, reason string) {
		all = append(all, Status{Source: p.sources[id], Path: p.tree.Path(id), Grantee: grant.Name, Have: grant.Rights, State: Wider, Reason: reason})
	}
	for _, id := range p.recordedFolders() {
		for _, grant := range p.ourGrants(id) {
			if indexOf(judged[id], grant.Grantee) < 0 && !p.unjudged[id] {
				add(id, grant, "the source gives no such share")
			}
			for _, child := range p.children[id] {
				if p.tree.Inherits(child) {
					add(child, grant, "it inherits the share of the folder above")
				}
			}
		}
	}
	return all
}

func (p *pass) auditMounts(ctx context.Context) (all []Status, _ error) {
	visited := guests{}
	for _, link := range p.dueMounts() {
		status := Status{Mountpoint: true, Source: link.folder, Path: p.tree.Path(link.id), Grantee: link.account, State: Missing}
		switch host, err := p.visit(ctx, visited, link.account); {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case err != nil:
			status.Reason = "the grantee's mailbox cannot be read: " + causeOf(err)
		case slices.ContainsFunc(host.linksTo(p.Zimbra.ID(), link.id), host.isKept):
			status.State = InPlace
		case p.wasMounted(link) || host.linksTo(p.Zimbra.ID(), link.id) != nil:
			status.State, status.Reason = ChangedByUser, "the grantee has deleted it"
		}
		all = append(all, status)
	}
	for _, record := range p.surplusMounts() {
		// One that cannot be seen gives no access either.
		if host, err := p.visit(ctx, visited, record.Account); err == nil && p.ourLink(host, record) != 0 {
			all = append(all, Status{Mountpoint: true, Source: p.sources[record.Folder], Path: p.tree.Path(record.Folder),
				Grantee: record.Account, State: Wider, Reason: "the folder is not to be shared with this account"})
		}
	}
	return all, context.Cause(ctx)
}
