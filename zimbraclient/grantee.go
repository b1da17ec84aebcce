package zimbraclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

type GranteeType string

// The types that a new grant can have. Folders also lists others.
const (
	UserGrantee   GranteeType = "usr"
	GroupGrantee  GranteeType = "grp"
	DomainGrantee GranteeType = "dom"
)

func (t GranteeType) inDirectory() bool {
	return t == UserGrantee || t == GroupGrantee || t == DomainGrantee
}

// Grantee is an account, a group or a domain that exists.
type Grantee struct {
	Type GranteeType
	ID   string
	Name string
}

type granteeName struct {
	name   string
	domain bool
}

// Grantee finds the account or group that has an address, or else a domain.
// Grants go by id, since Zimbra takes an unknown name for an outside guest.
// Only an administrator can find a domain. Any miss is ErrUnknownGrantee.
func (a *Account) Grantee(ctx context.Context, name string, domain bool) (Grantee, error) {
	key := granteeName{strings.ToLower(name), domain}
	if known, ok := a.client.grantees.Load(key); ok {
		return known.(Grantee), nil
	}
	grantee, err := a.findGrantee(ctx, key)
	if err == nil {
		a.client.grantees.Store(key, grantee)
	}
	return grantee, err
}

// directoryLookup is a request that finds one type of grantee by name.
type directoryLookup struct {
	finds            GranteeType
	admin            bool
	request, element string
}

// Any user finds every account and group, which a delegated administrator does not.
var (
	accountLookup    = directoryLookup{UserGrantee, false, "GetAccountInfo", "account"}
	groupLookup      = directoryLookup{GroupGrantee, false, "GetDistributionList", "dl"}
	domainLookup     = directoryLookup{DomainGrantee, true, "GetDomain", "domain"}
	adminGroupLookup = directoryLookup{GroupGrantee, true, "GetDistributionList", "dl"}
	membersLookup    = directoryLookup{GroupGrantee, false, "GetDistributionListMembers", "dl"}
)

// lookUp gives nil where the name is missing, or hidden from this login. It is
// never part of a batch, in which Zimbra answers an unknown group with the one before.
func (a *Account) lookUp(ctx context.Context, lookup directoryLookup, name string) (*directoryResponse, error) {
	session, namespace := a.session, accountNamespace
	if lookup.admin {
		session, namespace = a.client.admin, adminNamespace
	}
	w := newRequest(lookup.request, namespace)
	w.text(lookup.element, name, when(lookup != membersLookup, byName))
	response, err := session.call[directoryResponse](ctx, w)
	// To all but a global administrator, a missing name is a denied one.
	missing := isNotAdmin(err) || IsFault(err, CodeNoSuchAccount, CodeNoSuchDistributionList, CodeNoSuchDomain)
	if missing && !errors.As(err, new(refusedLogin)) {
		return nil, nil
	}
	return response, err
}

func (a *Account) findGrantee(ctx context.Context, wanted granteeName) (Grantee, error) {
	lookups := []directoryLookup{accountLookup, groupLookup}
	if wanted.domain {
		lookups = []directoryLookup{domainLookup}
	}
	for _, lookup := range lookups {
		response, err := a.lookUp(ctx, lookup, wanted.name)
		if err != nil {
			return Grantee{}, err
		}
		if response != nil {
			return response.grantee(lookup.finds)
		}
	}
	return Grantee{}, fmt.Errorf("%w: Zimbra does not show %s to this login", ErrUnknownGrantee, wanted.name)
}

// Members gives a group's addresses as they were entered: aliases and further
// groups are among them. They are not complete for a group that is hidden from
// this login, nor for a dynamic one, whose members a search decides.
func (a *Account) Members(ctx context.Context, group string) (addresses []string, complete bool, _ error) {
	for _, lookup := range []directoryLookup{groupLookup, adminGroupLookup, membersLookup} {
		response, err := a.lookUp(ctx, lookup, group)
		switch {
		case err != nil:
			return nil, false, err
		case response == nil:
		case response.Group.Dynamic:
			return nil, false, nil
		case response.Total != nil:
			addresses = slices.Concat(response.Members, response.Group.Members)
			return addresses, len(addresses) == *response.Total, nil
		}
	}
	return nil, false, nil
}

type directoryResponse struct {
	Name    string         `xml:"name"`
	Attrs   wirePairs      `xml:"attr"`
	Group   directoryEntry `xml:"dl"`
	Domain  directoryEntry `xml:"domain"`
	Members []string       `xml:"dlm"`
	Total   *int           `xml:"total,attr"` // absent where the members are left out
}

type directoryEntry struct {
	ID      string   `xml:"id,attr"`
	Name    string   `xml:"name,attr"`
	Dynamic bool     `xml:"dynamic,attr"`
	Members []string `xml:"dlm"`
}

func (r *directoryResponse) grantee(kind GranteeType) (Grantee, error) {
	id := cmp.Or(r.Group.ID, r.Domain.ID, r.Attrs.value("zimbraId"))
	if id == "" {
		return Grantee{}, outcomeUnknown(errors.New("the answer about a grantee holds no id"))
	}
	return Grantee{kind, id, cmp.Or(r.Group.Name, r.Domain.Name, r.Name)}, nil
}
