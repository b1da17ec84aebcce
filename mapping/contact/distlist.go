package contact

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/entryid"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapi/structure"
	"e4l2zimbra/mapping/address"
	"e4l2zimbra/mapping/mail"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/zimbraclient"
)

func DistList(item *mapi.Item, ctx *model.Context, found *finding.List) (*Card, error) {
	b := newBuilder(item, ctx, found)
	b.isList = true
	b.fileAs = cmp.Or(b.text(pid.DistributionListName), b.text(pid.DisplayName), b.text(pid.Subject), b.text(pid.FileUnder), unnamed)
	b.set("nickname", "Name", b.fileAs)
	b.mapFields(listFields)

	var unreadable [][]byte
	for _, e := range b.entries() {
		if !b.addMember(e) {
			unreadable = append(unreadable, e.id, e.oneOff)
		}
	}
	if len(unreadable) > 0 {
		b.found.Add(damagedList, "%d unreadable members", len(unreadable)/2)
		b.keep(mail.RawFile("damaged-members.bin", mapi.BlobOf(bytes.Join(unreadable, nil))))
	}
	return b.finish()
}

// entry is a member's own entry id, and a one-off id that spells out its address.
type entry struct{ id, oneOff []byte }

// entries prefers the stream, in which Outlook keeps a long list ([MS-OXOCNTC] 2.2.2.2.4).
func (b *builder) entries() []entry {
	stream, _ := b.props.Blob(pid.DistributionListStream)
	if stream.Size() == 0 {
		return b.listedEntries()
	}
	entries, whole := parseStream(b.props.Bytes(pid.DistributionListStream))
	if whole {
		return entries
	}
	b.found.Add(damagedList, "%s", pid.DistributionListStream)
	b.keep(mail.RawFile("damaged-list.bin", stream))
	return append(entries, b.listedEntries()...)
}

// listedEntries pairs the two lists only if they are in step.
func (b *builder) listedEntries() (entries []entry) {
	ids, oneOffs := b.props.BytesList(pid.DistributionListMembers), b.props.BytesList(pid.DistributionListOneOffMembers)
	if len(ids) != len(oneOffs) {
		ids = append(ids, oneOffs...)
		oneOffs = make([][]byte, len(ids))
	}
	for i, id := range ids {
		entries = append(entries, entry{id, oneOffs[i]})
	}
	return entries
}

// parseStream gives the entries before any damage.
func parseStream(stream []byte) (entries []entry, whole bool) {
	in := structure.Reader{Rest: stream}
	in.Bytes(12)
	count := in.Uint32()
	in.Bytes(12) // the rest of the header
	for range count {
		next := entry{id: in.Counted(), oneOff: in.Counted()}
		in.Counted() // unused
		if in.Err != nil {
			break
		}
		entries = append(entries, next)
	}
	return entries, in.Err == nil && len(bytes.Trim(in.Rest, "\x00")) == 0 // only the terminators may follow
}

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
