package zimbrasim

import (
	"cmp"
	"slices"
	"strings"
)

// Group is a distribution list.
type Group struct {
	Address string
	// Members are any addresses: of accounts, aliases, other groups or outsiders.
	Members []string
	Hidden  bool // zimbraHideInGal
}

type group struct {
	Group
	id string
}

// AddGroup creates a distribution list.
func (s *Server) AddGroup(described Group) {
	s.locked(func() { s.addGroup(described) })
}

// SetMembers replaces a group's members.
func (s *Server) SetMembers(address string, members ...string) {
	s.locked(func() { s.group(address).Members = members })
}

func (d *directory) addGroup(described Group) {
	described.Address = strings.ToLower(described.Address)
	added := &group{described, newUUID()}
	d.groups[added.Address], d.groups[added.id] = added, added
	d.addDomainOf(added.Address)
}

// isMember looks into nested groups too, which may form a ring.
func (d *directory) isMember(user *account, g *group, seen map[*group]bool) bool {
	if g == nil || seen[g] {
		return false
	}
	seen[g] = true
	return slices.ContainsFunc(g.Members, func(member string) bool {
		return user.hasAddress(member) || d.isMember(user, d.group(member), seen)
	})
}

func noSuchGroup(key string) *Fault {
	return fault("account.NO_SUCH_DISTRIBUTION_LIST", "no such distribution list: %s", key)
}

func (c *call) needGroup(key string) *group {
	found := c.group(key)
	if found == nil {
		throw(noSuchGroup(key))
	}
	return found
}

// getPublicDistributionList answers any user, without the members.
func (c *call) getPublicDistributionList(request, response *element) {
	g := c.needGroup(request.needChild("dl").text())
	response.addNew("dl", "id", g.id, "name", g.Address, "dynamic", false)
}

// getDistributionList answers an unknown name with the group that the batch found last.
func (c *call) getDistributionList(request, response *element) {
	name := request.needChild("dl").text()
	g := cmp.Or(c.group(name), *c.lastGroup)
	if g == nil {
		throw(noSuchGroup(name))
	}
	*c.lastGroup = g
	list := response.addNew("dl", "id", g.id, "name", g.Address, "dynamic", false)
	addAttrs(list, "a", "n", []attribute{{"zimbraId", g.id}, {"mail", g.Address}}, request.get("attrs"))
	g.addMembers(list, request, response)
}

// getDistributionListMembers answers any user, unless the group is hidden.
func (c *call) getDistributionListMembers(request, response *element) {
	g := c.needGroup(request.needChild("dl").text())
	if g.Hidden {
		throw(noSuchGroup(g.Address))
	}
	g.addMembers(response, request, response)
}

func (g *group) addMembers(parent, request, response *element) {
	total := len(g.Members)
	start := min(request.count("offset", 0), total)
	end := min(start+cmp.Or(request.count("limit", 0), total), total)
	response.set("more", end < total).set("total", total)
	for _, member := range slices.Sorted(slices.Values(g.Members))[start:end] {
		parent.addText("dlm", member)
	}
}
