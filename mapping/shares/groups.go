package shares

import "context"

// Groups is what Zimbra shows of its groups. The source does not tell who is in one.
type Groups interface {
	IsGroup(ctx context.Context, address string) (bool, error)
	// MayInclude is false only if the account is certainly no member.
	MayInclude(ctx context.Context, group, account string) (bool, error)
}

// capGroups does for each group what domainRights does for Default. The rows of
// two groups add up in MAPI too, so only a person's row counts against one.
func (t table) capGroups(ctx context.Context, groups Groups, found *findings) error {
	var teams, people []*entry
	for _, e := range t.named {
		var isGroup bool
		if e.target != "" {
			var err error
			if isGroup, err = groups.IsGroup(ctx, e.target); err != nil {
				return err
			}
		}
		if isGroup {
			teams = append(teams, e)
		} else {
			people = append(people, e)
		}
	}
	for _, team := range teams {
		if err := team.capAt(ctx, people, groups, found); err != nil {
			return err
		}
	}
	return nil
}

func (e *entry) capAt(ctx context.Context, people []*entry, groups Groups, found *findings) error {
	_, wanted := translate(e.all)
	for _, person := range people {
		lacks := wanted &^ person.all
		if lacks == 0 {
			continue
		}
		// Zimbra cannot be asked about a name without an address, which therefore counts.
		if person.target != "" {
			member, err := groups.MayInclude(ctx, e.target, person.target)
			if err != nil {
				return err
			}
			if !member {
				continue
			}
		}
		e.denied |= lacks
		found.add(groupNarrowed, e.user+", because of "+person.user)
	}
	return nil
}
