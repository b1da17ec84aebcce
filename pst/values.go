package pst

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/pst/internal/ltp"
	"e4l2zimbra/pst/internal/ndb"
)

var le = binary.LittleEndian

// valueReader gives the values of one object, with all that is inside it, their types.
type valueReader struct {
	*File
	spool mapi.Spool
	text  *mapi.TextDecoder
	// bytesLeft keeps a small file from unfolding into a huge item by naming the same blocks again and again.
	bytesLeft *int64
}

func (f *File) newValueReader(spool mapi.Spool, mostBytes int64) valueReader {
	return valueReader{File: f, spool: spool, bytesLeft: &mostBytes}
}

// forItem gives a reader that takes 8-bit text as the item's own properties say.
func (r valueReader) forItem(stored []ltp.Property, siteCodePage int) valueReader {
	labels, hasRichBody := codepage.Labels{Site: siteCodePage}, false
	for _, p := range stored {
		switch r.nameOf(p) {
		case pid.MessageCodePage:
			labels.Message = int(numberOf(p))
		case pid.InternetCodePage:
			labels.Internet = int(numberOf(p))
		case pid.MessageLocaleID:
			labels.Locale = int(numberOf(p))
		case pid.HTML, pid.RTFCompressed:
			hasRichBody = true
		}
	}
	r.text = new(mapi.NewTextDecoder(labels, hasRichBody))
	return r
}

// The columns by which a table keeps its rows apart.
const rowID, rowVersion = 0x67F2, 0x67F3

// props reads the properties of a node, or of a row that lies in it.
func (r valueReader) props(node *ndb.Node, stored []ltp.Property) (mapi.Props, error) {
	props := make(mapi.Props, len(stored))
	for _, p := range stored {
		if p.Type == pid.ErrorCode || p.Number == rowID || p.Number == rowVersion {
			continue
		}
		id := r.nameOf(p)
		value, err := r.value(node, id, p)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", id, err)
		}
		if value != nil {
			props[id] = value
		}
	}
	return props, nil
}

func (r valueReader) value(node *ndb.Node, id pid.ID, p ltp.Property) (any, error) {
	stored, err := p.Value()
	if err == nil && p.Type == pid.Object {
		stored, err = objectData(node, stored)
	}
	if err != nil {
		return nil, err
	}
	const overhead = 16 // so that empty values count too
	*r.bytesLeft -= stored.Size() + overhead
	if *r.bytesLeft < 0 {
		return nil, mapi.OverLimit.With("its values are many times larger than the file")
	}
	if stored.Large == nil {
		return r.typed(id, p.Type, stored.Small)
	}
	if p.Type&pid.Multi != 0 || ltp.FixedSize(p.Type) > 0 {
		data, err := bytesOf(p)
		if err != nil {
			return nil, err
		}
		return r.typed(id, p.Type, data)
	}
	// The copy verifies every block now, so that no damage shows in the middle of an upload.
	kept, err := r.spool.Keep(func(w io.Writer) error {
		_, err := stored.Large.WriteTo(w)
		return err
	})
	if err != nil {
		return nil, err
	}
	return r.textOrBinary(id, p.Type, kept)
}

// objectNode gives the subnode that a pid.Object names ([MS-PST] 2.3.3.5).
func objectNode(node *ndb.Node, reference ltp.Value) (*ndb.Node, error) {
	if len(reference.Small) < 4 {
		return nil, ndb.Damaged("node %d names no object", node.ID)
	}
	return node.Subnode(ndb.NodeID(le.Uint32(reference.Small)))
}

func objectData(node *ndb.Node, reference ltp.Value) (ltp.Value, error) {
	if reference.Size() == 0 {
		return reference, nil
	}
	object, err := objectNode(node, reference)
	if err != nil {
		return ltp.Value{}, err
	}
	data, err := object.Data()
	return ltp.Value{Large: data}, err
}

