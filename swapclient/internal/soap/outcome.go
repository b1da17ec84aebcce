package soap

import (
	"regexp"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient/internal/xmlscan"
	"e4l2zimbra/swapclient/wire"
)

// Asked is what the reading of a large value needs to know of its request.
type Asked struct {
	Key             string
	UntypedIsBase64 bool
}

func (a Asked) isEcho(element, text string) bool {
	return text == a.Key && strings.HasPrefix(strings.ToLower(element), "prop")
}

// Large is what a GetLargeProperty response has, beside the bytes that were written out.
type Large struct {
	Result
	Status  string // of the entry around the data
	HasData bool
	// Problem is why the data cannot be used. The result may explain it.
	Problem error
	Layout  Layout
	// Kind is wire.Binary for bytes that were decoded, and else the wire type of text that was not.
	Kind wire.Kind
	List wire.Value // from DecodeList, where the value came as elements
	// More and Last are set where the response says that the value goes on, or ends.
	More, Last bool
	// Size is the largest that is stated. It may be that of the value or of this part.
	Size int64
}

// describing matches the elements that tell of a value and are no part of it.
var describing = regexp.MustCompile(`(?i)^(key|status|message|store|storage|options|(has_?|is_?)?(more|last|eof|final|done)|remaining|total|chunks?no|no|n|` +
	`start|pos|position|next|encoding|charset|md5|crc(32)?|.*(id|key|name|type|size|length|count|offset|index|number|seq|sequence|_no|itemno|checksum))$`)

var (
	moreWord = regexp.MustCompile(`(?i)^((has.?)?more(.?data)?(.?(available|follows))?|partial|continued?|incomplete|truncated|next)$`)
	lastWord = regexp.MustCompile(`(?i)^(last|eof|end(.of.(file|data))?|final|no.?more(.?data)?)$`)
)

func isResult(name string) bool { return strings.EqualFold(name, "result") }

// describe takes from an element's children what they tell of the call and of the value's extent.
func (l *Large) describe(parent wire.Value) {
	key, _ := parent.Member("key")
	if message, ok := parent.Member("message"); ok || isResult(parent.Name) && len(parent.Members) == 1 {
		l.add(l.unlessExtent(key.Word()), l.unlessExtent(message.Word()))
	}
	for _, member := range parent.Members {
		number, isNumber := member.Int()
		switch name := strings.ReplaceAll(strings.ToLower(member.Name), "_", ""); {
		case name == "status":
			l.Status = l.unlessExtent(member.Word())
		case !isNumber:
		case name == "size", name == "length", name == "total", name == "totalsize", name == "totallength":
			l.Size = max(l.Size, number)
		case name == "more", name == "hasmore", name == "remaining":
			l.More, l.Last = number != 0, number == 0
		case name == "last", name == "islast", name == "eof", name == "final", name == "done":
			l.More, l.Last = number == 0, number != 0
		}
	}
}

// unlessExtent gives a word back, unless it says whether the value goes on.
func (l *Large) unlessExtent(word string) string {
	more, last := moreWord.MatchString(word), lastWord.MatchString(word)
	if !more && !last {
		return word
	}
	l.More, l.Last = more, last
	return ""
}

// MaxLargeValue is twice what the server's database can hold in one value.
const MaxLargeValue = 4 << 30

var ErrLargeValue = LimitError("a large value of more than 4 GiB")

// Layout lists the runs of the written bytes that make up a large value.
type Layout []piece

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

func (l *Layout) add(p piece) {
	if last := len(*l) - 1; last >= 0 && (*l)[last].offset+(*l)[last].size == p.offset {
		(*l)[last].size += p.size
	} else if p.size > 0 {
		*l = append(*l, p)
	}
}

func (d *largeDecoder) expand(pieces []piece, depth int) error {
	const maxPieces = MaxHeld / ValueSize
	d.expanded += len(pieces)
	if depth > xmlscan.MaxDepth || d.expanded > maxPieces {
		return LimitError("references form a cycle or multiply the chunks")
	}
	for _, p := range pieces {
		if p.later == nil {
			d.large.Layout.add(p)
			d.laidOut += p.size
			if d.laidOut > MaxLargeValue {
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
		if err := d.expand(target, depth+1); err != nil {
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
