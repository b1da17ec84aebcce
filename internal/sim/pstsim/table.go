package pstsim

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"e4l2zimbra/internal/sim/bag"
)

// The two columns that every table begins with.
const (
	tagRowID      = 0x67F20003
	tagRowVersion = 0x67F30003

	maxColumns = 255
)

// The columns that [MS-PST] 2.4.4 to 2.4.6 and 2.4.8.6 require.
var (
	hierarchyColumns = []uint32{
		0x0E300102, 0x0E330014, 0x0E340102, 0x0E380003, tagName, tagCount, tagUnread, tagHasFolders, tagFolderClass,
		0x66350003, 0x66360003,
	}
	contentsColumns = []uint32{
		0x00170003, tagClass, 0x00360003, tagSubject, 0x00390040, 0x0042001F, 0x0057000B, 0x0058000B, 0x0070001F,
		0x00710102, 0x0E03001F, 0x0E04001F, tagDelivered, tagFlags, tagSize, 0x0E170003, 0x0E300102, 0x0E330014,
		0x0E340102, 0x0E380003, 0x0E3C0102, 0x0E3D0102, 0x10970003, tagModified, 0x65C60003,
	}
	hiddenColumns = []uint32{
		tagClass, tagFlags, 0x0E170003, tagName, 0x6800001F, 0x6803000B, 0x68051003, 0x70030003, 0x70040102,
		0x70050102, 0x7006001F, 0x70070003,
	}
	searchColumns = []uint32{
		0x00170003, tagClass, 0x00360003, tagSubject, 0x0042001F, 0x0057000B, 0x0058000B, 0x0E03001F, 0x0E04001F,
		0x0E05001F, tagDelivered, tagFlags, tagSize, 0x0E170003, 0x0E2A000B, tagModified, 0x67F10003,
	}
	recipientColumns = []uint32{
		0x0C150003, 0x0E0F000B, tagRecordKey, 0x0FFE0003, 0x0FFF0102, tagName, 0x3002001F, 0x3003001F, tagSearchKey,
		0x39000003, 0x39FF001F, 0x3A40000B,
	}
	attachmentColumns = []uint32{tagAttachSize, 0x3704001F, tagAttachMethod, tagAttachPosition}
)

type column struct {
	typ               bag.Type
	id                uint16
	offset, size, bit int
}

// table makes a node a table context, [MS-PST] 2.3.4. It writes rows as they come.
type table struct {
	*heap
	columns []column // by id
	ends    [4]int   // of the cells of 4 or 8, 2 and 1 bytes, and of the row
	rows    []byte   // not yet written
	written []piece
	index   []uint64 // a row's id in the high half, its number in the low one
}

// newTable begins a table. Of tags with the same id, the first one counts.
func (n *node) newTable(tags []uint32) *table {
	t := &table{}
	for _, tag := range slices.Concat([]uint32{tagRowID, tagRowVersion}, tags) {
		c := column{id: uint16(tag >> 16), typ: n.storedType(bag.Type(tag)), bit: len(t.columns)}
		c.size = cmp.Or(fixedBytes(c.typ), 4)
		if !slices.ContainsFunc(t.columns, func(other column) bool { return other.id == c.id }) {
			t.columns = append(t.columns, c)
		}
	}
	if len(t.columns) > maxColumns {
		n.fail(errors.New("a table holds at most 255 columns"))
		t.columns = t.columns[:maxColumns]
	}
	offset := 0
	for group, size := range []int{4, 2, 1} {
		for i, c := range t.columns {
			if min(c.size, 4) == size {
				t.columns[i].offset = offset
				offset += c.size
			}
		}
		t.ends[group] = offset
	}
	t.ends[3] = offset + (len(t.columns)+7)/8
	slices.SortFunc(t.columns, func(a, b column) int { return cmp.Compare(a.id, b.id) })
	t.heap = n.newHeap(tableHeap, 22+8*len(t.columns))
	return t
}

// addRow adds a row of those properties that the table has columns for.
func (t *table) addRow(id uint32, list []property) {
	rowBytes := t.ends[3]
	if len(t.rows)+rowBytes > t.capacity() {
		t.rows = pad(t.rows, t.capacity()) // no row spans blocks
		t.writeRows()
	}
	t.rows = pad(t.rows, len(t.rows)+rowBytes)
	row := t.rows[len(t.rows)-rowBytes:]
	le.PutUint32(row, id)
	le.PutUint32(row[4:], t.result.writes)
	present := row[t.ends[2]:]
	present[0] = 0xC0
	for _, c := range t.columns {
		i, found := slices.BinarySearchFunc(list, c.id, func(p property, id uint16) int { return cmp.Compare(p.id, id) })
		if !found || c.bit < 2 {
			continue
		}
		p, fits := t.convert(list[i], c.typ)
		if fits {
			copy(row[c.offset:][:c.size], t.cell(p, 8))
			present[c.bit/8] |= 0x80 >> (c.bit % 8)
		}
	}
	t.index = append(t.index, uint64(id)<<32|uint64(len(t.index)))
}

// convert gives a property in a column's type. Only text has another form.
func (t *table) convert(p property, typ bag.Type) (_ property, fits bool) {
	switch {
	case p.typ == bag.String8 && typ == bag.Unicode:
		return property{p.id, typ, t.text.decode(t.valueBytes(p.typ, p.value))}, true
	case p.typ == bag.Unicode && typ == bag.String8:
		return property{p.id, typ, p.value}, true
	}
	return p, p.typ == typ
}

func (t *table) writeRows() {
	t.written = append(t.written, t.writePiece(t.rows, &t.place.Subnodes))
	t.rows = t.rows[:0]
}

// close ends the table, and gives its node.
func (t *table) close() *node {
	var rows uint32
	if len(t.written) == 0 {
		rows = t.addValue(t.rows)
	} else {
		t.writeRows()
		rows = t.addPieces(t.written)
	}
	info := []byte{tableHeap, byte(len(t.columns))}
	for _, end := range t.ends {
		info = le.AppendUint16(info, uint16(end))
	}
	info = le.AppendUint32(info, t.add(t.addRowIndex()))
	info = le.AppendUint32(info, rows)
	info = le.AppendUint32(info, 0)
	for _, c := range t.columns {
		info = le.AppendUint32(info, uint32(c.id)<<16|uint32(c.typ))
		info = le.AppendUint16(info, uint16(c.offset))
		info = append(info, byte(c.size), byte(c.bit))
	}
	t.heap.close(info)
	return t.node
}

func (t *table) addRowIndex() (header []byte) {
	numberBytes := t.wordBytes() / 2
	if t.ansi && len(t.index) > math.MaxUint16 {
		t.fail(errors.New("a table of an ANSI file holds at most 65,535 rows"))
	}
	slices.Sort(t.index)
	var records []byte
	for _, row := range t.index {
		records = le.AppendUint64(records, row<<32|row>>32)[:len(records)+4+numberBytes]
	}
	return t.addTree(records, 4, numberBytes)
}
