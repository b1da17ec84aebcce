package check

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/probe"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/zimbraclient"
)

// targetCheck probes Zimbra.
type targetCheck struct {
	*checker
	client *zimbraclient.Client
	// The accounts that could be read, and those that certainly do not exist.
	open, missing []visit
	// existing has the targets that certainly exist, whether or not they could be read.
	existing map[string]bool
}

// visit is a look at one account.
type visit struct {
	row      config.Mailbox
	account  *zimbraclient.Account
	loginErr error
	state    accountState
	stateErr error
}

func (v visit) exists() bool {
	return v.loginErr == nil || triage.Is[*zimbraclient.HomeError](v.loginErr) ||
		zimbraclient.IsFault(v.loginErr, zimbraclient.CodeMaintenance, zimbraclient.CodeMaintenanceMode, zimbraclient.CodeAccountInactive)
}

type accountState struct {
	zimbraclient.Info
	contacts int64
	hazards  []account.Hazard
	claim    account.Claim
}

// run gives the commands that mend what it finds.
func (t *targetCheck) run(ctx context.Context) []command {
	t.result.Target.Address, t.result.Accounts = t.Config.Target.URL, []Account{}
	for _, row := range t.Mailboxes {
		t.result.Accounts = append(t.result.Accounts, Account{Source: row.Source, Target: row.Target})
	}
	if t.Config.Target.Username != "" {
		_, err := t.Await(ctx, "Zimbra's admin login", func(ctx context.Context) (any, error) { return nil, t.client.Login(ctx) })
		if t.Log.Try(adminProbe, "", "", err); err != nil {
			return nil
		}
	}
	if len(t.Mailboxes) == 0 {
		t.Log.Block(accessProbe(t.Config))
		return nil
	}
	t.existing = map[string]bool{}
	for i, v := range t.visitAll(ctx) {
		t.existing[v.row.Target] = v.exists()
		if t.logVisit(v) {
			t.result.Accounts[i].describe(v)
			t.open = append(t.open, v)
		} else if zimbraclient.IsFault(v.loginErr, zimbraclient.CodeNoSuchAccount) {
			t.missing = append(t.missing, v)
		}
	}
	t.findSameAccounts()
	return slices.Concat(t.createAccounts(ctx), t.endHazards(), t.compareLimits(ctx))
}

func (t *targetCheck) endHazards() (commands []command) {
	for _, v := range t.open {
		var causes []error
		for _, hazard := range v.state.hazards {
			causes = append(causes, hazard.Finding)
			if hazard.Setting != "" {
				commands = append(commands, command{"modifyAccount", v.row.Target, hazard.Setting, hazard.Value})
			}
		}
		t.Log.Try(settingsProbe, v.row.Target, "", causes...)
	}
	return commands
}

func (t *targetCheck) visit(ctx context.Context, row config.Mailbox) visit {
	v := visit{row: row}
	if v.account, v.loginErr = t.login(ctx, row); v.loginErr != nil {
		return v
	}
	v.state, v.stateErr = t.Await(ctx, "the folders of "+row.Target, func(ctx context.Context) (state accountState, err error) {
		folders, err := v.account.Folders(ctx)
		if err != nil {
			return state, err
		}
		for _, folder := range folders {
			if folder.ID == zimbraclient.RootFolder {
				state.claim = account.ParseClaim(folder.Metadata[stamp.Section])
			}
			if folder.View == zimbraclient.ContactView && !folder.Link && !folder.Search {
				state.contacts += int64(folder.Count)
			}
		}
		state.Info = v.account.Opened()
		state.hazards, err = account.Hazards(ctx, v.account, t.Config)
		return state, err
	})
	return v
}

func (t *targetCheck) login(ctx context.Context, row config.Mailbox) (*zimbraclient.Account, error) {
	return t.Await(ctx, "the login to "+row.Target, func(ctx context.Context) (*zimbraclient.Account, error) {
		return t.client.Account(ctx, row.Target, row.TargetPassword)
	})
}

// visitAll takes the first account alone, which shows whether target.url answers.
func (t *targetCheck) visitAll(ctx context.Context) []visit {
	first := t.visit(ctx, t.Mailboxes[0])
	if first.loginErr != nil && !triage.Is[*zimbraclient.HomeError](first.loginErr) && t.Config.Target.Username == "" &&
		(errors.Is(first.loginErr, zimbraclient.ErrUnreachable) || triage.Sort(first.loginErr).Rule == probe.NoAnswer) {
		return []visit{first}
	}
	others := probe.InParallel(t.Mailboxes[1:], t.Config.Limits.ParallelMailboxes, func(row config.Mailbox) visit { return t.visit(ctx, row) })
	return append([]visit{first}, others...)
}

// logVisit reports whether the account could be read.
func (t *targetCheck) logVisit(v visit) bool {
	if errors.Is(v.loginErr, zimbraclient.ErrLoginNotTried) {
		t.Log.Note(v.row.Target, triage.Sort(v.loginErr).Finding)
		return false
	}
	if t.Log.Try(accessProbe(t.Config), v.row.Target, "", withoutAddress(v.loginErr, v.row.Target)); v.loginErr != nil {
		return false
	}
	t.Log.Try(foldersProbe, v.row.Target, "", cmp.Or(v.stateErr, v.state.claim.Refusal(v.row)))
	t.result.Target.Version = cmp.Or(t.result.Target.Version, v.state.Version)
	return v.stateErr == nil
}

// withoutAddress drops a detail that only repeats the address, so that many accounts make one line.
func withoutAddress(err error, address string) error {
	if fault, ok := errors.AsType[*zimbraclient.Fault](err); ok && strings.Contains(fault.Reason, strings.ToLower(address)) {
		return triage.Sort(err).With("%s", fault.Code)
	}
	return err
}

// findSameAccounts finds what the mailbox list cannot show: a target that is an alias of another.
func (t *targetCheck) findSameAccounts() {
	first := map[string]config.Mailbox{}
	for _, v := range t.open {
		if other, taken := first[v.state.ID]; taken {
			t.Log.Note(v.row.Source, sameAccount.With("%s and %s", other.Target, v.row.Target))
		} else {
			first[v.state.ID] = v.row
		}
	}
}
