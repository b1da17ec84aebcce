package deliver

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

// editedRev is below every real change number: the copy counts as edited.
const editedRev = 1

// inspection is one look at what Zimbra holds, to record what is stored but has
// no record. It serves a single doubt, the start of a mailbox and its end.
type inspection struct {
	*Mailbox
	attempts map[string]*checkpoint.Attempt
	// everything includes the stamps of unknown attempts. No lane may be at work.
	everything bool
	// arrived holds the records to write; found names the new ones among them.
	arrived map[finding.Key]*checkpoint.Intent
	found   []finding.Key
	// changes go into the next commit.
	changes []checkpoint.Change
}

func (m *Mailbox) inspect(attempts map[string]*checkpoint.Attempt) *inspection {
	return &inspection{Mailbox: m, attempts: attempts, arrived: map[finding.Key]*checkpoint.Intent{}}
}

// look lists Zimbra above the floor of the attempts, and raises their floors.
func (m *Mailbox) look(ctx context.Context, attempts map[string]*checkpoint.Attempt, everything bool) error {
	in := m.inspect(attempts)
	in.everything = everything
	// Only ids seen before the listing, or in its first part, bound what it covers.
	top := m.floor()
	floor, contactFloor := top, top
	for _, attempt := range attempts {
		floor, contactFloor = min(floor, attempt.Floor), min(contactFloor, attempt.Floor)
		for _, intent := range attempt.Intents {
			if intent.Fields != "" && intent.Copies[0].ID != 0 {
				contactFloor = min(contactFloor, intent.Copies[0].ID-1)
			}
		}
	}
	err := m.zimbra.Survey(ctx, zimbraclient.MessageView, zimbraclient.Query{Above: floor}, func(page []account.Found) error {
		if len(page) > 0 {
			top = max(top, page[len(page)-1].ID)
		}
		return in.meetAll(ctx, page)
	})
	if err == nil {
		err = m.zimbra.Survey(ctx, zimbraclient.ContactView, zimbraclient.Query{Above: contactFloor},
			func(page []account.Found) error { return in.meetAll(ctx, page) })
	}
	if err == nil {
		err = in.findCalendarItems(ctx)
	}
	if err != nil {
		return err
	}
	m.saw(top)
	for _, attempt := range attempts {
		attempt.Floor = top
	}
	if everything {
		in.changes = append(in.changes, m.records.SetFloor(top))
	}
	return in.commit(ctx, true)
}

func (in *inspection) meetAll(ctx context.Context, page []account.Found) error {
	for _, found := range page {
		if found.Stamped && (in.everything || in.attempts[found.Stamp.Attempt] != nil) {
			if err := in.meet(ctx, found); err != nil {
				return err
			}
		}
	}
	return in.commit(ctx, false)
}

// meet sorts one stamped copy. Copies come by rising id, so the first of an
// attempt is the one that it delivered, and later ones are the user's.
func (in *inspection) meet(ctx context.Context, found account.Found) error {
	key := in.moves.current(found.Stamp.Key)
	had, err := in.recordOf(key)
	if err != nil {
		return err
	}
	intent := in.takeIntent(found.Stamp.Attempt, key)
	if intent != nil && intent.Position > 0 {
		in.attempts[found.Stamp.Attempt].Found[intent.Position] = found.ID
	}
	switch {
	case had != nil && (had.Attempt == found.Stamp.Attempt || slices.Contains(had.Spent, found.Stamp.Attempt)):
		return nil
	case intent != nil && (had == nil || had.Attempt == intent.Supersedes):
		edited, err := in.isEdited(ctx, found, intent)
		if intent.Copies[0] = (checkpoint.Copy{ID: found.ID, Rev: found.Rev}); edited {
			intent.Copies[0].Rev = editedRev
		}
		if had != nil {
			intent.Extra, intent.Spent = had.Extra, append(slices.Clip(had.Spent), had.Attempt)
		}
		in.arrive(key, intent)
		return err
	case had == nil:
		in.rebuild(key, found)
		return nil
	default:
		if in.arrived[key] == nil {
			in.arrived[key] = &checkpoint.Intent{Item: *had}
		}
		return in.markExtra(ctx, found, intent, &in.arrived[key].Item)
	}
}

