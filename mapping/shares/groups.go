package shares

import (
	"context"

	"e4l2zimbra/finding"
)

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
