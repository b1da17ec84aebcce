package pst

import (
	"bytes"
	"context"
	"encoding/json"
	"hash/crc32"
	"math"
	"slices"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/pst/internal/ltp"
	"e4l2zimbra/pst/internal/ndb"
)

// identity tells a file from all others, and from its own older copies. The key
// alone would not: files that were copied from one template all have the same.
type identity struct {
	Key []byte `json:"key"`
	// Messages is how many the file has ever had.
	Messages uint32 `json:"messages"`
	// Writes is how often it has been changed.
	Writes uint32 `json:"writes"`
	// Samples has a digest of how a few messages began, by their ids.
	Samples map[ndb.NodeID]uint32 `json:"samples,omitempty"`
}

// Identity gives a short text that Continues takes. It holds nothing of the user's.
func (f *File) Identity(ctx context.Context) (string, error) {
	return f.read(ctx, func() (string, error) {
		own := identity{Key: f.store.Bytes(pid.RecordKey), Messages: f.nodes.Messages, Writes: f.nodes.Writes, Samples: map[ndb.NodeID]uint32{}}
		for _, id := range f.sampleIDs() {
			if digest, ok := f.originOf(id); ok {
				own.Samples[id] = digest
			}
		}
		text, err := json.Marshal(own)
		return string(text), err
	})
}

// Continues fails unless this is the file that gave the identity, or a newer copy of it.
func (f *File) Continues(earlierIdentity string) error {
	earlier, same, err := f.match(earlierIdentity)
	switch {
	case err != nil:
		return err
	case f.nodes.Messages < earlier.Messages, f.nodes.Writes < earlier.Writes:
		return mapi.StoreError{Finding: OtherFile.With("this copy is older")}
	case same == 0 && len(earlier.Samples) > 0:
		return mapi.StoreError{Finding: OtherFile.With("it has none of the messages by which the file is known")}
	}
	return nil
}

// MayBeCopy reports whether this may be a copy, of any age, of the file that gave the identity.
func (f *File) MayBeCopy(otherIdentity string) bool {
	_, _, err := f.match(otherIdentity)
	return err == nil
}

// match counts the samples that this file has too. It fails if the key or a sample differs.
func (f *File) match(text string) (other identity, same int, _ error) {
	if err := json.Unmarshal([]byte(text), &other); err != nil || !bytes.Equal(other.Key, f.store.Bytes(pid.RecordKey)) {
		return other, 0, mapi.StoreError{Finding: OtherFile.With("this is another file")}
	}
	for id, digest := range other.Samples {
		now, ok := f.originOf(id)
		switch {
		case ok && now == digest:
			same++
		case ok:
			return other, 0, mapi.StoreError{Finding: OtherFile.With("this is another file, though both were copied from the same one")}
		}
	}
	return other, same, nil
}

// sampleIDs picks the newest message, and others at growing distances from it.
// Copies of one template part ways at their newest end.
func (f *File) sampleIDs() (ids []ndb.NodeID) {
	const idStep, mostLookups = 1 << 5, 1000
	next, distance := ndb.NodeID(math.MaxUint32), ndb.NodeID(idStep)
	for range mostLookups {
		node, err := f.nodes.LastNodeUpTo(next)
		if err != nil || node.ID <= distance {
			break
		}
		next = node.ID - 1
		if node.ID.Type() == messageType {
			ids = append(ids, node.ID)
			next = node.ID - distance
			distance *= 2
		}
	}
	return ids
}

// originOf digests what a message gets when it is created, and keeps. It fails for one that is gone or damaged.
func (f *File) originOf(id ndb.NodeID) (digest uint32, ok bool) {
	node, err := f.nodes.Node(id)
	if err != nil {
		return 0, false
	}
	stored, err := ltp.Properties(node)
	// Some programs write neither of the first two.
	for _, wanted := range [][]pid.ID{{pid.CreationTime, pid.SearchKey}, {pid.MessageDeliveryTime, pid.MessageClass}} {
		for _, p := range stored {
			if err == nil && slices.Contains(wanted, f.nameOf(p)) {
				var data []byte
				data, err = bytesOf(p)
				digest = crc32.Update(digest, crc32.IEEETable, data)
			}
		}
		if digest != 0 {
			break
		}
	}
	return digest, err == nil
}
