package recovery

import (
	"context"
	"slices"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/itemstate"
	"e4l2zimbra/zimbraclient"
)

// scan is one listing of Zimbra, which records what is stored but has no record.
type scan struct {
	*Mailbox
	sought map[string]*checkpoint.Attempt
	// all includes the stamps of unknown attempts. No batch may be on its way.
	all bool
	// arrived holds the records to write; found names the new ones among them.
	arrived Arrivals
	found   []finding.Key
	// changes go into the next commit.
	changes []checkpoint.Change
}

func (m *Mailbox) newScan(attempts ...*checkpoint.Attempt) *scan {
	s := &scan{Mailbox: m, sought: map[string]*checkpoint.Attempt{}, arrived: Arrivals{}}
	for _, attempt := range attempts {
		s.sought[attempt.ID] = attempt
	}
	return s
}

// scanAll covers everything that Zimbra has gained since the last record.
func (m *Mailbox) scanAll(ctx context.Context) error {
	s := m.newScan(m.Attempts()...)
	s.all = true
	return s.run(ctx)
}

// run lists Zimbra above the floors of the attempts, and raises those.
func (s *scan) run(ctx context.Context) error {
	// Only ids seen before the listing, or in its first part, bound what it covers.
	top := s.Floor()
	messageFloor, contactFloor := s.floorsBelow(top)
	err := s.Zimbra.Survey(ctx, zimbraclient.MessageView, zimbraclient.Query{Above: messageFloor}, func(page []account.Found) error {
		if len(page) > 0 {
			top = max(top, page[len(page)-1].ID)
		}
		return s.matchPage(ctx, page)
	})
	if err != nil {
		return err
	}
	err = s.Zimbra.Survey(ctx, zimbraclient.ContactView, zimbraclient.Query{Above: contactFloor}, func(page []account.Found) error {
		return s.matchPage(ctx, page)
	})
	if err != nil {
		return err
	}
	if err := s.findCalendarItems(ctx); err != nil {
		return err
	}
	s.raiseFloor(top)
	for _, attempt := range s.sought {
		attempt.Floor = top
	}
	if s.all {
		s.changes = append(s.changes, s.records.SetFloor(top))
	}
	return s.commit(ctx)
}

// floorsBelow goes lower for contacts, since an updated one keeps its id.
func (s *scan) floorsBelow(top zimbraclient.ID) (messages, contacts zimbraclient.ID) {
	messages, contacts = top, top
	for _, attempt := range s.sought {
		messages = min(messages, attempt.Floor)
		for _, intent := range attempt.Intents {
			if id := intent.Copies[0].ID; id != 0 && account.ViewOf(intent.Kind) == zimbraclient.ContactView {
				contacts = min(contacts, id-1)
			}
		}
	}
	return messages, min(messages, contacts)
}

func (s *scan) matchPage(ctx context.Context, page []account.Found) error {
	for _, found := range page {
		if found.Stamped && !s.Zimbra.IsOfOtherRow(found) && (s.all || s.sought[found.Stamp.Attempt] != nil) {
			if err := s.matchCopy(ctx, found); err != nil {
				return err
			}
		}
	}
	return s.commitArrivals(ctx)
}

