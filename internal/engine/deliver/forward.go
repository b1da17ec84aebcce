package deliver

import (
	"context"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
)

// These forward to package account, for callers that do not use it yet.

// Claim is account.Claim.
type Claim account.Claim

// The rules of package account.
var OtherStore, OtherTarget = account.OtherStore, account.OtherTarget

// ReadClaim is account.Account.ReadClaim.
func ReadClaim(ctx context.Context, zimbra *account.Account) (account.Claim, error) {
	return zimbra.ReadClaim(ctx)
}

// Write is account.Account.WriteClaim.
func (c Claim) Write(ctx context.Context, zimbra *account.Account) error {
	return zimbra.WriteClaim(ctx, account.Claim(c))
}

// Visit is account.Server.Visit.
func Visit(ctx context.Context, server *account.Server, row config.Mailbox) (*account.Account, time.Time, error) {
	zimbra, claim, err := server.Visit(ctx, row)
	return zimbra, claim.Cut, err
}

// CheckSameAccount is account.Account.CheckSameAccount.
func CheckSameAccount(recorded *checkpoint.Account, zimbra *account.Account, cut time.Time) error {
	return zimbra.CheckSameAccount(recorded, account.Claim{Cut: cut})
}

// WasRestored is account.Milestones.WasRestored.
func WasRestored(ctx context.Context, zimbra *account.Account, records *checkpoint.Mailbox) (bool, error) {
	return zimbra.Milestones(records).WasRestored(ctx)
}
