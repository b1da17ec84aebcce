package swapclient

import (
	"fmt"
	"math/bits"
	"strings"
	"sync"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/dialect"
	"e4l2zimbra/swapclient/wire"
)

// A stated size counts all of an object's properties, at up to two bytes a character, and some bookkeeping.
const (
	bookkeepingSize = 512
	// hiddenSize allows for properties that a server keeps to itself, such as an attachment's icon.
	hiddenSize = 8 << 10
)

// statedSize gives the size that an object states for itself, or 0.
func (o *object) statedSize() int64 {
	for _, entry := range o.entries {
		if id := entry.Property(); id == pid.AttachSize || id == pid.MessageSize {
			return int64(uint32(entry.Value.Number()))
		}
	}
	return 0
}

// shortfall gives the bytes of the stated size that the object's own values do not explain.
func (o *object) shortfall() int64 {
	missing := o.statedSize()
	for _, entry := range o.entries {
		switch {
		case missing <= 0:
			return 0
		case entry.Large != nil:
			missing -= entry.Large.Size()
		case isProperty(entry) && entry.Value.Kind != wire.Int:
			missing -= int64(len(entry.Value.Text))
		}
	}
	return missing
}

// lacksLarge reports whether the stated size calls for a large value that has not come.
func (o *object) lacksLarge() bool { return o.shortfall() >= minLarge-bookkeepingSize }

// mayHaveLarge is false where the stated size rules a large value out.
func (o *object) mayHaveLarge() bool {
	size := o.statedSize()
	return size == 0 || size >= minLarge
}

// hasAttachments reports whether a message's stated size also counts files.
func (o *object) hasAttachments() bool {
	flags := mapi.MessageFlags(propertyOf(o.entries, pid.MessageFlags).Number())
	return propertyOf(o.entries, pid.HasAttachments).Number() != 0 || flags&mapi.FlagHasAttach != 0
}

// isBufferSize reports whether a value ends where a server's buffer would.
func isBufferSize(size int64) bool {
	return size >= 1000 && (size%1024 == 0 || size%1000 == 0 || size%inlineLimit == 0 || size%minLarge == 0)
}

// mayBeCut reports whether there is a sign that a large value has more bytes than have come.
func (a announcement) mayBeCut(value mapi.Blob) bool {
	size, id := value.Size(), wire.ParseKey(a.key).ID
	if id == pid.RTFCompressed {
		return rtfSize(headOf(value, 16)) > size && isBufferSize(size)
	}
	missing := a.holder.shortfall() - size
	if id == pid.AttachData && a.holder.statedSize() == 0 {
		return isBufferSize(size) && lacksEndMark(value)
	}
	if id == pid.AttachData {
		return missing > hiddenSize+size/2 || missing > bookkeepingSize && isBufferSize(size)
	}
	// A message's size also counts its other parts, so only the usual buffers are a sign.
	return missing > bookkeepingSize && size >= 2048 && bits.OnesCount64(uint64(size)) == 1
}

// sizeCounts holds the bytes that were read of one mailbox against the sizes that the server states.
type sizeCounts struct {
	mu sync.Mutex
	// overhead is by how much two attachments have alike fallen short, and last is by how much the latest has.
	overhead, last int64
	matched        int // attachments
	large          int // items whose stated size can show a loss
	cut, short     map[string]bool
}

// checkAttachment holds a file against its stated size. It gives an error for a file that is surely not whole.
func (r *itemReader) checkAttachment(item *mapi.Item, props mapi.Props) error {
	data, hasData := props.Blob(pid.AttachData)
	stated, method := int64(uint32(props.Int(pid.AttachSize))), props.Int(pid.AttachMethod)
	if !hasData || stated == 0 || method > mapi.AttachByValue {
		return nil
	}
	size := data.Size()
	missing := stated - size - 2*(props.Size()-size)
	counts := &r.sizes
	counts.mu.Lock()
	defer counts.mu.Unlock()
	if missing <= bookkeepingSize+counts.overhead {
		counts.matched++
		return nil
	}
	countsBase64 := counts.matched == 0 && 3*stated >= 4*size && 5*missing <= 2*size && !isBufferSize(size)
	isPlaceholder := size == 0 || size <= maxMarker && markerWord.MatchString(headOf(data, maxMarker))
	switch {
	case countsBase64:
		return nil
	case !isPlaceholder && (!isBufferSize(size) || size < r.client.longestWhole.Load()) && missing <= hiddenSize:
		if max(missing-counts.last, counts.last-missing) <= bookkeepingSize/4 {
			counts.overhead = missing
			return nil
		}
		counts.last = missing
	case r.dialect.Value(dialect.Sizes) == dialect.Checked:
		return CutValue.With("attachment %d has %d of about %d bytes", len(item.Attachments), size, size+missing)
	}
	item.Findings.Add(ShortAttachment, "attachment %d", len(item.Attachments))
	return nil
}

// checkSizes counts an item, or its failure. One item may have a
// stale size, but where most fall short, the server is keeping data back.
func (s *Store) checkSizes(id string, item *mapi.Item, err error) error {
	const (
		maxCut   = 2
		maxShort = 9
	)
	var stated, missing int64
	if err == nil {
		stated = int64(uint32(item.Props.Int(pid.MessageSize)))
	}
	if stated < hiddenSize/2 && !isFinding(err, CutValue) {
		return err
	}
	if err == nil {
		missing = stated - 2*item.Size()
		if missing > 3*hiddenSize {
			item.Findings.Add(ShortItem, "%d of %d bytes", item.Size(), stated)
		}
	}
	counts := &s.sizes
	counts.mu.Lock()
	defer counts.mu.Unlock()
	if counts.cut == nil {
		counts.cut, counts.short = map[string]bool{}, map[string]bool{}
	}
	counts.large++
	switch {
	case err != nil:
		counts.cut[id] = true
	case missing > hiddenSize/4:
		counts.short[id] = true
	default:
		return nil
	}
	cut, short := len(counts.cut), len(counts.short)
	isPattern := cut > maxCut && cut > counts.matched || short > maxShort && 10*short > 9*counts.large
	if isPattern && s.dialect.Value(dialect.Sizes) == dialect.Checked {
		return fmt.Errorf("%w: %d items of %s came with far fewer bytes than the server states for them, the latest %s. "+
			"Compare it with Outlook. If it is whole, the sizes are wrong: set source.dialect.sizes to ignored",
			mapi.ErrDialect, cut+short, printable(s.name), printable(id))
	}
	return err
}

// fileEnds are the formats whose start promises a mark near their end.
var fileEnds = map[string]string{
	"%PDF-":        "%%EOF",
	"PK\x03\x04":   "PK\x05\x06",
	"\x89PNG":      "IEND",
	"\xff\xd8\xff": "\xff\xd9",
}

// lacksEndMark shows a cut where the server states no size to hold a file against.
func lacksEndMark(file mapi.Blob) bool {
	const startSize, endSize = 8, 1024
	head := headOf(file, startSize)
	for start, end := range fileEnds {
		if strings.HasPrefix(head, start) {
			return !strings.Contains(headOf(file.From(file.Size()-endSize), endSize), end)
		}
	}
	return false
}
