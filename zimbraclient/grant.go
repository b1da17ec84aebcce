package zimbraclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
)

// GranteeType is the kind of those who get a grant.
type GranteeType string

// The types that a new grant can have. Folders also lists others.
const (
	UserGrantee   GranteeType = "usr"
	GroupGrantee  GranteeType = "grp"
	DomainGrantee GranteeType = "dom"
)

// Grantee is an account, a group or a domain that exists.
type Grantee struct {
	Type GranteeType
	ID   string
	Name string
}

// Grant gives rights on a folder.
type Grant struct {
	Grantee
	Rights string
	// Kept is what else a grant that Folders read needs to be set again unchanged.
	Kept *KeptGrant
}

// KeptGrant holds the expiry and the secrets of a grant that a user made.
type KeptGrant struct{ expiry, password, key string }

// SetACL replaces all of a folder's grants, and ends its inheritance. Unlike
// Zimbra's plain grant it does not copy the parent's. To keep grants that are
// already there, pass them on as Folders gave them.
type SetACL struct {
	Folder ID
	Grants []Grant
}

func (r SetACL) encode(w *requestWriter) decoder {
	decode := w.action("FolderAction", "update", r.Folder)
	if r.Folder == RootFolder {
		w.err = errors.New("a grant on the root folder would share the whole mailbox")
	}
	w.open("acl")
	for _, grant := range r.Grants {
		if grant.ID == "" || grant.Kept == nil && !grant.Type.inDirectory() {
			w.err = fmt.Errorf("%w: %q is not an account, group or domain", ErrUnknownGrantee, grant.Name)
		}
		kept := cmp.Or(grant.Kept, &KeptGrant{})
		w.leaf("grant", attr{"gt", string(grant.Type)}, attr{"zid", grant.ID}, attr{"perm", grant.Rights},
			optional("expiry", kept.expiry), optional("pw", kept.password), optional("key", kept.key))
	}
	return decode
}

func (t GranteeType) inDirectory() bool {
	return t == UserGrantee || t == GroupGrantee || t == DomainGrantee
}

type wireGrant struct {
	Type     GranteeType `xml:"gt,attr"`
	ID       string      `xml:"zid,attr"`
	Name     string      `xml:"d,attr"`
	Rights   string      `xml:"perm,attr"`
	Expiry   string      `xml:"expiry,attr"`
	Password string      `xml:"pw,attr"`
	Key      string      `xml:"key,attr"`
}

// impliedIDs are left out of a listing, but needed in an ACL (GuestAccount).
var impliedIDs = map[GranteeType]string{
	"all": "00000000-0000-0000-0000-000000000000",
	"pub": "99999999-9999-9999-9999-999999999999",
}

func (g wireGrant) grant() Grant {
	grant := Grant{Grantee: Grantee{g.Type, cmp.Or(g.ID, impliedIDs[g.Type], g.Name), g.Name}, Rights: g.Rights}
	if g.Expiry != "" || !g.Type.inDirectory() {
		grant.Kept = &KeptGrant{g.Expiry, g.Password, g.Key}
	}
	return grant
}

type granteeName struct {
	name   string
	domain bool
}

// Grantee finds the account or group that has an address, or else a domain.
// Grants go by id, since Zimbra takes an unknown name for an outside guest.
// Only an administrator can find a domain. Any miss is ErrUnknownGrantee.
func (a *Account) Grantee(ctx context.Context, name string, domain bool) (Grantee, error) {
	c, key := a.client, granteeName{strings.ToLower(name), domain}
	c.mu.Lock()
	grantee, known := c.grantees[key]
	c.mu.Unlock()
	if known {
		return grantee, nil
	}
	grantee, err := a.findGrantee(ctx, key)
	if err == nil {
		c.mu.Lock()
		c.grantees[key] = grantee
		c.mu.Unlock()
	}
	return grantee, err
}

// granteeLookup is a request that finds one type of grantee by name.
type granteeLookup struct {
	finds            GranteeType
	request, element string
}

func (a *Account) findGrantee(ctx context.Context, wanted granteeName) (Grantee, error) {
	session, namespace := a.client.admin, adminNamespace
	if session == nil {
		if wanted.domain {
			return Grantee{}, fmt.Errorf("%w: only an administrator can look up the domain %s", ErrUnknownGrantee, wanted.name)
		}
		session, namespace = a.session, accountNamespace
	}
	lookups := []granteeLookup{{UserGrantee, "GetAccountInfo", "account"}, {GroupGrantee, "GetDistributionList", "dl"}}
	if wanted.domain {
		lookups = []granteeLookup{{DomainGrantee, "GetDomain", "domain"}}
	}
	for _, lookup := range lookups {
		var w xmlWriter
		w.open(lookup.request+"Request", namespace)
		w.text(lookup.element, wanted.name, byName)
		response, err := ask[granteeResponse](ctx, a.client, session, &w)
		// To all but a global administrator, a missing name is a denied one.
		missing := IsFault(err, CodeNoSuchAccount, CodeNoSuchDistributionList, CodeNoSuchDomain, CodePermDenied)
		if missing && !errors.As(err, new(refusedLogin)) {
			continue
		}
		if err != nil {
			return Grantee{}, err
		}
		return response.grantee(lookup.finds)
	}
	return Grantee{}, fmt.Errorf("%w: Zimbra does not know %s", ErrUnknownGrantee, wanted.name)
}

type granteeResponse struct {
	Name         string         `xml:"name"`
	AdminAttrs   wirePairs      `xml:"a"`
	AccountAttrs wirePairs      `xml:"attr"`
	Group        directoryEntry `xml:"dl"`
	Domain       directoryEntry `xml:"domain"`
}

type directoryEntry struct {
	ID   string `xml:"id,attr"`
	Name string `xml:"name,attr"`
}

func (r *granteeResponse) grantee(kind GranteeType) (Grantee, error) {
	id := cmp.Or(r.Group.ID, r.Domain.ID, r.AdminAttrs.value("zimbraId"), r.AccountAttrs.value("zimbraId"))
	if id == "" {
		return Grantee{}, unknown(errors.New("the answer about a grantee holds no id"))
	}
	return Grantee{kind, id, cmp.Or(r.Group.Name, r.Domain.Name, r.Name)}, nil
}
