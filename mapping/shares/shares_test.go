package shares

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/address"
)

// Outlook's roles.
const (
	none        = 0x400
	reviewer    = 0x401
	contributor = 0x402
	author      = 0x41B
	editor      = 0x47B
	ownerRole   = 0x7FB
)

const owner = "olga@example.org"

var directory = address.NewDirectory(
	[]address.Person{
		{Source: "olga", Target: owner},
		{Source: "ann", Target: "ann@example.org", Aliases: []string{"annie"}},
		{Source: "bob", Target: "bob@example.org"},
	},
	[]address.Override{{From: "sales", To: "sales@example.org"}},
)

type rows map[string]uint32

func (r rows) acl() (acl []mapi.Permission) {
	for user, rights := range r {
		acl = append(acl, mapi.Permission{User: user, Rights: rights})
	}
	return acl
}

func TestMap(t *testing.T) {
	for name, c := range map[string]struct {
		rows          rows
		grants, found string
	}{
		"reviewer":         {rows{"ann": reviewer}, "ann@example.org=r", ""},
		"contributor":      {rows{"Ann": contributor}, "ann@example.org=i", ""},
		"editor":           {rows{"sales": editor}, "sales@example.org=rwid", ""},
		"owner role":       {rows{"ann": ownerRole}, "ann@example.org=rwida", ""},
		"author":           {rows{"ann": author}, "ann@example.org=ri", "share-own-items-only:ann"},
		"administers only": {rows{"ann": reviewer | folderOwner}, "ann@example.org=r", "share-narrowed:ann"},
		"edits unseen":     {rows{"ann": editAny}, "", "share-narrowed:ann"},
		"the owner":        {rows{"OLGA": none, "Default": reviewer}, "example.org=r", ""},
		"nothing":          {rows{"Default": none | 0x800, "Anonymous": 0, "gone": none}, "", ""},
		"anonymous":        {rows{"Anonymous": reviewer}, "", "share-anonymous:"},
		"unknown":          {rows{"gone": editor}, "", "share-unknown-grantee:gone"},
		"default as owner": {rows{"default": ownerRole}, "example.org=rwid", "share-narrowed:Default"},
		"two names":        {rows{"ann": editor, "annie": contributor}, "ann@example.org=i", "share-own-items-only:ann share-narrowed:ann"},
		"more than all":    {rows{"Default": reviewer, "bob": editor}, "bob@example.org=rwid example.org=r", ""},
		"less than all":    {rows{"Default": editor, "bob": reviewer}, "bob@example.org=r example.org=r", "share-default-narrowed:bob"},
		"shut out":         {rows{"Default": reviewer, "bob": none}, "", "share-default-narrowed:bob"},
		"unknown shut out": {rows{"Default": reviewer, "gone": 0}, "", "share-default-narrowed:gone"},
	} {
		var list finding.List
		var grants, found []string
		for _, grant := range Map(c.rows.acl(), owner, directory, &list) {
			grants = append(grants, grant.Grantee+"="+grant.Rights)
			if grant.Domain == strings.Contains(grant.Grantee, "@") {
				t.Errorf("%s: %+v", name, grant)
			}
		}
		for _, f := range list {
			found = append(found, f.Code+":"+f.Detail)
		}
		if strings.Join(grants, " ") != c.grants || strings.Join(found, " ") != c.found {
			t.Errorf("%s: got %q and %q, want %q and %q", name, grants, found, c.grants, c.found)
		}
	}
}

func TestNobodyGainsARight(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	needs := map[rune]uint32{'r': 0x1, 'i': 0x2, 'w': 0x20, 'd': 0x40, 'a': 0x100}
	for range 5000 {
		source := rows{}
		for _, user := range []string{"Default", "Anonymous", "olga", "ann", "bob", "gone"} {
			if random.IntN(2) == 0 {
				source[user] = random.Uint32() | random.Uint32()
			}
		}
		grants := Map(source.acl(), owner, directory, new(finding.List))
		if !slices.Equal(grants, Map(source.acl(), owner, directory, new(finding.List))) {
			t.Fatalf("%x: the order of the rows matters", source)
		}
		if len(grants) > 0 && (!Possible(source.acl(), owner, directory) || !Possible(source.acl(), "", nil)) {
			t.Fatalf("%x gives grants that are not Possible", source)
		}
		for _, user := range []string{"ann", "bob", "gone", "anyone"} {
			had, hasRow := source[user]
			if !hasRow {
				had = source["Default"]
			}
			for _, grant := range grants {
				applies := grant.Domain || grant.Grantee == user+"@example.org"
				if applies && strings.ContainsFunc(grant.Rights, func(r rune) bool { return had&needs[r] == 0 }) {
					t.Fatalf("%x: %s gains through %+v", source, user, grant)
				}
			}
		}
	}
}
