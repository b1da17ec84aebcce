package account

import "e4l2zimbra/checkpoint"

// OthersIn gives what a checkpoint has of the account's other stores. It spares an
// account that has none the reading of every store's record.
func (a *Account) OthersIn(file *checkpoint.File, store string) (map[string]*checkpoint.Account, error) {
	if !a.IsShared() {
		return nil, nil
	}
	return file.Beside(store, a.ID())
}