// matchCopy finds the record or the intent of a stamped copy. Copies come by rising
// id, so the first of an attempt is the one that it delivered, and later ones are the user's.
func (s *scan) matchCopy(ctx context.Context, found account.Found) error {
	key := s.recordKey(found.Stamp.Key)
	had, err := s.recordOf(key)
	if err != nil {
		return err
	}
	var intent *checkpoint.Intent
	if attempt := s.sought[found.Stamp.Attempt]; attempt != nil {
		intent = attempt.TakeIntent(key)
		if intent != nil && intent.Position > 0 {
			attempt.Found[intent.Position] = found.ID
		}
	}
	switch {
	case had != nil && (had.Attempt == found.Stamp.Attempt || slices.Contains(had.HandledAttempts, found.Stamp.Attempt)):
		return nil
	case intent != nil && intent.IsAwaited(had):
		edited, err := s.isEdited(ctx, found, intent)
		intent.Copies[0] = checkpoint.Copy{ID: found.ID, Rev: found.Rev}
		if edited {
			intent.Copies[0] = checkpoint.EditedCopy(found.ID)
		}
		if had != nil {
			intent.Extra = had.Extra
			intent.HandledAttempts = append(slices.Clip(had.HandledAttempts), had.Attempt)
		}
		s.addFound(key, intent)
		return err
	case had == nil:
		s.rebuild(key, found)
		return nil
	default:
		if s.arrived[key] == nil {
			s.arrived[key] = &checkpoint.Intent{Item: *had}
		}
		return s.markExtra(ctx, found, intent, &s.arrived[key].Item)
	}
}

// rebuild records all that a stamp can tell of a copy that no attempt explains.
func (s *scan) rebuild(key finding.Key, found account.Found) {
	if !s.Account.Rebuilt {
		if !s.stampNamesThisAccount(found) {
			return // users copy mail out of one another's shared folders
		}
		s.Account.Rebuilt = true
		s.changes = append(s.changes, s.records.SetAccount(s.Account))
	}
	kind := finding.Mail
	if found.View == zimbraclient.ContactView {
		kind = finding.Contact
	}
	s.addFound(key, &checkpoint.Intent{Item: checkpoint.Item{
		Kind: kind, Identity: found.Stamp.Identity, Attempt: found.Stamp.Attempt, Digest: found.Stamp.Digest, Unproven: true,
		Copies: []checkpoint.Copy{{ID: found.ID, Rev: found.Rev}}, Placement: placementOf(found.Stored),
		Date: found.Date.Unix(), Bytes: found.Size,
	}})
}

func placementOf(stored zimbraclient.Stored) checkpoint.Placement {
	return checkpoint.Placement{Folder: stored.Folder, Flags: stored.Flags, Tags: stored.Tags}
}

func (s *scan) recordOf(key finding.Key) (*checkpoint.Item, error) {
	if arrived := s.arrived[key]; arrived != nil {
		return &arrived.Item, nil
	}
	return s.records.Items.Get(key)
}

func (s *scan) addFound(key finding.Key, intent *checkpoint.Intent) {
	s.arrived[key] = intent
	s.found = append(s.found, key)
}

// isEdited tells whether the user has changed a copy since it was stored. A
// contact keeps its stamp through an edit, so its fields are compared.
func (m *Mailbox) isEdited(ctx context.Context, found account.Found, intent *checkpoint.Intent) (bool, error) {
	if found.Edited || found.View != zimbraclient.ContactView {
		return found.Edited, nil
	}
	fields, err := m.readFields(ctx, found.ID)
	return fields != intent.Fields, err
}

func (m *Mailbox) readFields(ctx context.Context, id zimbraclient.ID) (digest string, _ error) {
	contacts, err := m.Zimbra.ReadContacts(ctx, id)
	if len(contacts) == 0 {
		return "", err
	}
	return stamp.FieldsDigest(contacts[0].Contact.Attrs), nil
}

func (s *scan) commitArrivals(ctx context.Context) error {
	if len(s.arrived) == 0 {
		return nil
	}
	return s.commit(ctx)
}

// commit records what has turned up so far together with the attempts, and then
// removes the extra copies among it.
func (s *scan) commit(ctx context.Context) error {
	for _, attempt := range s.sought {
		s.changes = append(s.changes, s.records.SetAttempt(attempt))
	}
	if err := s.Record(ctx, s.arrived, s.changes...); err != nil {
		return err
	}
	for _, key := range s.found {
		s.States.Step(key, itemstate.Find)
		if s.all {
			tell(s.OnEarlier, key, &s.arrived[key].Item)
		}
	}
	defer clear(s.arrived)
	s.found, s.changes = nil, nil
	return s.Sweep(ctx, s.arrived)
}