// rebuild records a copy that no recorded attempt explains.
func (in *inspection) rebuild(key finding.Key, found account.Found) {
	// Users copy mail out of one another's shared folders.
	if !in.account.Rebuilt && found.Stamp.Account != stamp.OfAccount(in.account.Address) {
		return
	}
	if !in.account.Rebuilt {
		in.account.Rebuilt = true
		in.changes = append(in.changes, in.records.SetAccount(in.account))
	}
	in.arrive(key, &checkpoint.Intent{Item: rebuiltRecord(found)})
}

func (in *inspection) recordOf(key finding.Key) (*checkpoint.Item, error) {
	if arrived := in.arrived[key]; arrived != nil {
		return &arrived.Item, nil
	}
	return in.records.Items.Get(key)
}

func (in *inspection) takeIntent(attemptID string, key finding.Key) *checkpoint.Intent {
	attempt := in.attempts[attemptID]
	if attempt == nil || attempt.Intents[key] == nil {
		return nil
	}
	intent := attempt.Intents[key]
	delete(attempt.Intents, key)
	return intent
}

func (in *inspection) arrive(key finding.Key, intent *checkpoint.Intent) {
	in.arrived[key] = intent
	in.found = append(in.found, key)
}

// isEdited tells whether the user has changed a copy since it was stored. A
// contact keeps its stamp through an edit, so its fields are compared.
func (in *inspection) isEdited(ctx context.Context, found account.Found, intent *checkpoint.Intent) (bool, error) {
	if found.Edited || found.View != zimbraclient.ContactView {
		return found.Edited, nil
	}
	fields, err := in.fieldsOf(ctx, found.ID)
	return fields != intent.Fields, err
}

func (m *Mailbox) fieldsOf(ctx context.Context, id zimbraclient.ID) (string, error) {
	result, err := m.zimbra.RunOne(ctx, zimbraclient.GetContact{ID: id})
	if err != nil {
		if account.IsGone(err) {
			err = nil
		}
		return "", err
	}
	return fieldsDigest(result.Contact.Attrs), nil
}

// rebuiltRecord is all that a stamp can tell.
func rebuiltRecord(found account.Found) checkpoint.Item {
	kind := finding.Mail
	if found.View == zimbraclient.ContactView {
		kind = finding.Contact
	}
	return checkpoint.Item{
		Kind: kind, Identity: found.Stamp.Identity, Attempt: found.Stamp.Attempt, Digest: found.Stamp.Digest, Unproven: true,
		Copies:    []checkpoint.Copy{{ID: found.ID, Rev: found.Rev}},
		Placement: checkpoint.Placement{Folder: found.Folder, Flags: found.Flags, Tags: found.Tags},
		Date:      found.Date.Unix(), Bytes: found.Size,
	}
}

// commit records what has turned up so far together with the attempts, and then
// removes the extra copies among it.
func (in *inspection) commit(ctx context.Context, last bool) error {
	if len(in.arrived) == 0 && !last {
		return nil
	}
	for _, attempt := range in.attempts {
		in.changes = append(in.changes, in.updateOf(attempt))
	}
	if err := in.record(ctx, in.arrived, in.changes...); err != nil {
		return err
	}
	for _, key := range in.found {
		in.states.Step(key, itemstate.Find)
		if in.everything {
			in.recorded = append(in.recorded, key)
			in.moves.add(key, &in.arrived[key].Item)
		}
	}
	defer clear(in.arrived)
	in.found, in.changes = nil, nil
	return in.sweep(ctx, in.arrived)
}
