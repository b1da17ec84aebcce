package pipeline

import (
	"context"
	"errors"
	"slices"
	"strings"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapi"
)

// chooseMailboxes settles which stores take part, and names those that nobody has decided about.
func (p *Pipeline) chooseMailboxes(ctx context.Context) error {
	cfg := p.Config
	// The call is optional, so with a list only the manager's wrong password counts.
	users, usersErr := p.Source.Users(ctx)
	if usersErr != nil && (cfg.List == "" || cfg.Source.Username != "" && errors.Is(usersErr, mapi.ErrLogin)) {
		return usersErr
	}
	p.Users = p.withEarlierUsers(users)
	var err error
	p.Mailboxes, err = cfg.Choose(p.Users, p.Only)
	if err != nil || len(p.Only) > 0 || !p.Source.HasServer() {
		return err
	}
	if usersErr != nil && triage.Sort(usersErr).Class == triage.RunStops {
		p.LeftOut.Add(storeLeftOut, "any user that the list lacks, since the source did not name its users: %v", usersErr)
	}
	p.findLeftOut(ctx)
	return nil
}

// withEarlierUsers keeps a user whom the source has once named. To drop them would
// leave their new mail behind, and revoke all that others share with them.
func (p *Pipeline) withEarlierUsers(users []string) []string {
	known := map[string]bool{strings.ToLower(config.PublicStore): true}
	for _, user := range users {
		known[strings.ToLower(user)] = true
	}
	for _, user := range p.EarlierUsers {
		if known[strings.ToLower(user)] || p.Config.Excluded(user) {
			continue
		}
		known[strings.ToLower(user)], users = true, append(slices.Clip(users), user)
		if p.Config.List == "" {
			p.notes.Add(userNotListed, "%s", user)
		}
	}
	return users
}

func (p *Pipeline) findLeftOut(ctx context.Context) {
	for _, user := range p.Config.Unlisted(p.Users) {
		p.LeftOut = append(p.LeftOut, storeLeftOut.With("%s", user))
	}
	if content, err := p.Source.UnlistedPublicContent(ctx); err != nil {
		p.LeftOut.Add(storeLeftOut, "%s, if it has anything: %v", config.PublicStore, err)
	} else if content != "" {
		p.LeftOut.Add(storeLeftOut, "%s", config.PublicStore)
	}
}
