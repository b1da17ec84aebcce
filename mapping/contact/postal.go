package contact

import (
	"slices"
	"strings"

	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/model"
)

// postalParts end the names of Zimbra's attributes, in the order of vCard's ADR.
var postalParts = [...]string{"Street", "City", "State", "PostalCode", "Country"}

type postalFields struct {
	name, label  string
	parts        [len(postalParts)]pid.ID
	poBox, whole pid.ID
}

var (
	// postalKinds are in the order that pid.PostalAddressID counts in, from 1.
	postalKinds = [...]postalFields{
		{"home", "Home", [...]pid.ID{pid.HomeStreet, pid.HomeCity, pid.HomeState, pid.HomePostalCode, pid.HomeCountry}, pid.HomePOBox, pid.HomeAddress},
		{"work", "Business", [...]pid.ID{pid.WorkStreet, pid.WorkCity, pid.WorkState, pid.WorkPostalCode, pid.WorkCountry}, pid.WorkPOBox, pid.WorkAddress},
		{"other", "Other", [...]pid.ID{pid.OtherStreet, pid.OtherCity, pid.OtherState, pid.OtherPostalCode, pid.OtherCountry}, pid.OtherPOBox, pid.OtherAddress},
	}
	mailingFields = postalFields{
		parts: [...]pid.ID{pid.MailingStreet, pid.MailingCity, pid.MailingState, pid.MailingPostalCode, pid.MailingCountry},
		poBox: pid.MailingPOBox, whole: pid.PostalAddress,
	}
)

func postalRows() (table model.Fields) {
	for _, p := range postalKinds {
		for i, part := range postalParts {
			table = append(table, model.To(p.name+part, p.parts[i])...)
		}
		table = slices.Concat(table, model.To(notes, p.poBox), model.Duplicates(p.whole))
	}
	return slices.Concat(table,
		model.To("home, work or other address", append(mailingFields.parts[:], mailingFields.poBox)...),
		model.Duplicates(mailingFields.whole,
			pid.HomeAddressCountryCode, pid.WorkAddressCountryCode, pid.OtherAddressCountryCode, pid.AddressCountryCode),
		model.Bookkeeping(pid.PostalAddressID))
}

type postalAddress struct {
	parts [len(postalParts)]string
	poBox string
}

func (b *builder) readAddress(p postalFields) postalAddress {
	read := postalAddress{poBox: b.text(p.poBox)}
	for i, id := range p.parts {
		read.parts[i] = b.text(id)
	}
	if read == (postalAddress{}) {
		read.parts[0] = b.text(p.whole) // never split into its parts
	}
	return read
}

func (b *builder) mapPostalAddresses() {
	var addresses [len(postalKinds)]postalAddress
	for i, p := range postalKinds {
		addresses[i] = b.readAddress(p)
	}
	// Outlook's mailing address is a copy. Other programs keep the work address only there.
	if mailing := b.readAddress(mailingFields); !slices.ContainsFunc(addresses[:], mailing.isWithin) {
		original := &addresses[1]
		if id := b.props.Int(pid.PostalAddressID); id >= 1 && id <= int64(len(postalKinds)) {
			original = &addresses[id-1]
		}
		if original.isWithin(mailing) || original.parts == [len(postalParts)]string{b.text(mailingFields.whole)} {
			*original = mailing
		} else {
			b.note("Mailing address", mailing.String())
		}
	}
	for i, p := range postalKinds {
		for j, part := range postalParts {
			b.set(p.name+part, p.label+" address", addresses[i].parts[j])
		}
		b.poBoxes[p.name] = addresses[i].poBox
		b.note(p.label+" PO box", addresses[i].poBox)
		b.noteUnlessRepeated(p.label+" address", p.whole)
	}
	b.noteUnlessRepeated("Mailing address", mailingFields.whole)
}

// isWithin reports whether other says all that the address does.
func (a postalAddress) isWithin(other postalAddress) bool {
	for i, part := range a.parts {
		if part != "" && part != other.parts[i] {
			return false
		}
	}
	return a.poBox == "" || a.poBox == other.poBox
}

func (a postalAddress) String() string {
	parts := append([]string{a.poBox}, a.parts[:]...)
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}
