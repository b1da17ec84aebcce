package deliver

import (
	"context"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/inventory"
)

// mayHaveMoved reports whether an item without a record has the identity of a
// recorded one that has not been listed. A move at the source may change an object id.
func (p *laterPass) mayHaveMoved(write *pendingWrite) bool {
	return p.earlier.moves.Has(write.intent.Identity)
}

// takeMovedRecord hands a vanished item's record to the new id. It gives nil if the
// item is a twin of something that is still there.
func (p *laterPass) takeMovedRecord(ctx context.Context, write *pendingWrite) (*checkpoint.Item, error) {
	home, err := p.folders.recordedID(write.Home)
	if err != nil {
		return nil, err
	}
	for {
		oldKey, ok := p.earlier.moves.Take(write.intent.Identity, home, true)
		if !ok {
			return nil, nil
		}
		had, err := p.records.Items.Get(oldKey)
		if err != nil {
			return nil, err
		}
		if had == nil {
			continue
		}
		vanished, err := p.hasVanished(ctx, had)
		if err != nil {
			p.earlier.moves.Add(had.Identity, oldKey, had.Folder)
			return nil, err
		}
		if vanished {
			had.Object = write.Row.ID
			return had, p.recovery.Rekey(oldKey, write.Key, had)
		}
	}
}

// hasVanished confirms that an item which was not listed is gone. A listing can
// miss an item that moves from a folder listed later to one listed earlier.
func (p *laterPass) hasVanished(ctx context.Context, had *checkpoint.Item) (bool, error) {
	if !had.KnowsObject() {
		return p.postponed.currentCoverage() == inventory.Complete, nil
	}
	exists, err := p.job.Inventory.Exists(ctx, had.Object)
	return !exists, err
}
