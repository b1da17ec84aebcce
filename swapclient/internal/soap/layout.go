package soap

import (
	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient/internal/xmlscan"
	"e4l2zimbra/swapclient/wire"
)

// MaxLargeValue is twice what the server's database can hold in one value.
const MaxLargeValue = 4 << 30

// ErrLargeValue refuses a value over MaxLargeValue.
var ErrLargeValue = LimitError("a large value of more than 4 GiB")

// Layout lists the runs of the written bytes that make up a large value.
type Layout []run

type run struct {
	end    int64 // in the value
	offset int64 // in the written bytes
	size   int64
}

// Of gives the value, from the bytes that DecodeLarge wrote.
func (l Layout) Of(written mapi.Blob) mapi.Blob {
	if len(l) == 1 && l[0].size == written.Size() {
		return written
	}
	parts := make([]mapi.Blob, len(l))
	all := written.Open()
	for i, r := range l {
		parts[i] = mapi.NewBlob(all, r.offset, r.size)
	}
	return mapi.Join(parts)
}

func (l Layout) size() int64 {
	if len(l) == 0 {
		return 0
	}
	return l[len(l)-1].end
}

func (l *Layout) add(p piece) {
	if last := len(*l) - 1; last >= 0 && (*l)[last].offset+(*l)[last].size == p.offset {
		(*l)[last].size += p.size
		(*l)[last].end += p.size
	} else if p.size > 0 {
		*l = append(*l, run{l.size() + p.size, p.offset, p.size})
	}
}

func (d *largeDecoder) expand(layout *Layout, pieces []piece, depth int) error {
	const maxPieces = MaxHeld / ValueSize
	d.expanded += len(pieces)
	if depth > xmlscan.MaxDepth || d.expanded > maxPieces {
		return LimitError("references form a cycle or multiply the chunks")
	}
	for _, p := range pieces {
		if p.later == nil {
			layout.add(p)
			if layout.size() > MaxLargeValue {
				return ErrLargeValue
			}
			continue
		}
		target, ok := d.defined[*p.later]
		if !ok {
			var err error
			if target, err = d.writeShared(*p.later); err != nil {
				return err
			}
		}
		if err := d.expand(layout, target, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// writeShared writes out a chunk that came as a key or a status: Python keeps one copy of "" or "0".
func (d *largeDecoder) writeShared(id elementID) ([]piece, error) {
	shared, found := d.refs.lookup(id)
	switch {
	case !found, shared.Members != nil, shared.Text != "" && (shared.Kind != wire.String || d.large.Kind == wire.Binary):
		return nil, errDangling
	case shared.Text == "":
		return nil, nil
	}
	d.large.Kind = wire.String
	d.defined[id] = []piece{{offset: d.written, size: int64(len(shared.Text))}}
	return d.defined[id], d.write(wire.String, []byte(shared.Text))
}
