// Package entryid reads the entry ids with which Outlook points at people and
// items ([MS-OXCDATA] 2.2).
package entryid

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"unicode/utf16"
)

// Kind says what an entry id points at.
type Kind int

// The kinds of entry id.
const (
	OneOff      Kind = iota + 1 // a name and an address, spelt out
	AddressBook                 // a directory entry, by its X.500 name
	Message                     // an item in a store, such as a contact
)

// EntryID is what an entry id tells.
type EntryID struct {
	Kind Kind
	// Name, AddressType and Address describe a OneOff or an AddressBook entry.
	// Unless Unicode is set they are undecoded 8-bit text.
	Name, AddressType, Address string
	Unicode                    bool
	// Object is a Message's id, in the form of the store that made it.
	Object []byte
	// Email tells which of a contact's three addresses is meant; 0 for none.
	Email int
	// DistList is set where the entry is itself a list of people.
	DistList bool
}

// The provider ids that follow the four flag bytes.
const (
	oneOffProvider      = "\x81\x2B\x1F\xA4\xBE\xA3\x10\x19\x9D\x6E\x00\xDD\x01\x0F\x54\x02"
	addressBookProvider = "\xDC\xA7\x40\xC8\xC0\x42\x10\x1A\xB4\xB9\x08\x00\x2B\x2F\xE1\x82"
	contactProvider     = "\xFE\x42\xAA\x0A\x18\xC7\x1A\x10\xE8\x85\x0B\x65\x1C\x24\x00\x00"
	wrappedProvider     = "\xC0\x91\xAD\xD3\x51\x9D\xCF\x11\xA4\xA9\x00\xAA\x00\x47\xFA\xA4"

	flagsSize  = 4
	headerSize = flagsSize + len(oneOffProvider)
)

var errShort = errors.New("entry id is cut short")

// Parse reads an entry id. The wrapper of a distribution list's member is
// taken off. The id of any provider that is not known is a Message.
func Parse(raw []byte) (EntryID, error) {
	if provider, rest := split(raw); provider == wrappedProvider {
		return parseWrapped(rest)
	}
	return parseBare(raw)
}

func split(raw []byte) (provider string, rest []byte) {
	if len(raw) < headerSize {
		return "", nil
	}
	return string(raw[flagsSize:headerSize]), raw[headerSize:]
}

func parseBare(raw []byte) (EntryID, error) {
	switch provider, rest := split(raw); {
	case len(raw) == 0:
		return EntryID{}, errShort
	case provider == oneOffProvider:
		return parseOneOff(rest)
	case provider == addressBookProvider:
		return parseAddressBook(rest)
	case provider == contactProvider:
		return parseContact(rest)
	default:
		return EntryID{Kind: Message, Object: raw}, nil
	}
}

// parseWrapped follows [MS-OXOCNTC] 2.2.2.2.4.1.1.
func parseWrapped(data []byte) (EntryID, error) {
	const contact, personalList, directoryList, firstEmail = 3, 4, 6, 4
	if len(data) == 0 {
		return EntryID{}, errShort
	}
	id, err := parseBare(data[1:])
	if err != nil {
		return EntryID{}, err
	}
	switch index := int(data[0] >> 4 & 7); data[0] & 0x0F {
	case contact:
		if index >= firstEmail && index < firstEmail+3 {
			id.Email = index - firstEmail + 1
		}
	case personalList, directoryList:
		id.DistList = true
	}
	return id, nil
}

// parseOneOff follows [MS-OXCDATA] 2.2.5.1.
func parseOneOff(data []byte) (EntryID, error) {
	const unicodeFlag = 0x8000
	if len(data) < 4 {
		return EntryID{}, errShort
	}
	id := EntryID{Kind: OneOff, Unicode: binary.LittleEndian.Uint16(data[2:])&unicodeFlag != 0}
	cut := cutBytes
	if id.Unicode {
		cut = cutUTF16
	}
	data = data[4:]
	for _, field := range []*string{&id.Name, &id.AddressType, &id.Address} {
		var ended bool
		if *field, data, ended = cut(data); !ended {
			return EntryID{}, errShort
		}
	}
	return id, nil
}

// parseAddressBook follows [MS-OXCDATA] 2.2.5.2.
func parseAddressBook(data []byte) (EntryID, error) {
	const distList = 1
	if len(data) < 8 {
		return EntryID{}, errShort
	}
	name, _, ended := cutBytes(data[8:])
	if !ended {
		return EntryID{}, errShort
	}
	isList := binary.LittleEndian.Uint32(data[4:]) == distList
	return EntryID{Kind: AddressBook, AddressType: "EX", Address: name, DistList: isList}, nil
}

// parseContact follows [MS-OXCDATA] 2.2.5.3 and 2.2.5.4.
func parseContact(data []byte) (EntryID, error) {
	const personalList = 5
	if len(data) < 12 {
		return EntryID{}, errShort
	}
	object, _, ok := cutCounted(data[12:])
	if !ok {
		return EntryID{}, errShort
	}
	id := EntryID{Kind: Message, Object: object, DistList: binary.LittleEndian.Uint32(data[4:]) == personalList}
	if index := binary.LittleEndian.Uint32(data[8:]); index < 3 && !id.DistList {
		id.Email = int(index) + 1
	}
	return id, nil
}

// List gives the entry ids of a FlatEntryList ([MS-OXCDATA] 2.3.3). With an
// error it still gives those before the damage.
func List(raw []byte) ([][]byte, error) {
	if len(raw) < 8 {
		return nil, errShort
	}
	var ids [][]byte
	count, rest := binary.LittleEndian.Uint32(raw), raw[8:]
	for range count {
		id, after, ok := cutCounted(rest)
		if !ok {
			return ids, fmt.Errorf("member %d of %d: %w", len(ids)+1, count, errShort)
		}
		ids = append(ids, id)
		padding := -len(id) & 3
		rest = after[min(padding, len(after)):]
	}
	return ids, nil
}

func cutCounted(data []byte) (value, rest []byte, ok bool) {
	if len(data) < 4 {
		return nil, nil, false
	}
	size, data := uint64(binary.LittleEndian.Uint32(data)), data[4:]
	if size > uint64(len(data)) {
		return nil, nil, false
	}
	return data[:size], data[size:], true
}

func cutBytes(data []byte) (text string, rest []byte, ended bool) {
	before, rest, ended := bytes.Cut(data, []byte{0})
	return string(before), rest, ended
}

func cutUTF16(data []byte) (text string, rest []byte, ended bool) {
	var units []uint16
	for ; len(data) >= 2; data = data[2:] {
		unit := binary.LittleEndian.Uint16(data)
		if unit == 0 {
			return string(utf16.Decode(units)), data[2:], true
		}
		units = append(units, unit)
	}
	return "", nil, false
}
