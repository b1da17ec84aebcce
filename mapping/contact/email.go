package contact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/address"
	"e4l2zimbra/mapping/model"
)

type mailSlot struct {
	pid.ElectronicAddress
	attr, label, vCard string // as in field
}

var mailSlots = []mailSlot{
	{pid.Email1, "email", "E-mail", "EMAIL INTERNET PREF"},
	{pid.Email2, "email2", "E-mail 2", "EMAIL INTERNET"},
	{pid.Email3, "email3", "E-mail 3", "EMAIL INTERNET"},
}

func mailRows() (table model.Fields) {
	for _, s := range mailSlots {
		table = slices.Concat(table,
			model.To(s.attr, s.EmailAddress, s.AddressType, s.OriginalDisplayName, s.OriginalEntryID),
			model.To("notes, if typed by hand", s.DisplayName),
			model.Bookkeeping(s.RichText))
	}
	// These only list the fax numbers in Outlook's address book.
	for _, f := range []pid.ElectronicAddress{pid.Fax1, pid.Fax2, pid.Fax3} {
		table = append(table, model.Bookkeeping(f.DisplayName, f.AddressType, f.EmailAddress, f.OriginalDisplayName, f.OriginalEntryID, f.RichText)...)
	}
	return table
}

func (b *builder) mapMailAddresses() {
	for _, slot := range mailSlots {
		stored := cmp.Or(b.text(slot.EmailAddress), b.text(slot.OriginalDisplayName))
		resolved := b.mailAddress(slot)
		b.set(slot.attr, slot.label, resolved)
		if resolved == "" {
			b.note(slot.label, stored)
		}
		if shown := b.text(slot.DisplayName); !b.isAutomatic(shown, stored, resolved) {
			b.note(slot.label+" shown as", shown)
		}
	}
}

// mailAddress gives "" for a slot that holds nothing to which mail can go.
func (b *builder) mailAddress(slot mailSlot) string {
	addressType := strings.ToUpper(b.text(slot.AddressType))
	stored := b.text(slot.EmailAddress)
	if addressType == "FAX" {
		return ""
	}
	person := mapi.Props{
		pid.AddressType:  addressType,
		pid.EmailAddress: stored,
		pid.SMTPAddress:  b.text(slot.OriginalDisplayName),
		pid.EntryID:      b.props[slot.OriginalEntryID],
	}
	if addressType == "SMTP" || addressType == "" && !strings.HasPrefix(stored, "/") {
		// What somebody typed as an address stays one, however odd.
		return cmp.Or(b.resolver(new(finding.List)).Recipient(person).Address, stored)
	}
	if stored != "" {
		person[pid.DisplayName] = b.text(pid.DisplayName)
	}
	return b.resolver(b.found).Recipient(person).Address
}

// resolver leaves out the item's sender, who is its owner and not the contact.
func (b *builder) resolver(found *finding.List) *address.Resolver {
	return b.ctx.Directory.On(&mapi.Item{CodePage: b.item.CodePage}, found)
}

// automaticSuffix is what Outlook puts in brackets after a name: an address, or "E-mail 2".
var automaticSuffix = regexp.MustCompile(`(?i)@|mail|fax`)

// isAutomatic reports whether Outlook made an address's display name out of what the contact says anyway.
func (b *builder) isAutomatic(shown, stored, resolved string) bool {
	known := strings.Join([]string{
		stored, resolved, b.text(pid.Subject), b.text(pid.DisplayName), b.text(pid.FileUnder),
		b.text(pid.CompanyName), b.text(pid.GivenName), b.text(pid.MiddleName), b.text(pid.Surname),
	}, " ")
	if open := strings.LastIndex(shown, "("); open >= 0 && automaticSuffix.MatchString(shown[open:]) {
		shown = shown[:open]
	}
	return repeats(shown, known)
}
