package deliver

import (
	"context"
	"errors"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/zimbraclient"
)

func (m *Mailbox) newBatch(loads []*cargo) *zimbraclient.Batch {
	batch := m.zimbra.NewStoppingBatch()
	if guard := loads[0].guard; guard.Token > 0 {
		batch = m.zimbra.NewGuardedBatch(guard)
	}
	var size int64
	for _, load := range loads {
		size += load.size
	}
	batch.Expect(size)
	return batch
}

// pack encodes the cargo between the markers, and gives the part of it that is
// in the batch. Uploads happen here, before the intent, since an upload alone
// stores nothing.
func (m *Mailbox) pack(ctx context.Context, batch *zimbraclient.Batch, attempt *checkpoint.Attempt, loads []*cargo) (packed []*cargo, _ error) {
	// A guard against changes of any kind would refuse the markers.
	attempt.Unmarked = loads[0].guard.Token > 0 && !loads[0].guard.ContentOnly
	mark := func(key string) error {
		if attempt.Unmarked {
			return nil
		}
		return batch.Add(ctx, setMarker(attempt, key))
	}
	if err := errors.Join(batch.Add(ctx, checkFence(attempt.Fence)), mark(begunKey)); err != nil {
		return nil, err
	}
	for _, load := range loads {
		// If the batch stops here, an edit can erase the only other sign that the last draft is stored.
		if last := len(packed) - 1; last >= 0 && isDraft(packed[last].intent.Flags) {
			if err := batch.Add(ctx, markProgress(attempt, len(packed))); err != nil {
				return nil, err
			}
		}
		load.intent.Attempt, load.intent.Position, load.firstMember = attempt.ID, len(packed)+1, batch.Len()
		if err := m.packOne(ctx, batch, attempt.Fence, load); err != nil {
			batch.Truncate(load.firstMember)
			m.mishap(ctx, load.Parcel, err)
			continue
		}
		load.intent.Names = namesOf(load.contact.Attrs)
		attempt.Intents[load.Key] = &load.intent
		packed = append(packed, load)
	}
	return packed, mark(endedKey)
}

// packOne has the fence checked before every write, since a batch that is
// running has passed the first check.
func (m *Mailbox) packOne(ctx context.Context, batch *zimbraclient.Batch, fence zimbraclient.ID, load *cargo) (err error) {
	defer triage.Contain(&err)
	writes, err := m.membersOf(ctx, load)
	if err != nil {
		return err
	}
	load.members = make([]member, 0, 2*len(writes))
	for _, write := range writes {
		load.members = append(load.members, member{request: checkFence(fence)}, write)
	}
	for _, member := range load.members {
		if err := batch.Add(ctx, member.request); err != nil {
			return err
		}
	}
	return nil
}
