package check

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/probe"
	"e4l2zimbra/internal/engine/source"
	"e4l2zimbra/internal/engine/source/open"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapi"
	"e4l2zimbra/zimbraclient"
)

// The names of the probes of Zimbra.
const (
	adminProbe      = "admin login"
	delegationProbe = "delegation"
	hostedProbe     = "account login"
	foldersProbe    = "folders"
	settingsProbe   = "settings"
	limitsProbe     = "limits"
)

const zimbraServer = "target"

func zimbraSteps(cfg *config.Config) []probe.Step {
	access := probe.Step{Server: zimbraServer, Name: accessProbe(cfg), Remedies: accessRemedies[accessProbe(cfg)]}
	var steps []probe.Step
	if cfg.Target.Username != "" {
		steps = append(steps, probe.Step{Server: zimbraServer, Name: adminProbe})
		access.DependsOn = adminProbe
	}
	return append(steps, access,
		probe.Step{Server: zimbraServer, Name: foldersProbe, DependsOn: access.Name},
		probe.Step{Server: zimbraServer, Name: settingsProbe, DependsOn: foldersProbe},
		probe.Step{Server: zimbraServer, Name: limitsProbe, DependsOn: foldersProbe})
}

func accessProbe(cfg *config.Config) string {
	if cfg.Target.Username != "" && cfg.Target.PreauthKey == "" {
		return delegationProbe
	}
	return hostedProbe
}

// probedAccount is an account, as far as it could be read.
type probedAccount struct {
	// row is the first of the checked rows that go to it.
	row               config.Mailbox
	account           *zimbraclient.Account
	loginErr, readErr error

	zimbraclient.Info
	contacts int64
	hazards  []account.Hazard
	// refusals say why a migration would not begin some of the account's rows.
	refusals []error
}

func (a probedAccount) exists() bool {
	return a.loginErr == nil || triage.Is[*zimbraclient.HomeError](a.loginErr) ||
		zimbraclient.IsFault(a.loginErr, zimbraclient.CodeMaintenance, zimbraclient.CodeMaintenanceMode, zimbraclient.CodeAccountInactive)
}

func (c *checker) probeZimbra(ctx context.Context) {
	c.result.Target.Address = c.Config.Target.URL
	c.result.Accounts = []Account{}
	for _, row := range c.Mailboxes {
		c.result.Accounts = append(c.result.Accounts, Account{Source: row.Source, Target: row.Target, Into: strings.Join(row.Into, "/")})
	}
	if c.Config.Target.Username != "" {
		_, err := c.Await(ctx, "Zimbra's admin login", func(ctx context.Context) (any, error) { return nil, c.client.Login(ctx) })
		c.Log.Try(adminProbe, "", "", err)
		if err != nil {
			return
		}
	}
	if len(c.Mailboxes) == 0 {
		c.Log.Block(accessProbe(c.Config))
		return
	}
	for _, a := range c.probeAccounts(ctx) {
		c.logAccess(a)
		c.existing[a.row.Target] = a.exists()
		switch {
		case a.loginErr == nil && a.readErr == nil:
			c.open = append(c.open, a)
			c.describe(a)
		case zimbraclient.IsFault(a.loginErr, zimbraclient.CodeNoSuchAccount):
			c.missing = append(c.missing, a)
		}
	}
	c.checkDistinct()
	c.addMissingAccounts(ctx)
	c.checkSettings()
	c.checkLimits(ctx)
}

// describe adds what Zimbra has said of an account to the line of each of its sources.
func (c *checker) describe(a probedAccount) {
	for i := range c.result.Accounts {
		line := &c.result.Accounts[i]
		if line.Target != a.row.Target {
			continue
		}
		line.Server = a.Server
		if !strings.EqualFold(a.Name, line.Target) {
			line.AliasOf = a.Name
		}
	}
}

// firstOfEachAccount gives one row for each account.
func firstOfEachAccount(rows []config.Mailbox) (first []config.Mailbox) {
	seen := map[string]bool{}
	for _, row := range rows {
		if !seen[row.Target] {
			first = append(first, row)
		}
		seen[row.Target] = true
	}
	return first
}

// checkedRows gives the rows of this check that go to the account.
func (c *checker) checkedRows(a probedAccount) []config.Mailbox {
	return slices.DeleteFunc(slices.Clone(c.Mailboxes), func(row config.Mailbox) bool { return row.Target != a.row.Target })
}

func (c *checker) checkSettings() {
	for _, a := range c.open {
		var causes []error
		for _, hazard := range a.hazards {
			causes = append(causes, hazard.Finding)
			if hazard.Setting != "" {
				c.addCommand("modifyAccount", a.row.Target, hazard.Setting, hazard.Value)
			}
		}
		c.Log.Try(settingsProbe, a.row.Target, "", causes...)
	}
}

