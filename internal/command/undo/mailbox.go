package undo

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/itemstate"
	"e4l2zimbra/internal/engine/recovery"
	"e4l2zimbra/internal/engine/share"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/zimbraclient"
)

// mailbox undoes the migration of one store.
type mailbox struct {
	*job
	row      config.Mailbox
	records  *checkpoint.Mailbox
	account  *checkpoint.Account // nil if it was never begun
	zimbra   *account.Account    // nil if the account is no longer the recorded one
	progress *report.Mailbox
	result   MailboxResult
}

// plan counts what undo would do. It changes nothing on either side.
func (m *mailbox) plan(ctx context.Context) error {
	if err := m.open(ctx); err != nil {
		return err
	}
	m.describeAccount()
	if m.zimbra == nil {
		return nil
	}
	err := m.count(ctx)
	if err != nil {
		m.result.Counts, m.result.Kept = Counts{}, nil // they would pass for removed
	}
	return err
}

func (m *mailbox) count(ctx context.Context) error {
	inKeptGroups, err := m.membersOfKeptGroups(ctx)
	if err != nil {
		return err
	}
	if m.result.Items, err = m.reportKeptItems(ctx, inKeptGroups); err != nil {
		return err
	}
	m.progress.Listed("", m.result.Items)
	attempts, attemptsErr := m.records.Attempts.Load()
	for _, attempt := range attempts {
		if !attempt.Abandoned {
			m.result.InDoubt += len(attempt.Intents)
		}
	}
	folders, foldersErr := m.records.Folders.Load()
	for _, folder := range folders {
		if folder.Created {
			m.result.Folders++
		}
	}
	tags, tagsErr := m.records.Tags.Load()
	m.result.Tags = len(tags)
	if !m.row.IsArchive() {
		m.result.Grants, m.result.Mountpoints, err = m.owner().Count(ctx)
	}
	return cmp.Or(attemptsErr, foldersErr, tagsErr, err)
}

// open goes to the recorded place even if the list names another by now,
// since a mailbox that went to the wrong account is a reason to undo.
func (m *mailbox) open(ctx context.Context) (err error) {
	m.account, err = m.records.Account()
	if m.account == nil {
		return err
	}
	m.row = account.RecordedRow(m.row, m.account)
	zimbra, claim, err := m.visit(ctx)
	switch {
	case zimbraclient.IsFault(err, zimbraclient.CodeNoSuchAccount):
	case err != nil:
		return err
	case zimbra.CheckSameAccount(m.account, claim) == nil, m.account.Undone && m.account.ID == zimbra.ID():
		m.zimbra = zimbra
	}
	return nil
}

// visit also tries the address that the list has now, in case the account has been renamed.
func (m *mailbox) visit(ctx context.Context) (*account.Account, account.Claim, error) {
	zimbra, claim, err := m.server.Visit(ctx, m.row)
	listed := slices.IndexFunc(m.config.Mailboxes, func(row config.Mailbox) bool { return row.Source == m.row.Source && row.Target != m.row.Target })
	if listed < 0 || !zimbraclient.IsFault(err, zimbraclient.CodeNoSuchAccount) {
		return zimbra, claim, err
	}
	renamed := m.config.Mailboxes[listed]
	renamed.Into = m.row.Into
	return m.server.Visit(ctx, renamed)
}

// describeAccount says in the result why there may be nothing to do in Zimbra.
func (m *mailbox) describeAccount() {
	m.result.Begun = m.account != nil
	m.result.Target = m.row.Target
	switch {
	case m.account == nil:
		m.result.Note = new(neverBegun.With(""))
	case m.zimbra == nil:
		m.result.Note = new(accountGone.With(""))
	}
}

func (m *mailbox) undo(ctx context.Context) error {
	defer m.progress.Done()
	m.describeAccount()
	if m.account == nil {
		return nil
	}
	if err := m.markStatus(m.row.Store()); err != nil {
		return err
	}
	if m.zimbra == nil {
		return m.records.Forget()
	}
	if m.account.Undone {
		return m.removeClaim(ctx)
	}
	steps := []func(context.Context) error{
		m.recoverRecords, m.raiseFloor, m.withdrawShares, m.removeItems, m.raiseFloor,
		m.handOverShared, m.removeFolders, m.removeTags, m.removeClaim,
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// recoverRecords brings the checkpoint up to what Zimbra holds.
func (m *mailbox) recoverRecords(ctx context.Context) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	// The plan may have waited long for its confirmation.
	claim, err := m.zimbra.ReadClaim(ctx)
	if err != nil {
		return err
	}
	recovered, err := recovery.Open(ctx, recovery.Options{
		File: m.file, Row: m.row, Zimbra: m.zimbra, Claim: claim,
		SettleTime: m.config.Target.SettleTime, States: itemstate.NewTracker(stop, nil), Report: m.progress,
	})
	if err != nil {
		return err
	}
	var doubts sync.WaitGroup
	for _, attempt := range recovered.InDoubt() {
		doubts.Go(func() {
			if err := recovered.Resolve(ctx, attempt, recovery.MayRunOn); err != nil {
				stop(err)
			}
		})
	}
	doubts.Wait()
	m.account = &recovered.Account
	return context.Cause(ctx)
}

func (m *mailbox) owner() share.Owner {
	return share.Owner{Server: m.server, Zimbra: m.zimbra, Records: m.records, Rows: m.config.Mailboxes}
}

func (m *mailbox) withdrawShares(ctx context.Context) (err error) {
	// The shares in an archive's account are those of its own store.
	if !m.row.IsArchive() {
		m.result.Grants, m.result.Mountpoints, err = m.owner().Withdraw(ctx)
	}
	return err
}

// deleteUnchanged runs sets of deletions, and tells which are done. A set ends at
// its first item, folder or tag that has changed in any way since the change number: deletion
// ignores the guard that is for content only (Mailbox.delete).
func (m *mailbox) deleteUnchanged(ctx context.Context, since int64, sets [][]zimbraclient.Request) (done []bool, _ error) {
	var requests []zimbraclient.Request
	var setOf []int
	for i, set := range sets {
		requests = append(requests, set...)
		setOf = append(setOf, slices.Repeat([]int{i}, len(set))...)
	}
	done = slices.Repeat([]bool{true}, len(sets))
	for next := 0; next < len(requests); {
		results, err := m.zimbra.RunGuarded(ctx, zimbraclient.Guard{Token: since}, requests[next:min(next+account.BatchMembers, len(requests))]...)
		if err != nil {
			return nil, err
		}
		for _, result := range results {
			set := setOf[next]
			next++
			if result.Err == nil {
				continue
			}
			if zimbraclient.IsFault(result.Err, zimbraclient.CodeModifyConflict) {
				done[set] = false
				next, _ = slices.BinarySearch(setOf, set+1)
			} else if !account.IsGoneOrNoFolder(result.Err) && !zimbraclient.IsFault(result.Err, zimbraclient.CodeNoSuchTag) {
				return nil, result.Err
			}
			break // Zimbra has run nothing after this member
		}
	}
	return done, nil
}

// retryUntilStable repeats a round in which a guard has stopped something, for as long as that gets anywhere.
func retryUntilStable(round func() (progress, stable bool, err error)) error {
	for idle := 0; idle < triage.Tries; {
		progress, stable, err := round()
		if err != nil || stable {
			return err
		}
		if !progress {
			idle++
		}
	}
	return keptChanging.With("")
}
