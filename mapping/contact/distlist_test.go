package contact

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/address"
	"e4l2zimbra/zimbraclient"
)

// The kinds of wrapped entry id.
const (
	firstAddress  = 0xC3
	secondAddress = 0xD3
	faxNumber     = 0x83
	otherList     = 0xB4
	directoryUser = 0xB5
)

func oneOff(name, addressType, address string) []byte {
	return []byte("\x00\x00\x00\x00\x81\x2B\x1F\xA4\xBE\xA3\x10\x19\x9D\x6E\x00\xDD\x01\x0F\x54\x02\x00\x00\x00\x00" +
		name + "\x00" + addressType + "\x00" + address + "\x00")
}

func wrapped(kind byte, inner string) []byte {
	return slices.Concat([]byte("\x00\x00\x00\x00\xC0\x91\xAD\xD3\x51\x9D\xCF\x11\xA4\xA9\x00\xAA\x00\x47\xFA\xA4"), []byte{kind}, []byte(inner))
}

func directoryEntry(x500 string) []byte {
	return wrapped(directoryUser, "\x00\x00\x00\x00\xDC\xA7\x40\xC8\xC0\x42\x10\x1A\xB4\xB9\x08\x00\x2B\x2F\xE1\x82\x01\x00\x00\x00\x00\x00\x00\x00"+x500+"\x00")
}

var everyKindOfMember = []entry{
	{oneOff("Zo\xeb \"Z\"", "SMTP", "zoe@example.org"), nil},
	{wrapped(firstAddress, "bea-id"), oneOff("Bea (bea@example.org)", "SMTP", "bea@example.org")},
	{wrapped(secondAddress, "bea-id"), oneOff("Bea", "SMTP", "bea@home.example.org")},
	{wrapped(otherList, "list-id"), oneOff("Sales", "MAPIPDL", "Unknown")},
	{directoryEntry(annX500), oneOff("Ann", "EX", annX500)},
	{directoryEntry("/o=Other/cn=x"), oneOff("Xavier", "EX", "/o=Other/cn=x")},
}

func listed(entries []entry) mapi.Props {
	var ids, oneOffs []any
	for _, e := range entries {
		ids, oneOffs = append(ids, mapi.BlobOf(e.id)), append(oneOffs, mapi.BlobOf(e.oneOff))
	}
	return mapi.Props{pid.DistributionListMembers: ids, pid.DistributionListOneOffMembers: oneOffs}
}

func memberStream(entries []entry) []byte {
	data := make([]byte, 28)
	binary.LittleEndian.PutUint32(data[12:], uint32(len(entries)))
	for _, e := range entries {
		for _, block := range [][]byte{e.id, e.oneOff, nil} {
			data = append(binary.LittleEndian.AppendUint32(data, uint32(len(block))), block...)
		}
	}
	return append(data, make([]byte, 8)...)
}

func mappedList(t *testing.T, props mapi.Props) (*Card, finding.List) {
	t.Helper()
	var found finding.List
	card, err := DistList(&mapi.Item{Props: props, CodePage: 1252}, testContext(), &found)
	if err != nil {
		t.Fatal(err)
	}
	return card, found
}

func TestMembers(t *testing.T) {
	for _, props := range []mapi.Props{listed(everyKindOfMember), {pid.DistributionListStream: mapi.BlobOf(memberStream(everyKindOfMember))}} {
		props[pid.DistributionListName], props[pid.CompanyName] = "Team", "Acme"
		card, found := mappedList(t, props)
		if len(found) != 2 || !found.Has(linkOnlyMember) || !found.Has(address.Unresolved) {
			t.Errorf("findings %v", found)
		}
		linked := card.Zimbra(func(id string) (zimbraclient.ID, bool) {
			return zimbraclient.ID(300 + slices.Index(card.Links(), id)), true
		})
		zoe, home, ann := `"Zoë \"Z\"" <zoe@example.org>`, `"Bea" <bea@home.example.org>`, `"Ann" <ann@example.org>`
		if diff := cmp.Diff([]zimbraclient.Member{{Address: zoe}, {Contact: 300}, {Address: home}, {Contact: 301}, {Address: ann}}, linked.Members); diff != "" {
			t.Error(diff)
		}
		unlinked := card.Zimbra(noLinks)
		if diff := cmp.Diff([]zimbraclient.Member{{Address: zoe}, {Address: `"Bea" <bea@example.org>`}, {Address: home}, {Address: ann}}, unlinked.Members); diff != "" {
			t.Error(diff)
		}
		want := attrs{
			"type": "group", "nickname": "Team", "fileAs": "8:Team",
			notes: "Company: Acme\nMember without an address: Sales\nMember without an address: Xavier (/o=Other/cn=x)",
		}
		if diff := cmp.Diff(want, attrsOf(t, unlinked)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestFaxMemberIsNotMailed(t *testing.T) {
	card, found := mappedList(t, listed([]entry{{wrapped(faxNumber, "bea-id"), oneOff("Bea", "FAX", "Bea@555")}}))
	if got := attrsOf(t, card.Zimbra(noLinks))[notes]; len(card.Links()) > 0 || !found.Has(address.Unresolved) || got != "Member without an address: Bea (Bea@555)" {
		t.Errorf("links %v, notes %q, findings %v", card.Links(), got, found)
	}
}

func TestListsOutOfStepLoseNobody(t *testing.T) {
	props := listed(everyKindOfMember[:2])
	props[pid.DistributionListOneOffMembers] = []any{mapi.BlobOf(everyKindOfMember[1].oneOff)}
	card, _ := mappedList(t, props)
	if members := card.Zimbra(noLinks).Members; len(members) != 2 {
		t.Errorf("members %v", members)
	}
}

func TestDamagedListKeepsWhatCanBeRead(t *testing.T) {
	whole := memberStream(everyKindOfMember[:2])
	cutMember := entry{everyKindOfMember[0].id[:30], nil}
	for _, props := range []mapi.Props{
		{pid.DistributionListStream: mapi.BlobOf(whole[:len(whole)-20])},
		listed([]entry{everyKindOfMember[0], cutMember}),
	} {
		card, found := mappedList(t, props)
		if list := card.Zimbra(noLinks); len(list.Members) != 1 || len(card.Files) != 1 || !found.Has(damagedList) {
			t.Errorf("members %v, %d files, findings %v", list.Members, len(card.Files), found)
		}
	}
}

func TestObjectIDs(t *testing.T) {
	const flags, provider = "\x00\x00\x00\x00", "\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0cABCD"
	for raw, want := range map[string][]string{
		"42":                                 {"42"},
		flags + "42\x00":                     {"42"},
		flags + provider + "42\x00":          {"42"},
		flags + provider + "\xe4\x07":        nil,
		"\x07folder-1\x00item-22\x01":        {"item-22", "folder-1"},
		"\x07i\x00t\x00e\x00m\x00-\x002\x00": {"item-2"},
	} {
		if got := objectIDs([]byte(raw)); !slices.Equal(got, want) {
			t.Errorf("%q gave %q, want %q", raw, got, want)
		}
	}
}

func FuzzDistListStream(f *testing.F) {
	f.Add(memberStream(everyKindOfMember))
	f.Fuzz(func(t *testing.T, data []byte) {
		card, _ := mappedList(t, mapi.Props{pid.DistributionListStream: mapi.BlobOf(data)})
		for _, m := range card.Zimbra(noLinks).Members {
			if m.Address == "" || m.Address != clean(m.Address) {
				t.Errorf("member %q", m.Address)
			}
		}
		decodeVCard(t, card)
	})
}
