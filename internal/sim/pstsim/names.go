package pstsim

import (
	"errors"
	"slices"

	"e4l2zimbra/internal/sim/bag"
)

const (
	firstNamedID = 0x8000
	lastNamedID  = 0xFFFE
	nameBuckets  = 251
	mapiSet      = "00020328-0000-0000-C000-000000000046"
)

// propertyID gives a property's id in this file. Names are numbered as they come.
func (w *writer) propertyID(key bag.Key) uint16 {
	if key.Set == "" {
		return uint16(key.ID)
	}
	key.Type = 0
	id, ok := w.nameIDs[key]
	if !ok {
		if firstNamedID+len(w.names) > lastNamedID {
			w.fail(errors.New("a file holds at most 32,767 named properties"))
		}
		id = uint16(firstNamedID + len(w.names))
		w.nameIDs[key] = id
		w.names = append(w.names, key)
	}
	return id
}

// writeNames writes the name-to-id map, [MS-PST] 2.4.7.
func (w *writer) writeNames() Node {
	var (
		sets                  = []string{"", mapiSet, bag.PublicStrings}
		guids, entries, texts []byte
		buckets               [nameBuckets][]byte
	)
	for index, key := range w.names {
		if !slices.Contains(sets, key.Set) {
			guid, err := bag.GUIDBytes(key.Set)
			w.fail(err)
			sets = append(sets, key.Set)
			guids = append(guids, guid...)
		}
		set := uint32(slices.Index(sets, key.Set)) << 1
		id, hash := key.ID, key.ID
		if key.Name != "" {
			name := utf16Bytes(key.Name)
			set |= 1
			id = uint32(len(texts))
			hash = checksum(name)
			texts = append(le.AppendUint32(texts, uint32(len(name))), name...)
			texts = pad(texts, roundUp(len(texts), 4))
		}
		rest := uint64(index)<<48 | uint64(set)<<32
		entries = le.AppendUint64(entries, rest|uint64(id))
		bucket := (hash ^ set) % nameBuckets
		buckets[bucket] = le.AppendUint64(buckets[bucket], rest|uint64(hash))
	}
	b := bag.New().Set(0x00010003, nameBuckets).Set(0x00020102, guids).Set(0x00030102, entries).Set(0x00040102, texts)
	for i, bucket := range buckets {
		if bucket != nil {
			b.Put(bag.Key{ID: 0x1000 + uint32(i), Type: bag.Binary}, bucket)
		}
	}
	return w.writeBag(namesID, 0, b)
}
