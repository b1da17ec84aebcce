package contact

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi/entryid"
	"e4l2zimbra/mapping/address"
	"e4l2zimbra/zimbraclient"
)

// member is one entry of a list. It keeps its address even where it has a link.
type member struct {
	address.Mailbox
	oldAddress string   // where no Internet address was found
	objectIDs  []string // what its contact's id may be, the likeliest first
}

// addMember reports false if nothing could be made of the entry.
func (b *builder) addMember(e entry) bool {
	var problems finding.List
	resolver := b.resolver(&problems)
	own, _ := resolver.EntryID(e.id)
	spelt, _ := resolver.EntryID(e.oneOff)
	m := member{Mailbox: address.Mailbox{Name: cmp.Or(spelt.Name, own.Name), Address: cmp.Or(own.Address, spelt.Address)}}
	m.Name = strings.Join(strings.Fields(clean(strings.TrimSuffix(m.Name, " ("+m.Address+")"))), " ")

	// A link stands for the contact's first mail address, not for another or a fax number.
	id, _ := entryid.Parse(e.id)
	oneOff, _ := entryid.Parse(e.oneOff)
	if id.Kind == entryid.Message && oneOff.AddressType != "FAX" && (id.Email <= 1 || m.Address == "") {
		idsOf := b.item.IDsOf
		if idsOf == nil {
			idsOf = objectIDs
		}
		m.objectIDs = idsOf(id.Object)
	}
	switch {
	case m.Address != "":
	case len(m.objectIDs) > 0 || id.Kind == entryid.Message && id.DistList && m.Name != "":
		b.found.Add(linkOnlyMember, "")
	case len(problems) > 0:
		m.oldAddress = clean(problems[0].Address)
		b.found.Merge(problems[0])
	default:
		return len(e.id)+len(e.oneOff) == 0
	}
	b.members = append(b.members, m)
	return true
}

var (
	wholeID = regexp.MustCompile(`^[ -~]{1,64}$`)
	// A shorter run could be chance, and link the wrong person.
	embeddedID = regexp.MustCompile(`(?:[ -~]\x00){6,64}|[ -~]{6,64}`)
)

// objectIDs finds the object id in a store's entry id, where it is assumed to be: as all
// of it, after the flags or the provider's id, or as text somewhere within.
func objectIDs(entryID []byte) (ids []string) {
	const flagsSize, headerSize, maxSearched = 4, 20, 512
	for _, start := range []int{0, flagsSize, headerSize} {
		text := bytes.TrimRight(entryID[min(start, len(entryID)):], "\x00")
		if wholeID.Match(text) {
			return []string{string(text)}
		}
	}
	for _, run := range embeddedID.FindAll(entryID[:min(maxSearched, len(entryID))], -1) {
		ids = append(ids, strings.ReplaceAll(string(run), "\x00", ""))
	}
	slices.Reverse(ids) // an item's id follows its folder's
	return ids
}

func (m member) zimbraMember(link func(string) (zimbraclient.ID, bool)) (zimbraclient.Member, bool) {
	for _, objectID := range m.objectIDs {
		if id, ok := link(objectID); ok {
			return zimbraclient.Member{Contact: id}, true
		}
	}
	if m.Name == "" || m.Name == m.Address {
		return zimbraclient.Member{Address: m.Address}, m.Address != ""
	}
	return zimbraclient.Member{Address: address.Quote(m.Name) + " <" + m.Address + ">"}, m.Address != ""
}

func (m member) label() string {
	if !strings.Contains(m.Name, m.oldAddress) {
		return m.Name + " (" + m.oldAddress + ")"
	}
	return cmp.Or(m.Name, unnamed)
}
