package deliver

import (
	"context"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/account"
)

// SettleUndo makes the records that undo has marked say what Zimbra holds now.
// What undo has deleted must not pass for deleted by the user.
func SettleUndo(ctx context.Context, records *checkpoint.Mailbox, zimbra *account.Account) error {
	return zimbra.EachPage(ctx, records, func(entry account.Entry) bool { return entry.Record.Undoing },
		func(page []account.Entry, states account.States) error {
			changes := make([]checkpoint.Change, len(page))
			for i, entry := range page {
				item := entry.Record
				for part, held := range item.Copies {
					if _, exists := states[held.ID]; !exists {
						item.Copies[part], item.Digest = checkpoint.Copy{UID: held.UID}, incomplete
					}
				}
				item.Undoing = false
				if changes[i] = records.Items.Put(entry.Key, item); len(item.IDs()) == 0 {
					changes[i] = records.Items.Delete(entry.Key)
				}
			}
			return records.Commit(changes...)
		})
}
