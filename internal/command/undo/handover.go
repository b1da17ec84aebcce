package undo

import (
	"cmp"
	"context"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/mapping/names"
)

// A folder or a tag that several rows of an account need is recorded as created by
// the first. Its undo hands it over to another, so that the last row's undo removes it.

// otherRows gives the records of the other stores that have their place in the account.
func (m *mailbox) otherRows() (others []*checkpoint.Mailbox, _ error) {
	accounts, err := m.file.Beside(m.row.Store(), m.account.ID)
	for store := range accounts {
		others = append(others, m.file.Mailbox(store))
	}
	return others, err
}

func (m *mailbox) handOverFolders(to *checkpoint.Mailbox) error {
	ours, err := m.records.Folders.Load()
	if err != nil {
		return err
	}
	created := map[checkpoint.ID]string{}
	for key, folder := range ours {
		if folder.Created && folder.ID != 0 {
			created[folder.ID] = key
		}
	}
	var taken, given []checkpoint.Change
	for entry, err := range to.Folders.All() {
		if err != nil {
			return err
		}
		if key, isOurs := created[entry.Record.ID]; isOurs {
			entry.Record.Created, ours[key].Created = true, false
			taken = append(taken, to.Folders.Put(entry.Key, entry.Record))
			given = append(given, m.records.Folders.Put(key, ours[key]))
		}
	}
	return m.handOver(to, taken, given)
}

func (m *mailbox) handOverTags(to *checkpoint.Mailbox) error {
	ours, err := m.records.Tags.Load()
	if err != nil || len(ours) == 0 {
		return err
	}
	var taken, given []checkpoint.Change
	for entry, err := range to.Items.All() {
		if err != nil {
			return err
		}
		for _, name := range entry.Record.Tags {
			if folded := names.Fold(name); ours[folded] != nil && !entry.Record.Existing {
				taken = append(taken, to.Tags.Put(folded, ours[folded]))
				given = append(given, m.records.Tags.Delete(folded))
				delete(ours, folded)
			}
		}
	}
	return m.handOver(to, taken, given)
}

// handOver leaves two owners if it is cut short, and never none.
func (m *mailbox) handOver(to *checkpoint.Mailbox, taken, given []checkpoint.Change) error {
	if err := to.Commit(taken...); err != nil {
		return err
	}
	return m.records.Commit(given...)
}

func (m *mailbox) handOverShared(context.Context) error {
	others, err := m.otherRows()
	for _, other := range others {
		err = cmp.Or(err, m.handOverFolders(other), m.handOverTags(other))
	}
	return err
}
