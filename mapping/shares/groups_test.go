package shares

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapping/address"
)

// members has the accounts in each group.
type members map[string][]string

func (m members) IsGroup(_ context.Context, address string) (bool, error) {
	return m[address] != nil, nil
}

func (m members) MayInclude(_ context.Context, group, account string) (bool, error) {
	return slices.Contains(m[group], account), nil
}

var (
	teams = members{"sales@example.org": {"ann@example.org"}, "staff@example.org": {"ann@example.org", "bob@example.org"}}

	teamsDirectory = address.NewDirectory(
		[]address.Person{{Source: "olga", Target: owner}, {Source: "ann", Target: "ann@example.org"}, {Source: "bob", Target: "bob@example.org"}},
		[]address.Override{{From: "sales", To: "sales@example.org"}, {From: "staff", To: "staff@example.org"}})
)

func TestGroupIsCappedByItsMembers(t *testing.T) {
	for name, c := range map[string]struct {
		rows          rows
		sales, reason string
	}{
		"member with less":  {rows{"sales": editor, "ann": reviewer}, "r", "sales, because of ann"},
		"member shut out":   {rows{"sales": reviewer, "ann": none}, "", "sales, because of ann"},
		"member with more":  {rows{"sales": reviewer, "ann": editor}, "r", ""},
		"no member":         {rows{"sales": editor, "bob": none}, "rwid", ""},
		"unknown name":      {rows{"sales": editor, "gone": none}, "", "sales, because of gone"},
		"another group":     {rows{"sales": editor, "staff": reviewer}, "rwid", ""},
		"owner and Default": {rows{"sales": editor, "olga": none, "Default": none}, "rwid", ""},
	} {
		var list finding.List
		grants, err := MapWithGroups(t.Context(), c.rows.acl(), owner, teamsDirectory, teams, &list)
		var sales, reason string
		if at := slices.IndexFunc(grants, func(g Grant) bool { return g.SourceUser == "sales" }); at >= 0 {
			sales = grants[at].Rights
		}
		for _, found := range list {
			reason += found.Detail
		}
		if err != nil || sales != c.sales || reason != c.reason {
			t.Errorf("%s: got %q, %q, %v", name, sales, reason, err)
		}
	}
}

func TestNobodyGainsARightThroughAGroup(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 5000 {
		source := rows{}
		for _, user := range []string{"Default", "ann", "bob", "sales", "staff"} {
			if random.IntN(3) > 0 {
				source[user] = random.Uint32() | random.Uint32()
			}
		}
		grants, err := MapWithGroups(t.Context(), source.acl(), owner, teamsDirectory, teams, new(finding.List))
		if err != nil {
			t.Fatal(err)
		}
		for _, user := range []string{"ann", "bob"} {
			had, hasRow := source[user]
			allowed, _ := translate(had)
			for _, grant := range grants {
				if hasRow && slices.Contains(teams[grant.Grantee], user+"@example.org") && strings.Trim(grant.Rights, allowed) != "" {
					t.Fatalf("%x: %s gains through %+v", source, user, grant)
				}
			}
		}
	}
}
