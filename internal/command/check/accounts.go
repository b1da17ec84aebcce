package check

import (
	"context"
	"slices"
	"strings"

	"e4l2zimbra/internal/config"
)

// Account is where a source goes.
type Account struct {
	Source string `json:"source"`
	Target string `json:"target"`
	// AliasOf is the account's own address, where Target is only an alias.
	AliasOf string `json:"alias_of,omitempty"`
	// Server is the address that serves the account.
	Server string `json:"server,omitempty"`
}

func (a *Account) describe(v visit) {
	a.Server = v.state.Server
	if !strings.EqualFold(v.state.Name, a.Target) {
		a.AliasOf = v.state.Name
	}
}

// createAccounts gives commands whose passwords are yet to be filled in.
func (t *targetCheck) createAccounts(ctx context.Context) (commands []command) {
	if len(t.missing) == 0 {
		return nil
	}
	existing, err := t.Await(ctx, "Zimbra's domains", t.client.Domains)
	doubtful := map[string]bool{}
	for _, v := range t.missing {
		domain := domainOf(v.row.Target)
		if _, judged := doubtful[domain]; !judged && err == nil && !slices.Contains(existing, domain) {
			meant, near := config.Nearest(domain, slices.Concat(existing, t.likelierDomains(domain)))
			doubtful[domain] = near
			if near {
				t.Log.Note("", doubtfulDomain.With("%s; did you mean %s?", domain, meant))
			} else {
				t.Log.Note("", missingDomain.With("%s", domain))
				commands = append(commands, command{createDomainWord, domain})
			}
		}
		if !doubtful[domain] {
			commands = append(commands, createAccount(v.row))
		}
	}
	return commands
}

// likelierDomains gives the others that the configuration uses no less.
func (t *targetCheck) likelierDomains(domain string) (likelier []string) {
	rows := map[string]int{}
	for _, row := range t.Config.Mailboxes {
		rows[domainOf(row.Target)]++
	}
	for other, count := range rows {
		if count >= rows[domain] && domain != t.Config.Target.Domain || other == t.Config.Target.Domain {
			likelier = append(likelier, other)
		}
	}
	slices.Sort(likelier)
	return slices.DeleteFunc(likelier, func(other string) bool { return other == domain })
}

func domainOf(address string) string {
	return strings.ToLower(address[strings.LastIndex(address, "@")+1:])
}
