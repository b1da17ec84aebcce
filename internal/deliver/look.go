package deliver

import (
	"context"
	"slices"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/target"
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
	// strays is set once a copy turns up that no recorded attempt explains.
	strays bool
}

// look lists Zimbra above the floor of the attempts, and raises their floors.
func (m *Mailbox) look(ctx context.Context, attempts map[string]*checkpoint.Attempt, everything bool) error {
	in := &inspection{Mailbox: m, attempts: attempts, everything: everything, arrived: map[finding.Key]*checkpoint.Intent{}}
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
	err := m.zimbra.Survey(ctx, zimbraclient.MessageView, zimbraclient.Query{Above: floor}, func(page []target.Found) error {
		if len(page) > 0 {
			top = max(top, page[len(page)-1].ID)
		}
		return in.meetAll(ctx, page)
	})
	if err == nil {
		err = m.zimbra.Survey(ctx, zimbraclient.ContactView, zimbraclient.Query{Above: contactFloor},
			func(page []target.Found) error { return in.meetAll(ctx, page) })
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
	return in.commit(ctx, true)
}

func (in *inspection) meetAll(ctx context.Context, page []target.Found) error {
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
func (in *inspection) meet(ctx context.Context, found target.Found) error {
	key := in.moves.current(found.Stamp.Key)
	had, err := in.recordOf(key)
	if err != nil {
		return err
	}
	intent := in.takeIntent(found.Stamp.Attempt, key)
	switch {
	case had != nil && (had.Attempt == found.Stamp.Attempt || slices.Contains(had.Spent, found.Stamp.Attempt)):
		return nil
	case intent != nil && (had == nil || had.Attempt == intent.Supersedes):
		edited, err := in.isEdited(ctx, found, intent)
		if intent.Copies[0] = (checkpoint.Copy{ID: found.ID, Rev: found.Rev}); edited {
			intent.Copies[0].Rev = editedRev
		}
		in.arrive(key, intent)
		return err
	case had == nil:
		in.strays = true
		in.arrive(key, &checkpoint.Intent{Item: rebuiltRecord(found)})
		return nil
	default:
		in.arrived[key] = &checkpoint.Intent{Item: *had}
		return in.sweep(ctx, key, found, intent, &in.arrived[key].Item)
	}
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
	attempt.Active = time.Now()
	return intent
}

func (in *inspection) arrive(key finding.Key, intent *checkpoint.Intent) {
	in.arrived[key] = intent
	in.found = append(in.found, key)
}

// isEdited tells whether the user has changed a copy since it was stored. A
// contact keeps its stamp through an edit, so its fields are compared.
func (in *inspection) isEdited(ctx context.Context, found target.Found, intent *checkpoint.Intent) (bool, error) {
	if found.Edited || found.View != zimbraclient.ContactView {
		return found.Edited, nil
	}
	fields, err := in.fieldsOf(ctx, found.ID)
	return fields != intent.Fields, err
}

func (m *Mailbox) fieldsOf(ctx context.Context, id zimbraclient.ID) (string, error) {
	result, err := m.zimbra.RunOne(ctx, zimbraclient.GetContact{ID: id})
	if err != nil {
		if target.IsGone(err) {
			err = nil
		}
		return "", err
	}
	return fieldsDigest(result.Contact.Attrs), nil
}

// rebuiltRecord is all that a stamp can tell.
func rebuiltRecord(found target.Found) checkpoint.Item {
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

// findCalendarItems asks for the attempts' appointments and tasks by UID.
func (in *inspection) findCalendarItems(ctx context.Context) error {
	for _, attempt := range in.attempts {
		for key, intent := range attempt.Intents {
			if intent.Copies[0].UID == "" {
				continue
			}
			had, err := in.recordOf(key)
			if err != nil {
				return err
			}
			if had != nil && had.Attempt != intent.Supersedes {
				continue
			}
			copies, err := in.storedParts(ctx, intent)
			if err != nil {
				return err
			}
			if copies != nil {
				intent.Copies = copies
				in.arrive(key, in.takeIntent(attempt.ID, key))
			}
		}
	}
	return nil
}

// storedParts gives the intent's copies with their ids, or nil if the attempt
// has not written them all.
func (in *inspection) storedParts(ctx context.Context, intent *checkpoint.Intent) ([]checkpoint.Copy, error) {
	copies := slices.Clone(intent.Copies)
	parts, err := in.zimbra.ByUID(ctx, uidsOf(copies)...)
	for i, part := range parts {
		switch held := &copies[i]; {
		case held.Rev != 0:
		case part != nil && part.Stamp.Attempt == intent.Attempt && !part.Edited:
			held.ID, held.Rev = part.ID, part.Rev
		case part != nil && held.ID == 0 && (!part.Stamped || part.Stamp.Attempt == intent.Attempt):
			// The UID was free when the batch left, and an edit erases the stamp.
			held.ID, held.Rev = part.ID, editedRev
		default:
			return nil, err
		}
	}
	return copies, err
}

// commit records what has turned up so far, together with the attempts.
func (in *inspection) commit(ctx context.Context, last bool) error {
	if len(in.arrived) == 0 && !last {
		return nil
	}
	var changes []checkpoint.Change
	for _, attempt := range in.attempts {
		changes = append(changes, in.updateOf(attempt))
	}
	if in.strays {
		in.strays, in.account.Rebuilt = false, true
		changes = append(changes, in.records.SetAccount(in.account), in.expectStrays())
	}
	if err := in.record(ctx, in.arrived, changes...); err != nil {
		return err
	}
	for _, key := range in.found {
		in.ledger.step(key, Find)
		if in.everything {
			in.recorded = append(in.recorded, key)
			in.moves.add(key, &in.arrived[key].Item)
		}
	}
	clear(in.arrived)
	in.found = nil
	return nil
}
