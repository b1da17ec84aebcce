// Package shares turns a folder's permissions into Zimbra grants that are never
// wider.
package shares

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/address"
)

type Grant struct {
	Grantee    string // an address, or a domain
	Domain     bool
	Rights     string
	SourceUser string
}

// The two rows that stand for many people.
const (
	defaultUser   = "Default"
	anonymousUser = "Anonymous"
)

// entry is all the rows of an ACL that are about one grantee.
type entry struct {
	user     string // as the source names it
	account  string // an address; empty if unknown
	archived bool   // has no account, because their mail is filed in another's
	// Where rows disagree, only what they all allow is granted.
	all, any uint32
	// denied is what a group loses because a member's own row lacks it.
	denied uint32
}

// permissions is an ACL by grantee, without the owner.
type permissions struct {
	named     []*entry
	everyone  *entry // nil if there is no row for Default
	anonymous uint32
}

// Map gives the grants for an ACL, sorted by grantee with the domain's last.
// The owner is the address of the account that gets the folder. It takes no
// grantee for a group, so the grants are the most that can be made.
func Map(acl []mapi.Permission, owner string, dir *address.Directory, found *finding.List) []Grant {
	return readACL(acl, owner, dir).grants(owner, found)
}

// MapWithGroups is Map, but cuts a group's grant down to its members' own rows.
func MapWithGroups(ctx context.Context, acl []mapi.Permission, owner string, dir *address.Directory, groups Groups, found *finding.List) ([]Grant, error) {
	rows := readACL(acl, owner, dir)
	if err := rows.capGroups(ctx, groups, found); err != nil {
		return nil, err
	}
	return rows.grants(owner, found), nil
}

func (p permissions) grants(owner string, found *finding.List) (grants []Grant) {
	if allowsAnything(p.anonymous) {
		found.Add(anonymousShare, "")
	}
	for _, e := range p.named {
		if e.account == "" {
			switch {
			case !allowsAnything(e.any):
			case e.archived:
				found.Add(archivedGrantee, "%s", e.user)
			default:
				found.Add(UnknownGrantee, "%s", e.user)
			}
			continue
		}
		reportLosses(e.user, e.any, e.all, found)
		if rights, _ := translate(e.all &^ e.denied); rights != "" {
			grants = append(grants, Grant{Grantee: e.account, Rights: rights, SourceUser: e.user})
		}
	}
	if p.everyone == nil {
		return grants
	}
	_, domain, _ := strings.Cut(strings.ToLower(owner), "@")
	switch rights := domainRights(p.everyone, p.named, found); {
	case rights == "":
	case domain == "":
		found.Add(UnknownGrantee, "%s", defaultUser)
	default:
		grants = append(grants, Grant{Grantee: domain, Domain: true, Rights: rights, SourceUser: defaultUser})
	}
	return grants
}

// Unknown gives the grants that an ACL would make if their names had addresses.
// They have no Grantee.
func Unknown(acl []mapi.Permission, owner string, dir *address.Directory) (grants []Grant) {
	for _, e := range readACL(acl, owner, dir).named {
		if rights, _ := translate(e.all); e.account == "" && !e.archived && rights != "" {
			grants = append(grants, Grant{Rights: rights, SourceUser: e.user})
		}
	}
	return grants
}

// OfArchive reports the shares in the ACL of an archive's folder, none of which is
// made. The source is the archive's old user name.
func OfArchive(acl []mapi.Permission, source string) (found finding.List) {
	for _, row := range acl {
		if user := strings.TrimSpace(row.User); allowsAnything(row.Rights) && !strings.EqualFold(user, source) {
			found.Add(archiveShare, "%s", user)
		}
	}
	return found
}

// Possible reports whether an ACL gives any grant, or would once its unknown
// names are known. With no owner, the owner's own row counts too.
func Possible(acl []mapi.Permission, owner string, dir *address.Directory) bool {
	rows := readACL(acl, owner, dir)
	return slices.ContainsFunc(append(rows.named, cmp.Or(rows.everyone, &entry{})), func(e *entry) bool {
		rights, _ := translate(e.any)
		return rights != ""
	})
}

