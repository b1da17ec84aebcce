package company

import (
	"slices"
	"strings"
	"unicode/utf16"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/swapsim"
)

// Person is a user of the company, or one of their correspondents.
type Person struct{ User, Name, Address string }

// The company's users.
var (
	Anna   = Person{"anna", "Anna Beispiel", "anna@example.org"}
	Bernd  = Person{"bernd", "Bernd Mustermann", "bernd@example.org"}
	Clara  = Person{"clara", "Clara Sample", "clara@example.org"}
	Doerte = Person{"doerte", "Dörte Prüfling", "doerte@example.org"}
	Edgar  = Person{"edgar", "Edgar Placeholder", "edgar@example.org"}
)

var (
	staff          = []Person{Anna, Bernd, Clara, Doerte, Edgar}
	correspondents = append([]Person{
		{"", "Jürgen Platzhalter", "juergen@kunde.example.org"},
		{"", "Specimen, Olivia", "olivia@supplier.example.org"},
		{"", "Renée Fictive", "renee@client.example.org"},
		{"", "Max Attrappe", "max@spedition.example.org"},
	}, staff...)
)

// User gives a made-up person with this user name.
func User(name string) Person { return Person{name, "User " + name, name + "@example.org"} }

// X500 gives the person's Exchange address.
func (p Person) X500() string {
	return "/O=EXAMPLE/OU=FIRST ADMINISTRATIVE GROUP/CN=RECIPIENTS/CN=" + strings.ToUpper(p.User)
}

// others gives n different people, none of whom is the owner.
func (b *Builder) others(n int) []Person {
	people := make([]Person, 0, n)
	for i := b.random.IntN(len(correspondents)); len(people) < n; i++ {
		if p := correspondents[i%len(correspondents)]; p != b.Owner {
			people = append(people, p)
		}
	}
	return people
}

// The starts of entry ids: flags, then a provider's UID. [MS-OXCDATA] 2.2.5, [MS-OXOCNTC] 2.2.2.2.4.1.1.
const (
	oneOffStart      = "\x00\x00\x00\x00\x81\x2B\x1F\xA4\xBE\xA3\x10\x19\x9D\x6E\x00\xDD\x01\x0F\x54\x02"
	addressBookStart = "\x00\x00\x00\x00\xDC\xA7\x40\xC8\xC0\x42\x10\x1A\xB4\xB9\x08\x00\x2B\x2F\xE1\x82"
	wrappedStart     = "\x00\x00\x00\x00\xC0\x91\xAD\xD3\x51\x9D\xCF\x11\xA4\xA9\x00\xAA\x00\x47\xFA\xA4"
)

func appendUTF16(out []byte, text string) []byte {
	for _, unit := range utf16.Encode([]rune(text)) {
		out = le.AppendUint16(out, unit)
	}
	return out
}

func oneOffEntryID(p Person) []byte {
	const versionAndUnicodeFlags = "\x00\x00\x01\x80"
	id := append(make([]byte, 0, 128), oneOffStart+versionAndUnicodeFlags...)
	for _, text := range []string{p.Name, "SMTP", p.Address} {
		id = append(appendUTF16(id, text), 0, 0)
	}
	return id
}

func addressBookEntryID(p Person) []byte {
	const versionAndMailUser = "\x01\x00\x00\x00\x00\x00\x00\x00"
	return []byte(addressBookStart + versionAndMailUser + p.X500() + "\x00")
}

func contactEntryID(objectID string) []byte {
	const contactByFirstAddress = "\xC3"
	return slices.Concat([]byte(wrappedStart+contactByFirstAddress), swapsim.EntryID(objectID))
}

// addressTags are the properties that describe one party to a message.
type addressTags struct{ name, kind, address, entryID, searchKey uint32 }

var (
	senderTags       = addressTags{0x0C1A001F, 0x0C1E001F, 0x0C1F001F, 0x0C190102, 0x0C1D0102}
	representingTags = addressTags{0x0042001F, 0x0064001F, 0x0065001F, 0x00410102, 0x003B0102}
	receiverTags     = addressTags{0x0040001F, 0x0075001F, 0x0076001F, 0x003F0102, 0x00510102}
	recipientTags    = addressTags{tagDisplayName, 0x3002001F, 0x3003001F, 0x0FFF0102, tagSearchKey}
)

func (t addressTags) set(item *bag.Bag, name, kind, address string, entryID []byte) *bag.Bag {
	return item.Set(t.name, name).Set(t.kind, kind).Set(t.address, address).Set(t.entryID, entryID).
		Set(t.searchKey, kind+":"+strings.ToUpper(address)+"\x00")
}

func (t addressTags) setSMTP(item *bag.Bag, p Person) *bag.Bag {
	return t.set(item, p.Name, "SMTP", p.Address, oneOffEntryID(p))
}

// From sets an item's sender.
func From(item *bag.Bag, p Person) *bag.Bag {
	return representingTags.setSMTP(senderTags.setSMTP(item, p), p)
}

// RecipientType is To, Cc or Bcc; in a meeting: required, optional or resource.
type RecipientType int

// The recipient types.
const (
	To RecipientType = iota + 1
	Cc
	Bcc
)

// Address adds recipients to an item.
func Address(item *bag.Bag, kind RecipientType, people ...Person) *bag.Bag {
	displayTag := [...]uint32{To: 0x0E04001F, Cc: 0x0E03001F, Bcc: 0x0E02001F}[kind]
	for _, p := range people {
		recipient := &bag.Bag{Props: make([]bag.Prop, 0, 8)}
		recipient.Set(0x0C150003, int(kind)).Set(0x30000003, len(item.Recipients))
		item.Recipients = append(item.Recipients, recipientTags.setSMTP(recipient, p))
		item.Set(displayTag, strings.TrimPrefix(item.Text(displayTag)+"; "+p.Name, "; "))
	}
	return item
}
