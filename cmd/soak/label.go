//go:build unix

package main

import (
	"fmt"
	"regexp"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
)

// Each item shows a label where its user would see it, so that the count
// needs none of the program's own keys.
var (
	labelled = []bag.Key{
		bag.Tag(0x0037001F), // subject
		bag.Tag(0x0E1D001F), // subject without its prefix
		bag.Tag(0x3A17001F), // k contact's job title
		{Set: bag.Address, ID: 0x8053, Type: bag.Unicode}, // k distribution list's name
	}
	labelPattern = regexp.MustCompile(`Item \S+ of user\d+`)
)

func labelOf(store *swapsim.Store, id string) string { return "Item " + id + " of " + store.Name }

// labelledStores gives the mailboxes, each with items of all kinds.
func labelledStores(o options) (stores []*swapsim.Store) {
	for i := range o.mailboxes {
		store := company.MixedFor(company.User(fmt.Sprintf("user%03d", i)), o.seed, (o.items+i)/o.mailboxes)
		for _, id := range itemIDs(store) {
			store.Edit(id, func(item *bag.Bag) {
				for _, key := range labelled {
					if item.Find(key).Value != nil {
						item.Put(key, labelOf(store, id))
					}
				}
			})
		}
		stores = append(stores, store)
	}
	return stores
}

func itemIDs(store *swapsim.Store) (ids []string) {
	for _, folder := range store.Folders() {
		ids = append(ids, store.ItemIDs(folder.ID)...)
	}
	return ids
}
