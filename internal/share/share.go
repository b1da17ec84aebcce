// Package share turns a mailbox's folder ACLs into grants and mountpoints. It
// takes rights away before the items arrive and gives them afterwards, so that
// nobody ever has more than at the source.
package share

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sink"
	"e4l2zimbra/internal/target"
	"e4l2zimbra/internal/triage"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/mapping/shares"
	"e4l2zimbra/zimbraclient"
)

// Owner is the mailbox whose folders are shared.
type Owner struct {
	Server  *target.Server
	Zimbra  *target.Mailbox
	Records *checkpoint.Mailbox
	// Rows is the whole mailbox list, which has the grantees' logins.
	Rows []config.Mailbox
	// Rebuilt says that Records may lack grants of ours.
	Rebuilt bool
	// Current leads from the key in a stamp to the key of its record.
	Current func(finding.Key) finding.Key
}

// pass is one Apply.
type pass struct {
	*acls
	job      *sink.Job
	grantees map[shares.Grant]*zimbraclient.Grantee
	// wanted gathers the mountpoints; skipped, the folders that stay as they are.
	wanted  []mountpoint
	skipped map[zimbraclient.ID]bool
	// mailIsElsewhere is lacksMail, asked once.
	mailIsElsewhere func() (bool, error)
}

// Apply makes Zimbra's grants follow the source's. Those that a user has made,
// changed or removed in Zimbra stay as they are.
func (o Owner) Apply(ctx context.Context, job *sink.Job, plan *folders.Plan, idOf func(*folders.Target) (zimbraclient.ID, bool)) error {
	lists, err := o.loadACLs()
	if err != nil {
		return err
	}
	p := &pass{acls: lists, job: job, grantees: map[shares.Grant]*zimbraclient.Grantee{}, skipped: map[zimbraclient.ID]bool{}}
	p.mailIsElsewhere = sync.OnceValues(p.lacksMail)
	// Children first, so that none ever inherits from a parent that is shared already.
	for _, folder := range slices.Backward(plan.Targets()) {
		id, exists := idOf(folder)
		if p.skipped[id] = !job.Includes(folder); !exists || p.skipped[id] {
			continue
		}
		if err := p.shareFolder(ctx, folder, id); err != nil {
			p.skipped[id] = true
			verdict := triage.Sort(err)
			if verdict.Class > triage.ItemFails && !zimbraclient.IsFault(err, zimbraclient.CodePermDenied, zimbraclient.CodeUnknownDocument) {
				return err
			}
			job.Report.Note(folder.Source.ID, grantFailed.With("%s", verdict.Detail))
		}
	}
	return p.mountAll(ctx)
}

func (p *pass) shareFolder(ctx context.Context, folder *folders.Target, id zimbraclient.ID) error {
	grants := p.job.Grants(folder)
	if len(grants) == 0 && len(p.recorded[id]) == 0 {
		return nil
	}
	if err := p.readTree(ctx); err != nil {
		return err
	}
	obstacle := sync.OnceValues(func() (string, error) { return p.obstacle(ctx, folder, id) })
	var wanted []zimbraclient.Grant
	lines := make([]report.Share, len(grants))
	for i, grant := range grants {
		grantee, withheld, err := p.judge(ctx, id, grant, obstacle)
		if err != nil {
			return err
		}
		lines[i] = report.Share{Folder: folder.Source.ID, Grantee: grant.Grantee, Rights: grant.Rights, Withheld: withheld}
		if withheld == "" {
			wanted = append(wanted, zimbraclient.Grant{Grantee: *grantee, Rights: grant.Rights})
			p.planMounts(folder, id, wanted[len(wanted)-1])
		} else {
			p.job.Report.Note(folder.Source.ID, grantWithheld.With("%s: %s", grant.Grantee, withheld))
		}
	}
	if _, err := p.set(ctx, id, wanted); err != nil {
		return err
	}
	for _, line := range lines {
		p.job.Report.Share(line)
	}
	return nil
}

// judge gives the grantee, or the reason for which the grant is not made.
func (p *pass) judge(ctx context.Context, id zimbraclient.ID, grant shares.Grant, obstacle func() (string, error)) (*zimbraclient.Grantee, string, error) {
	grantee, err := p.grantee(ctx, grant)
	if err != nil || grantee == nil {
		return nil, "Zimbra has no such account, group or domain, or this login cannot look it up", err
	}
	switch current, ours := p.state(id, grantee.ID); {
	case sameRights(current, grant.Rights):
		return grantee, "", nil
	case !ours:
		return nil, "the owner has set this share differently in Zimbra", nil
	case strings.Contains(current, "r"):
		return grantee, "", nil
	}
	reason, err := obstacle()
	return grantee, reason, err
}

func (p *pass) grantee(ctx context.Context, grant shares.Grant) (*zimbraclient.Grantee, error) {
	name := shares.Grant{Grantee: grant.Grantee, Domain: grant.Domain}
	if grantee, asked := p.grantees[name]; asked {
		return grantee, nil
	}
	grantee, err := triage.Persist(ctx, p.Zimbra.Patience, func() (zimbraclient.Grantee, error) {
		return p.Zimbra.Grantee(ctx, name.Grantee, name.Domain)
	})
	switch {
	case errors.Is(err, zimbraclient.ErrUnknownGrantee):
		p.grantees[name] = nil
	case err != nil:
		return nil, err
	default:
		grantee.Name = name.Grantee
		p.grantees[name] = &grantee
	}
	return p.grantees[name], nil
}