// domainRights gives what Default may keep. In MAPI someone's own row replaces
// Default, but in Zimbra the two add up. An unknown name counts too, as it may
// well have an account in the domain.
func domainRights(everyone *entry, named []*entry, found *finding.List) string {
	mask := everyone.all &^ folderOwner // Zimbra lets no domain administer
	reportLosses(defaultUser, everyone.any, mask, found)
	_, wanted := translate(mask)
	for _, e := range named {
		if wanted&^e.all != 0 {
			found.Add(defaultNarrowed, "%s", e.user)
		}
		mask &= e.all
	}
	rights, _ := translate(mask)
	return rights
}

func readACL(acl []mapi.Permission, owner string, dir *address.Directory) (p permissions) {
	entries := map[string]*entry{}
	for _, row := range acl {
		user := strings.TrimSpace(row.User)
		switch {
		case strings.EqualFold(user, anonymousUser):
			p.anonymous |= row.Rights
		case strings.EqualFold(user, defaultUser):
			p.everyone = p.everyone.with(user, "", row.Rights)
		default:
			account := accountOf(user, dir)
			if owner == "" || !strings.EqualFold(cmp.Or(account, user), owner) {
				key := cmp.Or(account, " "+strings.ToLower(user))
				entries[key] = entries[key].with(user, account, row.Rights)
				entries[key].archived = dir.IsArchived(user)
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		p.named = append(p.named, entries[key])
	}
	return p
}

// with gives the entry with a further row. The receiver is nil for the first.
func (e *entry) with(user, account string, rights uint32) *entry {
	if e == nil {
		return &entry{user: user, account: account, all: rights, any: rights}
	}
	return &entry{user: min(e.user, user), account: account, all: e.all & rights, any: e.any | rights}
}

func accountOf(user string, dir *address.Directory) string {
	if account, ok := dir.Account(user); ok && strings.Index(account, "@") > 0 {
		return strings.ToLower(account)
	}
	return ""
}

func allowsAnything(mask uint32) bool {
	return mask&(readAny|create|editOwned|deleteOwned|editAny|deleteAny|folderOwner|freeBusyDetailed) != 0
}

// Groups is what Zimbra shows of its groups. The source does not tell who is in one.
type Groups interface {
	IsGroup(ctx context.Context, address string) (bool, error)
	// MayInclude is false only if the account is certainly no member.
	MayInclude(ctx context.Context, group, account string) (bool, error)
}

// capGroups does for each group what domainRights does for Default. The rows of
// two groups add up in MAPI too, so only a person's row counts against one.
func (p permissions) capGroups(ctx context.Context, groups Groups, found *finding.List) error {
	var groupRows, people []*entry
	for _, e := range p.named {
		if e.account == "" {
			people = append(people, e)
			continue
		}
		isGroup, err := groups.IsGroup(ctx, e.account)
		if err != nil {
			return err
		}
		if isGroup {
			groupRows = append(groupRows, e)
		} else {
			people = append(people, e)
		}
	}
	for _, group := range groupRows {
		if err := group.capAt(ctx, people, groups, found); err != nil {
			return err
		}
	}
	return nil
}

// capAt denies a group what the row of someone who may be in it lacks.
func (e *entry) capAt(ctx context.Context, people []*entry, groups Groups, found *finding.List) error {
	_, wanted := translate(e.all)
	for _, person := range people {
		lacks := wanted &^ person.all
		if lacks == 0 {
			continue
		}
		// Zimbra cannot be asked about a name without an address, which therefore counts.
		if person.account != "" {
			member, err := groups.MayInclude(ctx, e.account, person.account)
			if err != nil {
				return err
			}
			if !member {
				continue
			}
		}
		e.denied |= lacks
		found.Add(groupNarrowed, "%s, because of %s", e.user, person.user)
	}
	return nil
}
