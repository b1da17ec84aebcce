package pst

import (
	"slices"
	"uuid"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/pst/internal/ltp"
	"e4l2zimbra/pst/internal/ndb"
)

// firstNamed is the first number that stands for a named property.
const firstNamed = 0x8000

// readNames reads which named property each number stands for in this file ([MS-PST] 2.4.7).
func readNames(nodes *ndb.File) (map[uint16]pid.ID, error) {
	const guidStream, entryStream, stringStream = 2, 3, 4
	node, err := nodes.Node(namesNode)
	if err != nil {
		return nil, err
	}
	stored, err := ltp.Properties(node)
	if err != nil {
		return nil, err
	}
	streams := map[uint16][]byte{}
	for _, p := range stored {
		if p.Number >= guidStream && p.Number <= stringStream {
			if streams[p.Number], err = bytesOf(p); err != nil {
				return nil, err
			}
		}
	}
	const entrySize = 8
	names := map[uint16]pid.ID{}
	for entries := streams[entryStream]; len(entries) >= entrySize; entries = entries[entrySize:] {
		if id, ok := nameIn(entries, streams[guidStream], streams[stringStream]); ok {
			names[firstNamed|le.Uint16(entries[6:])] = id
		}
	}
	return names, nil
}

// nameIn fails for an entry that points outside the streams. Its property then keeps its bare number, and is reported as unknown.
func nameIn(entry, guids, texts []byte) (id pid.ID, ok bool) {
	const publicStrings, firstListed, guidSize, longestName = 2, 3, 16, 1024
	number, set, isText := le.Uint32(entry), int(le.Uint16(entry[4:])>>1), entry[4]&1 != 0
	switch at := (set - firstListed) * guidSize; {
	case set == publicStrings:
		id.Set = pid.SetPublicStrings
	case set >= firstListed && at+guidSize > len(guids):
		return id, false
	case set >= firstListed:
		id.Set = pid.SetOf(guidOf(guids[at:]))
	}
	if !isText {
		id.Number = number
		return id, true
	}
	text := texts[min(uint64(number), uint64(len(texts))):]
	if len(text) < 4 || uint64(le.Uint32(text)) > uint64(min(len(text)-4, longestName)) {
		return id, false
	}
	id.Name = mapi.DecodeUTF16(string(text[4:][:le.Uint32(text)]))
	return id, true
}

func (f *File) nameOf(p ltp.Property) pid.ID {
	if p.Number >= firstNamed {
		if id, ok := f.names[p.Number]; ok {
			return id
		}
	}
	return pid.ID{Number: uint32(p.Number)}
}

// guidOf turns round the three numbers with which a stored GUID begins.
func guidOf(stored []byte) uuid.UUID {
	guid := uuid.UUID(stored)
	slices.Reverse(guid[:4])
	slices.Reverse(guid[4:6])
	slices.Reverse(guid[6:8])
	return guid
}
