package soap

import (
	"io"
	"sort"

	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient/internal/xmlscan"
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
	return mapi.NewBlob(arranged{l, written.Open()}, 0, l.size())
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
	const maxPieces = MaxHeld / RawSize
	if d.expanded += len(pieces); depth > xmlscan.MaxDepth || d.expanded > maxPieces {
		return LimitError("references form a cycle or multiply the chunks")
	}
	for _, p := range pieces {
		if p.later == nil {
			if layout.add(p); layout.size() > MaxLargeValue {
				return ErrLargeValue
			}
			continue
		}
		target, ok := d.defined[*p.later]
		// An empty chunk can share its id with an empty status.
		if shared, found := d.refs.lookup(*p.later); !ok && (!found || shared.Text != "" || shared.Members != nil) {
			return errDangling
		}
		if err := d.expand(layout, target, depth+1); err != nil {
			return err
		}
	}
	return nil
}

type arranged struct {
	layout  Layout
	written io.ReaderAt
}

func (a arranged) ReadAt(p []byte, offset int64) (n int, err error) {
	first := sort.Search(len(a.layout), func(i int) bool { return a.layout[i].end > offset })
	for _, r := range a.layout[first:] {
		left := r.end - offset - int64(n)
		part := p[n:][:min(left, int64(len(p)-n))]
		read, err := a.written.ReadAt(part, r.offset+r.size-left)
		if n += read; read < len(part) {
			return n, err
		}
		if n == len(p) {
			return n, nil
		}
	}
	return n, io.EOF
}
