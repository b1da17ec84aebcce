package account

import "e4l2zimbra/checkpoint"

// OtherStores names, in lower case, the other stores that have a claim on the account.
func (a *Account) OtherStores() (stores []string) {
	for _, claim := range a.otherClaims {
		if !claim.Undone {
			stores = append(stores, claim.Store)
		}
	}
	return stores
}

// OthersIn gives what a checkpoint has of the account's other stores. It spares an
// account that has none the reading of every store's record.
func (a *Account) OthersIn(file *checkpoint.File, store string) (map[string]*checkpoint.Account, error) {
	if !a.IsShared() {
		return nil, nil
	}
	return file.Beside(store, a.ID())
}
