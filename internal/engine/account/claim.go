package account

import (
	"context"
	"strconv"
	"strings"
	"time"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/zimbraclient"
)

// Claim is what the root folder's metadata says of the migration into an
// account. It outlives the checkpoint, and runs from all state folders see it.
type Claim struct {
	// Cut is zero unless the mailbox has been begun.
	Cut time.Time
	// Store is in lower case, and Server a hash of the source's address. They are
	// empty until the store has been read, and in accounts of earlier releases.
	Store, Server string
	// Floor is the id up to which items with a stamp belong to an earlier store.
	Floor zimbraclient.ID
	// Undone says that undo has left something behind, all of it below Floor unless that is zero.
	Undone bool
}

const (
	cutKey    = "cut"
	storeKey  = "store"
	serverKey = "server"
	floorKey  = "floor"
	undoneKey = "undone"
)

// ReadClaim gives the zero value for an account that has not been begun.
func (a *Account) ReadClaim(ctx context.Context) (Claim, error) {
	values, err := a.Metadata(ctx, stamp.Section)
	return ParseClaim(values), err
}

// ParseClaim reads the root folder's section stamp.Section.
func ParseClaim(values map[string]string) Claim {
	cut, _ := time.Parse(time.DateOnly, values[cutKey])
	floor, _ := strconv.ParseInt(values[floorKey], 10, 32)
	return Claim{Cut: cut, Store: values[storeKey], Server: values[serverKey], Floor: zimbraclient.ID(floor), Undone: values[undoneKey] != ""}
}

// WriteClaim replaces the account's claim.
func (a *Account) WriteClaim(ctx context.Context, c Claim) error {
	values := []zimbraclient.Attr{{Name: cutKey, Value: c.Cut.Format(time.DateOnly)}}
	add := func(holds bool, name, value string) {
		if holds {
			values = append(values, zimbraclient.Attr{Name: name, Value: value})
		}
	}
	add(c.Store != "", storeKey, c.Store)
	add(c.Server != "", serverKey, c.Server)
	add(c.Floor != 0, floorKey, strconv.Itoa(int(c.Floor)))
	add(c.Undone, undoneKey, "1")
	return a.RunAll(ctx, SetRootSection(stamp.Section, values...))
}

// IsOfAnother reports whether the claim names a store, and not this one.
func (c Claim) IsOfAnother(store string) bool {
	return c.Store != "" && c.Store != strings.ToLower(store)
}

// Refusal is nil unless the account holds another store than the row's.
func (c Claim) Refusal(row config.Mailbox) error {
	if c.Undone || !c.IsOfAnother(row.Store()) {
		return nil
	}
	return OtherStore.With("%s holds the store %s", row.Target, c.Store)
}

// Visit opens the account of a row and reads its claim.
func (s *Server) Visit(ctx context.Context, row config.Mailbox) (*Account, Claim, error) {
	zimbra, err := s.Mailbox(ctx, row)
	if err != nil {
		return nil, Claim{}, err
	}
	claim, err := zimbra.ReadClaim(ctx)
	return zimbra, claim, err
}
