package deliver

import (
	"context"
	"slices"
	"sync"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/inventory"
	"e4l2zimbra/internal/engine/placement"
	"e4l2zimbra/zimbraclient"
)

// uidSet keeps appointments and tasks from overwriting one another: Zimbra has
// one item for each UID in a mailbox, and replaces it without a word.
type uidSet struct {
	placement.UIDs
	zimbra *account.Account

	mu sync.Mutex
	// inZimbra holds the folded UIDs of the items up to the id listed.
	inZimbra map[string]bool
	listed   zimbraclient.ID
	// recorded spares reading the UIDs that the records have.
	recorded map[zimbraclient.ID]bool
}

func newUIDSet(zimbra *account.Account) *uidSet {
	return &uidSet{zimbra: zimbra, inZimbra: map[string]bool{}, recorded: map[zimbraclient.ID]bool{}}
}

func (u *uidSet) remember(key finding.Key, item *checkpoint.Item) {
	if item.Copies[0].UID == "" {
		return
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.Assign(item.Copies[0].UID, key)
	for _, held := range item.Copies {
		if held.ID != 0 {
			u.inZimbra[placement.FoldUID(held.UID)] = true
			u.recorded[held.ID] = true
		}
	}
}

func (u *uidSet) isInZimbra(uid string) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.inZimbra[placement.FoldUID(uid)]
}

// refresh comes right before each batch, since users accept invitations meanwhile.
func (u *uidSet) refresh(ctx context.Context) error {
	u.mu.Lock()
	top := u.listed
	u.mu.Unlock()
	query := zimbraclient.Query{Above: top, Except: func(id zimbraclient.ID) bool {
		u.mu.Lock()
		defer u.mu.Unlock()
		top = max(top, id)
		return u.recorded[id]
	}}
	err := u.zimbra.List(ctx, zimbraclient.AppointmentView, query, func(page []zimbraclient.Stored) error {
		u.mu.Lock()
		defer u.mu.Unlock()
		for _, stored := range page {
			u.inZimbra[placement.FoldUID(stored.UID)] = true
		}
		return nil
	})
	if err == nil {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.listed = max(u.listed, top)
	}
	return err
}

// assignUIDs gives a new appointment or task its UIDs. It is present if Zimbra has all its parts.
func (s *sender) assignUIDs(ctx context.Context, write *pendingWrite, refresh func() error) (presence, error) {
	if write.Entry == nil || write.intent.Copies[0].UID != "" {
		return absent, nil
	}
	if err := refresh(); err != nil {
		return undecided, err
	}
	uid, err := s.chooseUID(ctx, write)
	if uid == "" {
		return undecided, err
	}
	err = s.findParts(ctx, write, uid)
	if slices.ContainsFunc(write.intent.Copies, checkpoint.Copy.IsPending) {
		return absent, err
	}
	return present, err
}

// chooseUID prefers the UID that all attendees share. It gives none if the item
// has been postponed.
func (s *sender) chooseUID(ctx context.Context, write *pendingWrite) (string, error) {
	own, shared := write.Entry.OwnUID, write.Entry.SharedUID
	if _, claimed := s.uids.Holder(own); claimed || s.uids.isInZimbra(own) || shared == "" {
		return own, nil
	}
	holder, claimed := s.uids.Holder(shared)
	if claimed && holder != write.Key {
		return own, nil
	}
	var occupant *account.CalendarItem
	if s.uids.isInZimbra(shared) {
		items, err := s.zimbra.ByUID(ctx, shared)
		if err != nil {
			return "", err
		}
		occupant = items[0]
	}
	var fits bool
	switch {
	case occupant == nil:
		// A deleted copy must not catch the updates that are meant for the meeting.
		fits = claimed || !write.Folder.Discarded
	case !occupant.Stamped:
		fits = placement.IsSameMeeting(write.MappedItem, occupant.Detail.Default.Summary, occupant.Task)
	case occupant.Stamp.Key == write.Key:
		fits = true
	case s.job.Inventory.Listed(occupant.Stamp.Key): // it stands for another item
	case s.postponed.holdUntilListed(write.Ref):
		return "", nil
	default:
		// The checkpoint was lost, and a move has given the item a new id.
		fits = s.postponed.currentCoverage() == inventory.Complete && occupant.Stamp.Identity == write.intent.Identity
	}
	if fits && s.uids.Claim(shared, write.Key) {
		return shared, nil
	}
	return own, nil
}

// findParts lists the item's parts, and takes over those that Zimbra has.
func (s *sender) findParts(ctx context.Context, write *pendingWrite, uid string) error {
	s.uids.Claim(uid, write.Key)
	write.setParts(uid)
	intent := &write.intent
	if !slices.ContainsFunc(intent.UIDs(), s.uids.isInZimbra) {
		return nil
	}
	parts, err := s.zimbra.ByUID(ctx, intent.UIDs()...)
	if err != nil {
		return err
	}
	for i, part := range parts {
		if part != nil {
			intent.Copies[i].ID, intent.Copies[i].Rev = part.ID, part.Rev
		}
	}
	main := parts[0]
	if main == nil {
		return nil
	}
	intent.Attempt, intent.Folder = main.Stamp.Attempt, main.Folder
	intent.Unproven = true
	if main.Stamped {
		intent.Digest = main.Stamp.Digest
		return nil
	}
	// It reached Zimbra by invitation, and further parts would double its history.
	intent.Copies = intent.Copies[:1]
	write.Findings = append(write.Findings, alreadyInZimbra.With("Zimbra id %d", main.ID))
	intent.Remarks, err = s.records.Remarks(write.Findings)
	return err
}
