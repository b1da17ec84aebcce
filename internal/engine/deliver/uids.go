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
	"e4l2zimbra/internal/report"
	"e4l2zimbra/zimbraclient"
)

// uidSet keeps appointments and tasks from overwriting one another: Zimbra has
// one item for each UID in a mailbox, and replaces it without a word.
type uidSet struct {
	mu     sync.Mutex
	claims map[string]finding.Key
	// inZimbra holds the UIDs of the items up to the id listed.
	inZimbra map[string]bool
	listed   zimbraclient.ID
	// ours spares reading the UIDs that the records have.
	ours map[zimbraclient.ID]bool
}

func (s *uidSet) remember(key finding.Key, item *checkpoint.Item) {
	if uid := item.Copies[0].UID; uid != "" {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.claims[placement.FoldUID(uid)] = key
		for _, held := range item.Copies {
			if held.ID != 0 {
				s.inZimbra[placement.FoldUID(held.UID)], s.ours[held.ID] = true, true
			}
		}
	}
}

// claim gives the UID to the item unless another has it.
func (s *uidSet) claim(uid string, key finding.Key) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, claimed := s.claims[placement.FoldUID(uid)]; !claimed {
		s.claims[placement.FoldUID(uid)] = key
	}
	return s.claims[placement.FoldUID(uid)] == key
}

func (s *uidSet) state(uid string) (holder finding.Key, claimed, inZimbra bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	holder, claimed = s.claims[placement.FoldUID(uid)]
	return holder, claimed, s.inZimbra[placement.FoldUID(uid)]
}

// refresh comes right before each batch, since users accept invitations meanwhile.
func (s *uidSet) refresh(ctx context.Context, zimbra *account.Account) error {
	s.mu.Lock()
	top := s.listed
	s.mu.Unlock()
	query := zimbraclient.Query{Above: top, Except: func(id zimbraclient.ID) bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		top = max(top, id)
		return s.ours[id]
	}}
	err := zimbra.List(ctx, zimbraclient.AppointmentView, query, func(page []zimbraclient.Stored) error {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, stored := range page {
			s.inZimbra[placement.FoldUID(stored.UID)] = true
		}
		return nil
	})
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.listed = max(s.listed, top)
	}
	return err
}

// claimUIDs settles the UIDs of new appointments and tasks, and gives the cargo
// that still has to be sent.
func (m *Mailbox) claimUIDs(ctx context.Context, loads []*cargo) (unsent []*cargo) {
	refresh := sync.OnceValue(func() error { return m.uids.refresh(ctx, m.zimbra) })
	present := map[finding.Key]*checkpoint.Intent{}
	var lines []report.Item
	for _, load := range loads {
		if load.Entry == nil || load.intent.Copies[0].UID != "" {
			unsent = append(unsent, load)
			continue
		}
		var uid string
		err := refresh()
		if err == nil {
			uid, err = m.chooseUID(ctx, load)
		}
		if err == nil && uid != "" {
			err = m.findParts(ctx, load, uid)
		}
		switch {
		case err != nil:
			m.mishap(ctx, load.Parcel, err)
		case uid == "":
		case slices.ContainsFunc(load.intent.Copies, func(held checkpoint.Copy) bool { return held.Rev == 0 }):
			unsent = append(unsent, load)
		default:
			present[load.Key], lines = &load.intent, append(lines, load.Line(report.AlreadyMigrated))
		}
	}
	if !m.recordFound(ctx, present, lines) {
		return nil
	}
	return unsent
}

// chooseUID prefers the UID that all attendees share. It gives none if the item
// has been postponed.
func (m *Mailbox) chooseUID(ctx context.Context, load *cargo) (string, error) {
	own, shared := load.Entry.OwnUID, load.Entry.SharedUID
	if _, claimed, inZimbra := m.uids.state(own); claimed || inZimbra || shared == "" {
		return own, nil
	}
	holder, claimed, inZimbra := m.uids.state(shared)
	if claimed && holder != load.Key {
		return own, nil
	}
	var occupant *account.CalendarItem
	if inZimbra {
		items, err := m.zimbra.ByUID(ctx, shared)
		if err != nil {
			return "", err
		}
		occupant = items[0]
	}
	var fits bool
	switch {
	case occupant == nil:
		// A deleted copy must not catch the updates that are meant for the meeting.
		fits = claimed || !load.Folder.Discarded
	case !occupant.Stamped:
		fits = placement.IsSameMeeting(load.Parcel, occupant.Detail.Default.Summary, occupant.Task)
	case occupant.Stamp.Key == load.Key:
		fits = true
	case m.job.Inventory.Listed(occupant.Stamp.Key):
	case m.later.holdUntilListed(load.Ref):
		return "", nil
	default:
		// The checkpoint was lost, and a move has given the item a new id (A12).
		fits = m.later.coverage() == inventory.Complete && occupant.Stamp.Identity == load.intent.Identity
	}
	if fits && m.uids.claim(shared, load.Key) {
		return shared, nil
	}
	return own, nil
}

// findParts lists the item's parts, and takes over those that Zimbra has.
func (m *Mailbox) findParts(ctx context.Context, load *cargo, uid string) error {
	m.uids.claim(uid, load.Key)
	intent := &load.intent
	copies := partsOf(load, uid)
	if !slices.ContainsFunc(copies, func(held checkpoint.Copy) bool {
		_, _, inZimbra := m.uids.state(held.UID)
		return inZimbra
	}) {
		intent.Copies = copies
		return nil
	}
	parts, err := m.zimbra.ByUID(ctx, uidsOf(copies)...)
	if err != nil {
		return err
	}
	for i, part := range parts {
		if part != nil {
			copies[i].ID, copies[i].Rev = part.ID, part.Rev
		}
	}
	intent.Copies = copies
	if main := parts[0]; main != nil {
		intent.Attempt, intent.Folder, intent.Unproven = main.Stamp.Attempt, main.Folder, true
		if main.Stamped {
			intent.Digest = main.Stamp.Digest
			return nil
		}
		// It reached Zimbra by invitation, and further parts would double its history.
		intent.Copies = copies[:1]
		load.Findings = append(load.Findings, alreadyInZimbra.With("Zimbra id %d", main.ID))
		intent.Remarks, err = m.target.file.Remarks(load.Findings)
	}
	return err
}

func partsOf(load *cargo, uid string) (copies []checkpoint.Copy) {
	for _, partUID := range load.Entry.UIDs(uid) {
		copies = append(copies, checkpoint.Copy{UID: partUID})
	}
	return copies
}

func uidsOf(copies []checkpoint.Copy) (uids []string) {
	for _, held := range copies {
		uids = append(uids, held.UID)
	}
	return uids
}
