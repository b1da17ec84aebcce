package ltp

import (
	"slices"

	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/pst/internal/ndb"
)

// table is a folder's contents or subfolders, or a message's recipients or attachments ([MS-PST] 2.3.4).
type table struct {
	*heap
	columns []column
	// A row ends with one bit for each column, which says whether it has a value.
	bitsAt, rowSize int
}

type column struct {
	number            uint16
	dataType          pid.Type
	offset, size, bit int
}

// EachRow visits the rows of a table in their order. The properties are valid only during the visit.
func EachRow(node *ndb.Node, visit func(id ndb.NodeID, row []Property) error) error {
	h, info, err := openHeap(node, tableHeap)
	if err != nil {
		return err
	}
	t := &table{heap: h}
	if err := t.readColumns(info); err != nil {
		return err
	}
	due, err := t.indexedRows(le.Uint32(info[10:]))
	if err != nil || len(due) == 0 {
		return err
	}
	rows, err := h.value(le.Uint32(info[14:]))
	if err != nil {
		return err
	}
	var cells []Property
	err = eachBlock(rows, func(block []byte) error {
		// No row spans two blocks, and the index says which rows are in use.
		for ; len(block) >= t.rowSize; block = block[t.rowSize:] {
			id := ndb.NodeID(le.Uint32(block))
			if !due[id] {
				continue
			}
			delete(due, id)
			cells = t.appendCells(cells[:0], block[:t.rowSize])
			if err := visit(id, cells); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && len(due) > 0 {
		return h.damaged("lacks rows that its index names")
	}
	return err
}

func (t *table) readColumns(info []byte) error {
	const headerSize, columnSize = 22, 8
	if len(info) < headerSize || info[0] != tableHeap || len(info) < headerSize+columnSize*int(info[1]) {
		return t.damaged("has an impossible table")
	}
	t.bitsAt, t.rowSize = int(le.Uint16(info[6:])), int(le.Uint16(info[8:]))
	if t.bitsAt < 4 || t.bitsAt > t.rowSize {
		return t.damaged("has impossible rows")
	}
	for entry := range slices.Chunk(info[headerSize:][:columnSize*int(info[1])], columnSize) {
		c := column{le.Uint16(entry[2:]), pid.Type(le.Uint16(entry)), int(le.Uint16(entry[4:])), int(entry[6]), int(entry[7])}
		if c.offset+c.size > t.rowSize || t.bitsAt+c.bit/8 >= t.rowSize || !c.isInline() && c.size != 4 {
			return t.damaged("has an impossible column")
		}
		t.columns = append(t.columns, c)
	}
	return nil
}

func (c column) isInline() bool {
	size := FixedSize(c.dataType)
	return size > 0 && size <= 8
}

func (t *table) indexedRows(index uint32) (map[ndb.NodeID]bool, error) {
	header, err := t.piece(index)
	if err != nil {
		return nil, err
	}
	ids := map[ndb.NodeID]bool{}
	return ids, t.records(header, 4, func(record []byte) error {
		ids[ndb.NodeID(le.Uint32(record))] = true
		return nil
	})
}

func (t *table) appendCells(cells []Property, row []byte) []Property {
	for _, c := range t.columns {
		if row[t.bitsAt+c.bit/8]&(0x80>>(c.bit%8)) != 0 {
			cells = append(cells, Property{c.number, c.dataType, t.heap, row[c.offset:][:c.size], c.isInline()})
		}
	}
	return cells
}

func eachBlock(value Value, visit func(block []byte) error) (err error) {
	if value.Large == nil {
		return visit(value.Small)
	}
	var block []byte
	for i := 0; err == nil && i < len(value.Large.Blocks); i++ {
		if block, err = value.Large.Block(i, block); err == nil {
			err = visit(block)
		}
	}
	return err
}
