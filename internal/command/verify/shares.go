package verify

import (
	"cmp"
	"context"
	"fmt"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/inventory"
	"e4l2zimbra/internal/engine/share"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/mapping/shares"
	"e4l2zimbra/zimbraclient"
)

// Where migrate reports the same case, it has the same code.
var (
	shareMissing = finding.Rule{Code: "share-missing", Severity: finding.Failed,
		Summary: "The folder is shared in the source, and Zimbra lacks that share or some of its rights.",
		Remedy:  "Run `e4l2zimbra migrate`. If the share stays missing, that report gives the cause."}
	shareWithheld = finding.Rule{Code: finding.CodeGrantWithheld, Severity: finding.Failed,
		Summary: "The folder is shared in the source, and the migration has withheld that share.",
		Remedy:  "Remove the named obstacle and run `e4l2zimbra migrate`, or have the owner give these rights in Zimbra."}
	shareUnaddressed = finding.Rule{Code: shares.UnknownGrantee.Code, Severity: finding.Failed,
		Summary: "The folder is shared in the source with a user or group for which no address in Zimbra is configured.",
		Remedy: "Add the name to the mailbox list or to overrides.addresses, and run `e4l2zimbra migrate`. " +
			"If it is to get no share, name it under exclude."}
	shareUnreadable = finding.Rule{Code: mapi.UnreadableACL.Code, Severity: finding.Failed,
		Summary: "The folder's permissions in the source could not be understood, so nobody can tell which shares Zimbra lacks.",
		Remedy:  "Look up the permissions in Outlook, share the folder in Zimbra by hand, and accept this code."}
	shareTooWide = finding.Rule{Code: "share-too-wide", Severity: finding.Failed,
		Summary: "A share that the migration made now gives more rights, or shows more items, than the source does.",
		Remedy:  "Run `e4l2zimbra migrate`, which takes that back."}
	shareChangedByUser = finding.Rule{Code: "share-changed-in-zimbra", Severity: finding.Failed,
		Summary: "The folder's owner has removed a share in Zimbra, or given it other rights than the source does.",
		Remedy:  "Unless the owner meant to, have them set the source's rights in Zimbra."}
	notMounted = finding.Rule{Code: finding.CodeShareNotMounted, Severity: finding.Failed,
		Summary: "A shared folder is not in its grantee's folder list.",
		Remedy:  "Run `e4l2zimbra migrate`. If that cannot open the grantee's mailbox, have them add the folder with \"Find Shares\", and accept this code."}
	unmountedByUser = finding.Rule{Code: "unmounted-in-zimbra", Severity: finding.Failed,
		Summary: "A shared folder was put into its grantee's folder list, and has since been deleted from it.",
		Remedy:  "They still have the right. Unless they meant to delete it, have them add it again with \"Find Shares\"."}

	sharedByUser = finding.Rule{Code: "shared-in-zimbra", Severity: finding.Info,
		Summary: "The folder's owner has shared it in Zimbra with someone who has no share in the source.",
		Remedy:  "None, if the owner meant to."}
	staleMountpoint = finding.Rule{Code: "stale-mountpoint", Severity: finding.Changed,
		Summary: "Someone's folder list still shows a folder whose share has ended, or is to end. That gives them no access by itself.",
		Remedy:  "`e4l2zimbra migrate` removes it."}
	sharedWithExcluded = finding.Rule{Code: "grantee-excluded", Severity: finding.Info,
		Summary: "The folder is shared in the source with a name that is under exclude, so that share is left out.",
		Remedy:  "None."}
)

// compareShares checks the grants on the mailbox's folders, and the mountpoints that lead to them.
func (m *mailbox) compareShares(ctx context.Context, coverage inventory.Coverage) error {
	owner := share.Owner{IsDeletedInPlace: m.folders.isDeletedInPlace, Server: m.server, Zimbra: m.zimbra, Records: m.records, Rows: m.config.Mailboxes, Cut: m.claim.Cut}
	for id := range m.EarlierRuns().Folders {
		if coverage <= inventory.Partial && m.plan.Of(id) == nil {
			owner.PlanLacksFolders = true
		}
	}
	statuses, err := owner.Audit(ctx, m.job, m.plan, func(folder *folders.Folder) (zimbraclient.ID, bool) {
		id := m.folders.idOf(folder)
		return id, id != 0
	})
	if err != nil {
		return err
	}
	for _, status := range statuses {
		m.countShare(status)
	}
	for _, folder := range m.plan.Folders() {
		if !folder.Excluded && !folder.Archived && folder.Source.Findings.Has(mapi.UnreadableACL) {
			m.counts.add(folder, Counts{DifferentShares: 1})
			m.note(folder.SourcePath.String(), shareUnreadable.With(""))
		}
	}
	return nil
}

func (m *mailbox) countShare(status share.Status) {
	switch {
	case status.Source == nil:
		m.note(status.Path, m.shareFinding(status))
	case status.State != share.Wider && m.folders.isLost(status.Source):
		// The folder's own difference covers its shares.
	case status.State != share.InPlace:
		found := m.shareFinding(status)
		m.note(status.Source.SourcePath.String(), found)
		if found.Severity == finding.Failed {
			m.counts.add(status.Source, Counts{DifferentShares: 1})
		}
	case !status.Mountpoint:
		m.counts.add(status.Source, Counts{Shares: 1})
	}
}

var (
	grantRules = map[share.State]finding.Rule{
		share.Missing: shareMissing, share.Withheld: shareWithheld, share.Unaddressed: shareUnaddressed,
		share.Wider: shareTooWide, share.ChangedByUser: shareChangedByUser, share.AddedByUser: sharedByUser,
	}
	mountpointRules = map[share.State]finding.Rule{
		share.Missing: notMounted, share.Wider: staleMountpoint, share.ChangedByUser: unmountedByUser,
	}
)

func (m *mailbox) shareFinding(status share.Status) finding.Finding {
	rule := grantRules[status.State]
	detail := fmt.Sprintf("%s (rights at the source: %s; in Zimbra: %s)", status.Grantee, cmp.Or(status.Want, "none"), cmp.Or(status.Have, "none"))
	switch {
	case status.State == share.Reduced:
		return status.Rule.With("%s", status.Reason)
	case status.State == share.Unaddressed && m.config.Excluded(status.Grantee):
		return sharedWithExcluded.With("%s", status.Grantee)
	case status.Mountpoint:
		rule = mountpointRules[status.State]
		detail = "the mountpoint of " + status.Grantee
	}
	if status.Reason != "" {
		detail += ": " + status.Reason
	}
	return rule.With("%s", detail)
}