// probeAccounts takes the first account alone, which shows whether target.url answers.
func (c *checker) probeAccounts(ctx context.Context) []probedAccount {
	// Where there is none, or a run holds it, the accounts' claims tell most of it.
	file, err := checkpoint.OpenReadOnly(c.Config.State, "check")
	if err == nil {
		defer file.Close()
	}
	probeOne := func(row config.Mailbox) probedAccount { return c.probeAccount(ctx, row, file) }
	rows := firstOfEachAccount(c.Mailboxes)
	first := []probedAccount{probeOne(rows[0])}
	if c.Config.Target.Username == "" && isUnreachable(first[0].loginErr) {
		return first
	}
	return append(first, probe.InParallel(rows[1:], c.Config.Limits.ParallelMailboxes, probeOne)...)
}

// isUnreachable is about target.url, and not about one account's own server.
func isUnreachable(err error) bool {
	return err != nil && !triage.Is[*zimbraclient.HomeError](err) &&
		(errors.Is(err, zimbraclient.ErrUnreachable) || triage.Sort(err).Rule == probe.NoAnswer)
}

func (c *checker) probeAccount(ctx context.Context, row config.Mailbox, file *checkpoint.File) probedAccount {
	a := probedAccount{row: row}
	a.account, a.loginErr = c.Await(ctx, "the login to "+row.Target, func(ctx context.Context) (*zimbraclient.Account, error) {
		return c.client.Account(ctx, row.Target, row.TargetPassword)
	})
	if a.loginErr == nil {
		_, a.readErr = c.Await(ctx, "the folders of "+row.Target, func(ctx context.Context) (any, error) { return nil, a.read(ctx, c.Config, c.checkedRows(a), file) })
	}
	return a
}

func (a *probedAccount) read(ctx context.Context, cfg *config.Config, rows []config.Mailbox, file *checkpoint.File) error {
	folders, err := a.account.Folders(ctx)
	if err != nil {
		return err
	}
	for _, folder := range folders {
		if folder.View == zimbraclient.ContactView && !folder.Link && !folder.Search {
			a.contacts += int64(folder.Count)
		}
	}
	for _, row := range rows {
		if err := a.refusal(ctx, account.Row{Mailbox: row, List: cfg.Mailboxes, Checkpoint: file}); err != nil {
			a.refusals = append(a.refusals, err)
		}
	}
	a.Info = a.account.Opened()
	a.hazards, err = account.Hazards(ctx, a.account, cfg)
	return err
}

// refusal is nil unless the row's place in the account holds another source, or its source was begun elsewhere.
func (a *probedAccount) refusal(ctx context.Context, row account.Row) error {
	oneTry := triage.Patience{FirstPause: time.Second, Outage: time.Nanosecond}
	zimbra := account.New(a.account, row.Mailbox, oneTry)
	claim, err := zimbra.ReadClaim(ctx)
	if err := cmp.Or(err, claim.Refusal(row.Mailbox)); err != nil {
		return err
	}
	return open.Identify(row.Mailbox, func(file source.Replaceable) error {
		row.Opened = file
		_, _, err := zimbra.Admit(ctx, row, claim)
		if refused, ok := errors.AsType[mapi.StoreError](err); ok {
			return refused.With("%s: %s", row.Source, refused.Detail)
		}
		if err != nil || row.Checkpoint == nil {
			return err
		}
		recorded, err := row.Checkpoint.Mailbox(row.Store()).Account()
		if recorded == nil || recorded.IsReleased() || recorded.ID == zimbra.ID() {
			return err
		}
		return zimbra.CheckSameAccount(recorded, claim)
	})
}

func (c *checker) logAccess(a probedAccount) {
	if errors.Is(a.loginErr, zimbraclient.ErrLoginNotTried) {
		c.Log.Note(a.row.Target, triage.Sort(a.loginErr).Finding)
		return
	}
	c.Log.Try(accessProbe(c.Config), a.row.Target, "", withoutAddress(a.loginErr, a.row.Target))
	if a.loginErr == nil {
		c.Log.Try(foldersProbe, a.row.Target, "", append(a.refusals, a.readErr)...)
		c.result.Target.Version = cmp.Or(c.result.Target.Version, a.Version)
	}
}

// withoutAddress drops a detail that only repeats the address, so that many accounts make one line.
func withoutAddress(err error, address string) error {
	if fault, ok := errors.AsType[*zimbraclient.Fault](err); ok && strings.Contains(fault.Reason, strings.ToLower(address)) {
		return triage.Sort(err).With("%s", fault.Code)
	}
	return err
}

// checkDistinct finds what the mailbox list cannot show: a target that is an alias of another.
func (c *checker) checkDistinct() {
	first := map[string]config.Mailbox{}
	for _, a := range c.open {
		if other, taken := first[a.ID]; taken {
			c.Log.Note(a.row.Source, sameAccount.With("%s and %s", other.Target, a.row.Target))
		} else {
			first[a.ID] = a.row
		}
	}
}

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
