package contact

import (
	"bytes"
	"cmp"
	"encoding/binary"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/mimewrite"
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
		b.attach("damaged-members.bin", mimewrite.OctetStream, mimewrite.Blob(mapi.BlobOf(bytes.Join(unreadable, nil))))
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
	b.attach("damaged-list.bin", mimewrite.OctetStream, mimewrite.Blob(stream))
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
	const countOffset, headerSize = 12, 28
	if len(stream) < headerSize {
		return nil, false
	}
	rest := stream[headerSize:]
	for range binary.LittleEndian.Uint32(stream[countOffset:]) {
		var blocks [3][]byte // the third is unused
		for i := range blocks {
			if len(rest) < 4 || int64(binary.LittleEndian.Uint32(rest)) > int64(len(rest)-4) {
				return entries, false
			}
			end := 4 + int(binary.LittleEndian.Uint32(rest))
			blocks[i], rest = rest[4:end], rest[end:]
		}
		entries = append(entries, entry{blocks[0], blocks[1]})
	}
	return entries, len(bytes.Trim(rest, "\x00")) == 0 // only the terminators may follow
}
