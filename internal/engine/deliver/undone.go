package deliver

import (
	"context"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/zimbraclient"
)

// SettleUndo makes the records that undo has marked say what Zimbra holds now.
// What undo has deleted must not pass for deleted by the user.
func SettleUndo(ctx context.Context, records *checkpoint.Mailbox, zimbra *account.Account) error {
	return EachPage(ctx, records, zimbra, func(entry Entry) bool { return entry.Record.Undoing },
		func(page []Entry, states map[zimbraclient.ID]zimbraclient.Stored) error {
			changes := make([]checkpoint.Change, len(page))
			for i, entry := range page {
				item := entry.Record
				for part, held := range item.Copies {
					if _, exists := states[held.ID]; !exists {
						item.Copies[part], item.Digest = checkpoint.Copy{UID: held.UID}, incomplete
					}
				}
				item.Undoing = false
				if changes[i] = records.Items.Put(entry.Key, item); len(idsOf(item.Copies)) == 0 {
					changes[i] = records.Items.Delete(entry.Key)
				}
			}
			return records.Commit(changes...)
		})
}
