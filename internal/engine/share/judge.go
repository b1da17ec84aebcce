package share

import (
	"cmp"
	"context"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/mapping/shares"
	"e4l2zimbra/zimbraclient"
)

// verdict is a grant that the source gives.
type verdict struct {
	zimbraclient.Grant
	// withheld is the reason for which it is not made.
	withheld string
}

func granted(verdicts []verdict) (grants []zimbraclient.Grant) {
	for _, each := range verdicts {
		if each.withheld == "" {
			grants = append(grants, each.Grant)
		}
	}
	return grants
}

// judge is allowed, less the grants that would expose what the folder holds now.
func (p *pass) judge(ctx context.Context, folder *folders.Folder, id zimbraclient.ID, found *finding.List) ([]verdict, error) {
	verdicts, err := p.allowed(ctx, folder, found)
	if err != nil {
		return nil, err
	}
	var held *content
	for i, each := range verdicts {
		if _, ours := p.state(id, each.Grantee); !ours || each.withheld != "" || !reads(each.Rights) {
			continue
		}
		if held == nil {
			if held, err = p.contentOf(ctx, folder, id); err != nil {
				return nil, err
			}
		}
		verdicts[i].withheld = held.obstacle(p.readSince(id, each.Grantee))
	}
	return verdicts, nil
}

// allowed gives the grants for a folder's ACL, whatever the folder holds.
func (p *pass) allowed(ctx context.Context, folder *folders.Folder, found *finding.List) ([]verdict, error) {
	grants, err := shares.MapWithGroups(ctx, folder.Source.ACL, p.job.Target, p.job.Directory, p.directory, found)
	if err != nil {
		return nil, err
	}
	verdicts := make([]verdict, len(grants))
	for i, grant := range grants {
		grantee, known, err := p.directory.find(ctx, grant.Grantee, grant.Domain)
		if err != nil {
			return nil, err
		}
		verdicts[i] = verdict{zimbraclient.Grant{Grantee: grantee, Rights: grant.Rights}, NeverShared(p.job, folder)}
		if !known {
			verdicts[i].withheld = "Zimbra has no such account or group"
		}
		if contacts, holdsFiles := p.contactsOf[folder]; holdsFiles {
			p.followOwner(&verdicts[i], contacts)
		}
	}
	return verdicts, nil
}

// followOwner gives no more on contacts' files than the owner has left on the contacts.
func (p *pass) followOwner(files *verdict, contacts zimbraclient.ID) {
	switch left, ours := p.state(contacts, files.Grantee); {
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
	discards := folder.System == zimbraclient.TrashFolder || folder.System == zimbraclient.JunkFolder
	if discards || folder.IsSystemByOverride() && job.Source != config.PublicStore {
		return "it goes to Zimbra's own " + folder.Name + ", which gets items that the source's share never covered"
	}
	return ""
}

func reads(rights string) bool { return strings.Contains(rights, "r") }

// exceeds ignores "c", which Zimbra adds by itself.
func exceeds(rights, limit string) bool { return strings.Trim(rights, limit+"c") != "" }

func sameRights(a, b string) bool { return !exceeds(a, b) && !exceeds(b, a) }

func commonRights(a, b string) string {
	return strings.Map(func(right rune) rune {
		if strings.ContainsRune(b, right) {
			return right
		}
		return -1
	}, a)
}
