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

// Claim is what Zimbra says of the migration of one row into an account. It outlives
// the checkpoint, and runs from all state folders see it.
//
// It lies in the metadata of the row's claim folder, as do the row's milestones and
// markers. That is the root folder, or for an archive a hidden folder of its own,
// since a folder's 10,000 characters of metadata would last for only a dozen rows.
type Claim struct {
	// Cut is zero unless the mailbox has been begun.
	Cut time.Time
	// Store is in lower case, and Server a hash of the source's address. They are
	// empty until the store has been read, and in accounts of earlier releases.
	Store, Server string
	// Identity is that of a file's newest copy.
	Identity string
	// Salt goes into the keys of a file that follows another in its row, of which
	// undo has left something. All files number their items alike.
	Salt string
	// Floor is the id up to which items with a stamp belong to an earlier store.
	Floor zimbraclient.ID
	// Undone says that undo has left something behind, all of it below Floor unless that is zero.
	Undone bool
	// Replaced says that what undo has left is not of the row's present file. It is not stored.
	Replaced bool
}

// IsBegun reports whether any run has begun to migrate the row into the account.
func (c Claim) IsBegun() bool { return !c.Cut.IsZero() }

const (
	cutKey      = "cut"
	storeKey    = "store"
	serverKey   = "server"
	identityKey = "file"
	saltKey     = "salt"
	floorKey    = "floor"
	undoneKey   = "undone"
)

// Visit opens the account of a row and reads its claim.
func (s *Server) Visit(ctx context.Context, row config.Mailbox) (*Account, Claim, error) {
	zimbra, err := s.Mailbox(ctx, row)
	if err != nil {
		return nil, Claim{}, err
	}
	claim, err := zimbra.ReadClaim(ctx)
	return zimbra, claim, err
}

// HiddenName begins the names of the row's hidden folders. It is the whole name of an archive's claim folder.
func (a *Account) HiddenName() string {
	if a.archive == "" {
		return stamp.Section
	}
	return stamp.Section + "." + a.archive
}

// ClaimFolder is zero for an archive that has not been begun. All of an archive's items have higher ids.
func (a *Account) ClaimFolder() zimbraclient.ID { return a.claimFolder }

// IsShared reports whether other rows had a claim on the account when its own was read.
func (a *Account) IsShared() bool { return len(a.otherClaims) > 0 }

// ReadClaim gives the zero value for a row that has not been begun.
func (a *Account) ReadClaim(ctx context.Context) (Claim, error) {
	hidden, err := a.Hidden(ctx)
	a.otherClaims = nil
	for id, folder := range hidden {
		values := folder.Metadata[stamp.Section]
		switch {
		case id == a.claimFolder, a.archive != "" && folder.Name == a.HiddenName():
			a.claimFolder = id
		case len(values) > 0:
			a.otherClaims = append(a.otherClaims, ParseClaim(values))
		}
	}
	return ParseClaim(hidden[a.claimFolder].Metadata[stamp.Section]), err
}

// ParseClaim reads a claim folder's section stamp.Section.
func ParseClaim(values map[string]string) Claim {
	cut, _ := time.Parse(time.DateOnly, values[cutKey])
	floor, _ := strconv.ParseInt(values[floorKey], 10, 32)
	return Claim{
		Cut: cut, Store: values[storeKey], Server: values[serverKey], Identity: values[identityKey], Salt: values[saltKey],
		Floor: zimbraclient.ID(floor), Undone: values[undoneKey] != "",
	}
}

// WriteClaim replaces the row's claim.
func (a *Account) WriteClaim(ctx context.Context, c Claim) error {
	if err := a.ensureClaimFolder(ctx); err != nil {
		return err
	}
	values := []zimbraclient.Attr{{Name: cutKey, Value: c.Cut.Format(time.DateOnly)}}
	add := func(holds bool, name, value string) {
		if holds {
			values = append(values, zimbraclient.Attr{Name: name, Value: value})
		}
	}
	add(c.Store != "", storeKey, c.Store)
	add(c.Server != "", serverKey, c.Server)
	add(c.Identity != "", identityKey, c.Identity)
	add(c.Salt != "", saltKey, c.Salt)
	add(c.Floor != 0, floorKey, strconv.Itoa(int(c.Floor)))
	add(c.Undone, undoneKey, "1")
	return a.RunAll(ctx, a.SetSection(stamp.Section, values...))
}

func (a *Account) ensureClaimFolder(ctx context.Context) error {
	if a.claimFolder != 0 {
		return nil
	}
	created, err := a.RunOne(ctx, zimbraclient.CreateFolder{Parent: zimbraclient.HiddenFolder, Name: a.HiddenName()})
	a.claimFolder = created.ID
	if zimbraclient.IsFault(err, zimbraclient.CodeAlreadyExists) { // after a lost answer
		_, err = a.ReadClaim(ctx)
	}
	return err
}

// RemoveClaim removes the row's claim and its milestones.
func (a *Account) RemoveClaim(ctx context.Context, milestones *Milestones) error {
	if a.archive == "" {
		removal, err := milestones.removal(ctx)
		if err != nil {
			return err
		}
		return a.RunAll(ctx, append(removal, a.SetSection(stamp.Section))...)
	}
	if a.claimFolder == 0 {
		return nil
	}
	_, err := a.RunOne(ctx, zimbraclient.DeleteFolder{ID: a.claimFolder})
	if IsGoneOrNoFolder(err) {
		return nil
	}
	return err
}

// Metadata reads a section of the claim folder. A restore from a backup can take an archive's away.
func (a *Account) Metadata(ctx context.Context, section string) (map[string]string, error) {
	result, err := a.RunOne(ctx, zimbraclient.GetMetadata{Item: a.claimFolder, Section: section})
	if IsGoneOrNoFolder(err) {
		return nil, nil
	}
	return result.Metadata, err
}

// SetSection sets a section of the claim folder, or with no values removes it.
func (a *Account) SetSection(section string, values ...zimbraclient.Attr) zimbraclient.Request {
	return zimbraclient.SetMetadata{Item: a.claimFolder, Section: section, Values: values}
}

// IsOfAnother reports whether the claim names a store, and not this one.
func (c Claim) IsOfAnother(store string) bool {
	return c.Replaced || c.Store != "" && c.Store != strings.ToLower(store)
}

// Refusal is nil unless another store than the row's has its place in the account.
func (c Claim) Refusal(row config.Mailbox) error {
	if c.Undone || !c.IsOfAnother(row.Store()) {
		return nil
	}
	return OtherStore.With("%s holds the store %s", placeOf(row), c.Store)
}
