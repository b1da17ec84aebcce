package share

import (
	"cmp"
	"context"
	"sync"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/mapping/shares"
	"e4l2zimbra/zimbraclient"
)

// wantedGrant is a grant that the source gives.
type wantedGrant struct {
	zimbraclient.Grant
	// withheld is the reason, if any, for which it is not made.
	withheld string
}

func notWithheld(wanted []wantedGrant) (grants []zimbraclient.Grant) {
	for _, each := range wanted {
		if each.withheld == "" {
			grants = append(grants, each.Grant)
		}
	}
	return grants
}

// wantedGrants maps a folder's ACL, and withholds each grant that cannot be made
// or that would expose what the folder holds now.
func (r *reconciler) wantedGrants(ctx context.Context, folder located, found *finding.List) ([]wantedGrant, error) {
	mapped, err := shares.MapWithGroups(ctx, folder.Source.ACL, r.job.Target, r.job.Directory, r.directory, found)
	if err != nil {
		return nil, err
	}
	readContent := sync.OnceValues(func() (*content, error) { return r.readContent(ctx, folder) })
	var wanted []wantedGrant
	for _, grant := range mapped {
		grantee, known, err := r.directory.find(ctx, grant.Grantee, grant.Domain)
		if err != nil {
			return nil, err
		}
		want := wantedGrant{zimbraclient.Grant{Grantee: grantee, Rights: grant.Rights}, NeverShared(r.job, folder.Folder)}
		if r.IsDeletedInPlace != nil && r.IsDeletedInPlace(folder.Folder) {
			want.withheld = "the folder has been deleted at the source, and stays only for the archive in it"
		}
		if !known {
			want.withheld = "Zimbra has no such account or group"
		}
		if folder.contacts != 0 {
			r.limitToContacts(&want, folder.contacts)
		}
		if _, ours := r.rightsOf(folder.id, grantee); ours && folder.id != 0 && want.withheld == "" && reads(want.Rights) {
			content, err := readContent()
			if err != nil {
				return nil, err
			}
			want.withheld = content.obstacle(r.readableSince(folder.id, grantee))
		}
		wanted = append(wanted, want)
	}
	return wanted, nil
}

// limitToContacts gives no more on contacts' files than the owner has left on the contacts.
func (r *reconciler) limitToContacts(files *wantedGrant, contacts zimbraclient.ID) {
	switch left, ours := r.rightsOf(contacts, files.Grantee); {
	case ours:
	case reads(left):
		files.Rights = commonRights(files.Rights, left)
	default:
		files.withheld = cmp.Or(files.withheld, "the owner has ended the share of the contacts whose files these are")
	}
}

// NeverShared gives the reason, if there is one, for which a folder gets no
// grant at all: an override has made it a folder that Zimbra fills by itself.
func NeverShared(job *sink.Job, folder *folders.Folder) string {
	if folder.IsTrashOrJunk() || folder.IsSystemByOverride() && job.Source != config.PublicStore {
		return "it goes to Zimbra's own " + folder.Name + ", which gets items that the source's share never covered"
	}
	return ""
}
