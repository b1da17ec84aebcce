package contact

import (
	"bytes"
	"cmp"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapi/structure"
	"e4l2zimbra/mapping/mail"
	"e4l2zimbra/mapping/model"
)

// DistList maps a distribution list.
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
