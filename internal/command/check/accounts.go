package check

import (
	"context"
	"slices"
	"strings"

	"e4l2zimbra/internal/config"
)

// addMissingAccounts adds the commands that create them and their domains,
// unless a domain looks misspelt.
func (c *checker) addMissingAccounts(ctx context.Context) {
	if len(c.missing) == 0 {
		return
	}
	existing, err := c.Await(ctx, "Zimbra's domains", c.client.Domains)
	misspelt := map[string]bool{}
	for _, a := range c.missing {
		domain := domainOf(a.row.Target)
		_, seen := misspelt[domain]
		if !seen && err == nil && !slices.Contains(existing, domain) {
			meant, near := config.Nearest(domain, slices.Concat(existing, c.likelierDomains(domain)))
			misspelt[domain] = near
			if near {
				c.Log.Note("", doubtfulDomain.With("%s; did you mean %s?", domain, meant))
			} else {
				c.Log.Note("", missingDomain.With("%s", domain))
				c.addCommand(createDomainVerb, domain)
			}
		}
		if !misspelt[domain] {
			c.commands = append(c.commands, createAccount(c.Config.InAccount(a.row.Target)))
		}
	}
}

// likelierDomains gives target.domain, and for any other domain those that have at least as many rows.
func (c *checker) likelierDomains(domain string) (likelier []string) {
	configured := c.Config.Target.Domain
	rows := map[string]int{}
	for _, row := range c.Config.Mailboxes {
		rows[domainOf(row.Target)]++
	}
	for other, count := range rows {
		if other != domain && (other == configured || domain != configured && count >= rows[domain]) {
			likelier = append(likelier, other)
		}
	}
	slices.Sort(likelier)
	return likelier
}

func domainOf(address string) string {
	return strings.ToLower(address[strings.LastIndex(address, "@")+1:])
}
