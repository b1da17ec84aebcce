package share

import (
	"context"
	"errors"
	"strings"

	"golang.org/x/net/idna"

	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/zimbraclient"
)

// directory asks Zimbra about grantees, each once. It implements shares.Groups.
type directory struct {
	zimbra   *account.Account
	grantees map[string]zimbraclient.Grantee
	groups   map[string]*group
}

// group is what Zimbra shows of a group's direct members.
type group struct {
	members  []string
	complete bool
}

func newDirectory(zimbra *account.Account) *directory {
	return &directory{zimbra, map[string]zimbraclient.Grantee{}, map[string]*group{}}
}

// find gives a domain without its id where this login cannot look it up. It is
// the owner's own, so it exists.
func (d *directory) find(ctx context.Context, name string, domain bool) (_ zimbraclient.Grantee, known bool, err error) {
	grantee, asked := d.grantees[name]
	if !asked {
		grantee, err = triage.Persist(ctx, d.zimbra.Patience, func() (zimbraclient.Grantee, error) {
			return d.zimbra.Grantee(ctx, name, domain)
		})
		if err != nil && !errors.Is(err, zimbraclient.ErrUnknownGrantee) {
			return grantee, false, err
		}
		grantee.Name = name
		if domain {
			grantee.Type = zimbraclient.DomainGrantee
		}
		d.grantees[name] = grantee
	}
	return grantee, grantee.Type != "", nil
}

// sameGrantee goes by name only for a domain whose id is not known.
func sameGrantee(a, b zimbraclient.Grantee) bool {
	if a.ID != "" && b.ID != "" {
		return a.ID == b.ID
	}
	return a.Type == zimbraclient.DomainGrantee && b.Type == zimbraclient.DomainGrantee && asciiDomain(a.Name) == asciiDomain(b.Name)
}

func asciiDomain(name string) string {
	// A name that is no domain comes back much as it was, and matches only itself.
	ascii, _ := idna.Lookup.ToASCII(name)
	return ascii
}

// IsGroup implements shares.Groups.
func (d *directory) IsGroup(ctx context.Context, address string) (bool, error) {
	grantee, _, err := d.find(ctx, address, false)
	return grantee.Type == zimbraclient.GroupGrantee, err
}

// MayInclude implements shares.Groups. It follows aliases and nested groups.
func (d *directory) MayInclude(ctx context.Context, groupAddress, address string) (bool, error) {
	person, _, err := d.find(ctx, address, false)
	if err != nil {
		return false, err
	}
	seen := map[string]bool{}
	for waiting := []string{groupAddress}; len(waiting) > 0; waiting = waiting[1:] {
		member, known, err := d.find(ctx, waiting[0], false)
		switch {
		case err != nil:
			return false, err
		case known && member.ID == person.ID, strings.EqualFold(member.Name, address):
			return true, nil
		case member.Type != zimbraclient.GroupGrantee || seen[member.ID]:
			continue
		}
		seen[member.ID] = true
		nested, err := d.group(ctx, member)
		if err != nil || !nested.complete {
			return true, err
		}
		waiting = append(waiting, nested.members...)
	}
	return false, nil
}

func (d *directory) group(ctx context.Context, grantee zimbraclient.Grantee) (*group, error) {
	if known := d.groups[grantee.ID]; known != nil {
		return known, nil
	}
	found, err := triage.Persist(ctx, d.zimbra.Patience, func() (*group, error) {
		members, complete, err := d.zimbra.Members(ctx, grantee.Name)
		return &group{members, complete}, err
	})
	if err == nil {
		d.groups[grantee.ID] = found
	}
	return found, err
}
