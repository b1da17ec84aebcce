package share

import (
	"context"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/sink"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/mapping/shares"
	"e4l2zimbra/zimbraclient"
)

// Narrow takes from our grants what the source no longer gives, also on folders
// that the source has deleted.
func (o Owner) Narrow(ctx context.Context, job *sink.Job, plan *folders.Plan, idOf func(*folders.Target) (zimbraclient.ID, bool)) error {
	lists, err := o.loadACLs()
	if err != nil || len(lists.recorded) == 0 && !o.Rebuilt {
		return err
	}
	if err := lists.readTree(ctx); err != nil {
		return err
	}
	if o.Rebuilt {
		if err := lists.recognise(ctx); err != nil {
			return err
		}
	}
	sources := map[zimbraclient.ID]*folders.Target{}
	for _, folder := range plan.Targets() {
		if id, exists := idOf(folder); exists {
			sources[id] = folder
		}
	}
	for id := range lists.recorded {
		var allowed []shares.Grant
		if folder := sources[id]; folder != nil {
			allowed = shares.Map(folder.Source.ACL, job.Target, job.Directory, new(finding.List))
		}
		if _, err := lists.set(ctx, id, lists.within(id, allowed)); err != nil {
			return err
		}
	}
	return nil
}

// within gives our grants on a folder, cut down to the allowed rights.
func (a *acls) within(id zimbraclient.ID, allowed []shares.Grant) (kept []zimbraclient.Grant) {
	for _, grant := range a.tree.Grants(id) {
		if _, ours := a.state(id, grant.ID); !ours {
			continue
		}
		name, rights := a.recorded[id][grant.ID].Grantee, ""
		for _, still := range allowed {
			for right := range strings.SplitSeq(still.Rights, "") {
				if strings.EqualFold(still.Grantee, name) && strings.Contains(grant.Rights, right) {
					rights += right
				}
			}
		}
		if grant.Name = name; rights != "" {
			kept = append(kept, zimbraclient.Grant{Grantee: grant.Grantee, Rights: rights})
		}
	}
	return kept
}
