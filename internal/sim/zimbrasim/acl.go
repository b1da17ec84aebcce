package zimbrasim

import (
	"cmp"
	"slices"
	"strings"
)

type grant struct{ kind, id, rights string }

const (
	allRights  = "rwidaxpf"
	allUsersID = "00000000-0000-0000-0000-000000000000"
	publicID   = "99999999-9999-9999-9999-999999999999"
)

var granteeTypes = []string{"usr", "grp", "dom", "cos", "all", "pub", "guest", "key"}

// parseRights puts the letters in Zimbra's order.
func parseRights(letters string) string {
	for _, letter := range letters {
		if !strings.ContainsRune(allRights+"c", letter) {
			throw(invalid("unknown right: %c", letter))
		}
	}
	return strings.Map(func(right rune) rune {
		if strings.ContainsRune(letters, right) {
			return right
		}
		return -1
	}, allRights)
}

func (f *folder) effectiveGrants() []grant {
	if f.flags.has('i') || f.id == rootID || f.parent == nil {
		return f.grants
	}
	return f.parent.effectiveGrants()
}

func (c *call) isOwner() bool { return !c.foreign() || c.token.admin }

func (c *call) needOwner() {
	if !c.isOwner() {
		throw(insufficientRights())
	}
}

func (c *call) rights(f *folder) string {
	if c.isOwner() {
		return allRights
	}
	user, held := c.token.account, ""
	for _, g := range f.effectiveGrants() {
		if g.kind == "usr" && g.id == user.id || g.kind == "all" || g.kind == "pub" ||
			g.kind == "dom" && g.id == c.domain(domainOf(user.Address)).id ||
			g.kind == "grp" && c.isMember(user, c.group(g.id), map[*group]bool{}) {
			held += g.rights
		}
	}
	return parseRights(held)
}

func (c *call) may(f *folder, needed string) bool { return strings.Trim(needed, c.rights(f)) == "" }

func (c *call) needRights(f *folder, needed string) {
	if !c.may(f, needed) {
		throw(insufficientRights())
	}
}

// needItem finds an item on whose folder the caller has the rights.
func (c *call) needItem(id string, wanted kind, rights string) *item {
	it := c.box.need(c.parseID(id), wanted)
	c.needRights(cmp.Or(it.folder, it.parent, c.box.folder(rootID)), rights)
	return it
}

func readGrant(e *element) grant {
	g := grant{kind: strings.ToLower(e.need("gt")), rights: parseRights(e.need("perm")), id: e.get("zid")}
	switch {
	case !slices.Contains(granteeTypes, g.kind):
		throw(invalid("invalid grantee type: %s", g.kind))
	case g.kind == "all":
		g.id = allUsersID
	case g.kind == "pub":
		g.id = publicID
	}
	return g
}

// readACL takes ids on trust, and wants one even for all and pub.
func readACL(acl *element) (grants []grant) {
	for _, e := range acl.all("grant") {
		e.need("zid")
		grants = withGrant(grants, readGrant(e))
	}
	return grants
}

func withGrant(grants []grant, g grant) []grant {
	at := slices.IndexFunc(grants, func(other grant) bool { return other.id == g.id })
	if at < 0 {
		return append(grants, g)
	}
	if grants[at].rights == g.rights {
		throw(fault("mail.GRANT_EXISTS", "grant already exists for principal: %s", g.id))
	}
	grants[at] = g
	return grants
}

func (c *call) setGrants(f *folder, grants []grant) {
	c.needRights(f, "a")
	c.guard.checkModified(f.item)
	f.grants, f.flags = grants, f.flags.with('i', true)
	c.box.touch(f.item)
}

// grant starts from what the folder inherits.
func (c *call) grant(f *folder, e, result *element) {
	g := readGrant(e)
	if g.id == "" || g.kind == "guest" || g.kind == "key" {
		g = c.resolveGrantee(g, e.need("d"))
	}
	switch {
	case g.id == c.box.owner.id:
		throw(denied("cannot grant access to the owner of the item"))
	case strings.Contains(g.rights, "a") && g.kind != "usr" && g.kind != "grp":
		throw(fault("mail.CANNOT_GRANT", "cannot grant: admin right can only be granted to users and groups"))
	}
	c.setGrants(f, withGrant(slices.Clone(f.effectiveGrants()), g))
	result.set("zid", g.id).setSome("d", c.granteeName(g))
}

// resolveGrantee makes a guest of a user whom nobody knows.
func (c *call) resolveGrantee(g grant, name string) grant {
	switch {
	case g.kind == "dom":
		g.id = c.needDomain(name).id
	case g.kind == "key":
		g.id = name
	case g.kind == "grp" || c.group(name) != nil:
		g.kind, g.id = "grp", c.needGroup(name).id
	case c.account(name) != nil:
		g.kind, g.id = "usr", c.account(name).id
	default:
		g.kind, g.id = "guest", name
	}
	return g
}

func (c *call) revoke(f *folder, id string) {
	kept := slices.DeleteFunc(slices.Clone(f.effectiveGrants()), func(g grant) bool { return g.id == id })
	if len(kept) < len(f.effectiveGrants()) {
		c.setGrants(f, kept)
	}
}

func (d *directory) granteeName(g grant) string {
	switch {
	case g.kind == "guest" || g.kind == "key":
		return g.id
	case g.kind == "usr" && d.account(g.id) != nil:
		return d.account(g.id).Address
	case g.kind == "grp" && d.group(g.id) != nil:
		return d.group(g.id).Address
	case g.kind == "dom" && d.domain(g.id) != nil:
		return d.domain(g.id).name
	}
	return ""
}

func (c *call) encodeACL(grants []grant) *element {
	acl := newElement("acl")
	for _, g := range grants {
		e := acl.addNew("grant", "gt", g.kind, "perm", g.rights)
		if g.kind != "all" && g.kind != "pub" {
			e.set("zid", g.id)
		}
		if g.kind != "guest" {
			e.setSome("d", c.granteeName(g))
		}
	}
	return acl
}
