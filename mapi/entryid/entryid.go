// Package entryid reads the entry ids with which Outlook points at people and
// items ([MS-OXCDATA] 2.2).
package entryid

import (
	"bytes"

	"e4l2zimbra/mapi/structure"
)

type Kind int

const (
	OneOff      Kind = iota + 1 // a name and an address, spelt out
	AddressBook                 // a directory entry, by its X.500 name
	Message                     // an item in a store, such as a contact
)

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

// Parse reads an entry id. The wrapper of a distribution list's member is
// taken off. The id of any provider that is not known is a Message.
func Parse(raw []byte) (EntryID, error) {
	if provider(raw) == wrappedProvider {
		return parseWrapped(raw[headerSize:])
	}
	return parseBare(raw)
}

func provider(raw []byte) string {
	if len(raw) < headerSize {
		return ""
	}
	return string(raw[flagsSize:headerSize])
}

func parseBare(raw []byte) (id EntryID, err error) {
	in := &structure.Reader{Rest: raw}
	in.Bytes(headerSize)
	switch provider(raw) {
	case oneOffProvider:
		id = readOneOff(in)
	case addressBookProvider:
		id = readAddressBook(in)
	case contactProvider:
		id = readContact(in)
	default:
		if len(raw) > 0 {
			return EntryID{Kind: Message, Object: raw}, nil
		}
	}
	if in.Err != nil {
		return EntryID{}, in.Err
	}
	return id, nil
}

// parseWrapped follows [MS-OXOCNTC] 2.2.2.2.4.1.1.
func parseWrapped(data []byte) (EntryID, error) {
	const contact, personalList, directoryList, firstEmail = 3, 4, 6, 4
	in := structure.Reader{Rest: data}
	kind := in.Uint8()
	id, err := parseBare(in.Rest)
	if err != nil {
		return EntryID{}, err
	}
	switch kind & 0x0F {
	case contact:
		if index := kind >> 4 & 7; index >= firstEmail && index < firstEmail+3 {
			id.Email = index - firstEmail + 1
		}
	case personalList, directoryList:
		id.DistList = true
	}
	return id, nil
}

// readOneOff follows [MS-OXCDATA] 2.2.5.1.
func readOneOff(in *structure.Reader) EntryID {
	const unicodeFlag = 0x8000
	in.Uint16() // the version
	wide := in.Uint16()&unicodeFlag != 0
	return EntryID{Kind: OneOff, Unicode: wide, Name: readText(in, wide), AddressType: readText(in, wide), Address: readText(in, wide)}
}

// readAddressBook follows [MS-OXCDATA] 2.2.5.2.
func readAddressBook(in *structure.Reader) EntryID {
	const distList = 1
	in.Uint32() // the version
	return EntryID{Kind: AddressBook, AddressType: "EX", DistList: in.Uint32() == distList, Address: readText(in, false)}
}

// readContact follows [MS-OXCDATA] 2.2.5.3 and 2.2.5.4.
func readContact(in *structure.Reader) EntryID {
	const personalList = 5
	in.Uint32() // the version
	id := EntryID{Kind: Message, DistList: in.Uint32() == personalList}
	if index := uint32(in.Uint32()); index < 3 && !id.DistList {
		id.Email = int(index) + 1
	}
	id.Object = in.Counted()
	return id
}

// readText reads up to a NUL, in UTF-16 if wide.
func readText(in *structure.Reader, wide bool) string {
	if !wide {
		text := in.Bytes(bytes.IndexByte(in.Rest, 0))
		in.Uint8()
		return string(text)
	}
	length := 0
	for ahead := *in; ahead.Uint16() != 0; {
		length++
	}
	text := in.UTF16(length)
	in.Uint16()
	return text
}

// List gives the entry ids of a FlatEntryList ([MS-OXCDATA] 2.3.3). With an
// error it still gives those before the damage.
func List(raw []byte) (ids [][]byte, err error) {
	in := structure.Reader{Rest: raw}
	count := in.Uint32()
	in.Uint32() // the size
	for range count {
		id := in.Counted()
		if in.Err != nil {
			break
		}
		ids = append(ids, id)
		in.Bytes(min(-len(id)&3, len(in.Rest))) // padding
	}
	return ids, in.Err
}