// typed gives nil for a number without bytes, which is how a file says "none".
func (r valueReader) typed(id pid.ID, dataType pid.Type, data []byte) (any, error) {
	size := ltp.FixedSize(dataType)
	switch {
	case dataType&pid.Multi != 0:
		return r.list(id, dataType&^pid.Multi, data)
	case size == 0, dataType == pid.GUID:
		return r.textOrBinary(id, dataType, mapi.BlobOf(bytes.Clone(data)))
	case len(data) == 0:
		return nil, nil
	case len(data) < size:
		return nil, ndb.Damaged("a number has %d of its %d bytes", len(data), size)
	}
	var padded [8]byte
	copy(padded[:], data[:size])
	return number(dataType, le.Uint64(padded[:])), nil
}

func number(dataType pid.Type, bits uint64) any {
	switch dataType {
	case pid.Bool:
		return bits != 0
	case pid.Int16:
		return int64(int16(bits))
	case pid.Int32, pid.ErrorCode:
		return int64(int32(bits))
	case pid.Float32:
		return finite(float64(math.Float32frombits(uint32(bits))))
	case pid.Float64, pid.FloatTime:
		return finite(math.Float64frombits(bits))
	case pid.Currency:
		return float64(int64(bits)) / 10_000
	case pid.Time:
		return mapi.FileTime(int64(bits))
	}
	return int64(bits)
}

// finite keeps as its text what JSON has no number for.
func finite(value float64) any {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return fmt.Sprint(value)
	}
	return value
}

func (r valueReader) textOrBinary(id pid.ID, dataType pid.Type, stored mapi.Blob) (any, error) {
	if dataType != pid.String && dataType != pid.String8 {
		return stored, nil
	}
	if id == pid.Subject {
		stored = withoutPrefixMark(dataType, stored)
	}
	return r.text.Value(id, dataType, stored, r.spool)
}

// withoutPrefixMark drops the two characters that say how long a subject's "Re: " is ([MS-PST] 2.5.3.1.1.1).
func withoutPrefixMark(dataType pid.Type, subject mapi.Blob) mapi.Blob {
	mark := "\x01"
	if dataType == pid.String {
		mark = "\x01\x00"
	}
	if head, _ := subject.Head(len(mark)); string(head) == mark { // a failure shows when the rest is read
		return subject.From(int64(2 * len(mark)))
	}
	return subject
}

// list reads a multi-valued property ([MS-PST] 2.3.3.4).
func (r valueReader) list(id pid.ID, dataType pid.Type, data []byte) (any, error) {
	members, err := splitList(dataType, data)
	if err != nil {
		return nil, err
	}
	values := make([]any, len(members))
	for i, member := range members {
		if values[i], err = r.typed(id, dataType, member); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func splitList(dataType pid.Type, data []byte) ([][]byte, error) {
	const mostMembers = 1 << 17
	size := ltp.FixedSize(dataType)
	switch {
	case len(data) == 0:
		return nil, nil
	case size > 0 && len(data) > size*mostMembers, size == 0 && len(data) >= 4 && le.Uint32(data) > mostMembers:
		return nil, mapi.OverLimit.With("a list has more than %d values", mostMembers)
	case size > 0:
		return slices.Collect(slices.Chunk(data, size)), nil
	case len(data) < 4 || len(data) < 4+4*int(le.Uint32(data)):
		return nil, ndb.Damaged("a list is shorter than its count")
	}
	members := make([][]byte, le.Uint32(data))
	for i := range slices.Backward(members) {
		start := le.Uint32(data[4+4*i:])
		if uint64(start) > uint64(len(data)) || int(start) < 4+4*len(members) {
			return nil, ndb.Damaged("a list has a value outside itself")
		}
		members[i], data = data[start:], data[:start]
	}
	return members, nil
}

// bytesOf reads a value that is parsed in memory.
func bytesOf(p ltp.Property) ([]byte, error) {
	stored, err := p.Value()
	if err != nil || stored.Large == nil {
		return stored.Small, err
	}
	if stored.Size() > mapi.MaxStructureSize {
		return nil, mapi.TextTooLong.With("property %#04x", p.Number)
	}
	var data bytes.Buffer
	_, err = stored.Large.WriteTo(&data)
	return data.Bytes(), err
}

// numberOf gives 0 for anything but a 32-bit number, which lies in its own cell and cannot fail.
func numberOf(p ltp.Property) uint32 {
	if stored, _ := p.Value(); p.Type == pid.Int32 && len(stored.Small) == 4 {
		return le.Uint32(stored.Small)
	}
	return 0
}
