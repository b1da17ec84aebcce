package company

import (
	"fmt"
	"time"

	"e4l2zimbra/internal/sim/bag"
)

const lidEmail1 = 0x8083

var (
	givenNames = []string{"Erika", "Otto", "Jane", "John", "Zoë", "Björn", "Françoise", "Lieschen"}
	surnames   = []string{"Musterfrau", "Normalkunde", "Testperson", "Example", "Füllsel", "O'Sample", "Dummy"}
	employers  = []string{"Beispiel GmbH & Co. KG", "Sample Supplies, Ltd.", "Musterwerke AG"}
)

// Contact is a person with an address, telephones and a birthday.
func (b *Builder) Contact() *bag.Bag {
	given, surname := oneOf(b, givenNames), oneOf(b, surnames)
	name, address := given+" "+surname, fmt.Sprintf("contact%d@partner.example.org", b.random.IntN(1e7))
	birthday := time.Date(1981+b.random.IntN(8), time.Month(1+b.random.IntN(12)), 1+b.random.IntN(28), 0, 0, 0, 0, berlin())
	item := b.item("IPM.Contact", name).Set(tagDisplayName, name).Set(0x3A420040, birthday.UTC())
	for _, field := range []struct {
		tag  uint32
		text string
	}{
		{0x3A06001F, given}, {0x3A11001F, surname}, {0x3A16001F, oneOf(b, employers)}, {0x3A17001F, "Einkauf"},
		{0x3A08001F, b.telephone()}, {0x3A1C001F, b.telephone()}, {0x3A24001F, b.telephone()},
		{0x3A51001F, "https://partner.example.org/"}, {tagBody, oneOf(b, sentences)},
	} {
		item.Set(field.tag, field.text)
	}
	for _, field := range []struct {
		lid  uint32
		text string
	}{
		{0x8005, surname + ", " + given},
		{0x8080, name + " (" + address + ")"}, {0x8082, "SMTP"}, {lidEmail1, address}, {0x8084, address},
		{0x8045, fmt.Sprint("Beispielstraße ", 1+b.random.IntN(99))}, {0x8046, "Musterstadt"}, {0x8048, "01234"}, {0x8049, "Deutschland"},
	} {
		item.SetNamed(bag.Address, field.lid, bag.Unicode, field.text)
	}
	return item
}

// telephone gives a number from a range that is kept for fiction.
func (b *Builder) telephone() string { return fmt.Sprintf("+1 202 555 01%02d", b.random.IntN(100)) }

// ContactWithPhoto is a Contact with a picture.
func (b *Builder) ContactWithPhoto() *bag.Bag {
	photo := File("ContactPicture.jpg", b.jpeg()).Set(0x7FFF000B, true)
	return Attach(b.Contact(), photo).SetNamed(bag.Address, 0x8015, bag.Bool, true)
}

// Member is one member of a distribution list.
type Member struct {
	Person
	ContactID string // the object id of the contact that it points at; empty for a one-off
}

// ContactMember points at a stored contact.
func ContactMember(objectID string, contact *bag.Bag) Member {
	address, _ := contact.Find(bag.Key{Set: bag.Address, ID: lidEmail1}).Value.(string)
	return Member{Person{Name: contact.Text(tagDisplayName), Address: address}, objectID}
}

// DistList is a distribution list of two one-off members, then the given ones.
func (b *Builder) DistList(members ...Member) *bag.Bag {
	people := b.others(2)
	var ids, oneOffs [][]byte
	for _, m := range append([]Member{{Person: people[0]}, {Person: people[1]}}, members...) {
		id := oneOffEntryID(m.Person)
		oneOffs = append(oneOffs, id)
		if m.ContactID != "" {
			id = contactEntryID(m.ContactID)
		}
		ids = append(ids, id)
	}
	name := "Verteiler " + b.subject()
	return b.item("IPM.DistList", name).Set(tagDisplayName, name).
		SetNamed(bag.Address, 0x8053, bag.Unicode, name).SetNamed(bag.Address, 0x8005, bag.Unicode, name).
		SetNamed(bag.Address, 0x8055, bag.Multi|bag.Binary, ids).SetNamed(bag.Address, 0x8054, bag.Multi|bag.Binary, oneOffs)
}
