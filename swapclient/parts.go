package swapclient

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/dialect"
	"e4l2zimbra/swapclient/internal/soap"
	"e4l2zimbra/swapclient/internal/wsdl"
	"e4l2zimbra/swapclient/wire"
)

// position says which part of a large value is asked for.
type position struct {
	start, length int64
	option        string // that carries the start, where the request has no part for it
}

// farPosition is past the end of any value that is read in parts.
const farPosition = math.MaxInt32 - 1<<24

func (c *Client) number(setting dialect.Setting) int64 {
	number, _ := strconv.ParseInt(c.dialect.Value(setting), 10, 64) // checked when it was set
	return number
}

func (r *largeReader) start() position {
	c := r.client
	at := position{start: c.number(dialect.FirstPosition), length: c.number(dialect.PartLength)}
	if !r.isPaged() && c.dialect.IsOpen(dialect.PartLength) {
		at.length = math.MaxInt32
	}
	return at
}

// isPaged reports whether any answer may be only a part, without saying so.
func (r *largeReader) isPaged() bool {
	style := r.dialect.Value(dialect.LargeParts)
	return style == dialect.ByOffset || style == dialect.ByNumber
}

var (
	badLength   = words(`length|too (large|big|long|many)|exceed|maximum`)
	badPosition = words(`offset|position|range|start|index|chunk|invalid|negative`)
)

// firstPart also learns the longest part that the server allows, and whether it counts from 1.
func (r *largeReader) firstPart(ctx context.Context) (part, error) {
	const minLength = 1024
	d := r.dialect
	at := r.start()
	if !r.isPaged() {
		return r.firstUnpaged(ctx, at)
	}
	first, err := r.read(ctx, at)
	says := func(words *regexp.Regexp) bool {
		return errors.Is(err, mapi.ErrFault) && isRefusal(err) && words.MatchString(err.Error())
	}
	for d.IsOpen(dialect.PartLength) && at.length > minLength && says(badLength) && !says(notLargeText) {
		at.length /= 4
		if first, err = r.read(ctx, at); err == nil {
			d.Observe(dialect.PartLength, strconv.FormatInt(at.length, 10), "the server refuses longer parts")
		}
	}
	if at.start == 0 && !d.IsConfigured(dialect.FirstPosition) && d.Known(dialect.FirstPosition) != "0" &&
		(says(badPosition) || err == nil && first.data.Size() <= 1 && first.List.Members == nil) {
		at.start = 1
		r.form = ""
		switch second, secondErr := r.read(ctx, at); {
		case secondErr == nil && second.data.Size() > 1:
			return second, d.Prove(dialect.FirstPosition, "1", "position 0 gave nothing, and position 1 gave data")
		case secondErr != nil && !isRefusal(secondErr):
			return first, secondErr
		}
	}
	return first, err
}

// firstUnpaged asks twice after a reading that broke off: a server that remembers
// where it was would give the value's last part, which looks like a whole value.
func (r *largeReader) firstUnpaged(ctx context.Context, at position) (part, error) {
	value := [3]string{r.name, r.wanted.id, r.wanted.key}
	_, brokeOff := r.client.brokenOff.LoadAndDelete(value)
	first, err := r.read(ctx, at)
	if brokeOff && err == nil && !first.More {
		first, err = r.read(ctx, at)
	}
	if err != nil && !isRefusal(err) && r.dialect.IsOpen(dialect.LargeParts) {
		r.client.brokenOff.Store(value, true)
	}
	return first, err
}

// whole reads on from the first part, and gives all parts as one.
func (r *largeReader) whole(ctx context.Context, first part) (part, error) {
	d := r.dialect
	hasMore := first.More || first.Size > first.data.Size()
	whole, err := first, error(nil)
	switch style := d.Value(dialect.LargeParts); {
	case style == dialect.ByRepeat:
		whole, err = r.byRepeating(ctx, first)
	case first.Last, first.isEmpty(), first.List.Members != nil && !hasMore && !r.isPaged():
	case r.isPaged():
		whole, err = r.byPosition(ctx, first, "")
	case !hasMore && !r.wanted.mayBeCut(first.data):
		if !r.isText() { // a limit on characters would allow more bytes
			r.client.noteWhole(first.data.Size())
		}
	case style == dialect.ByOption:
		whole, err = r.byPosition(ctx, first, d.Value(dialect.PartOption))
	default:
		whole, err = r.findPaging(ctx, first, hasMore)
	}
	if err == nil && whole.Size > whole.data.Size() {
		err = CutValue.With("%s has %d of %d bytes", printable(r.wanted.key), whole.data.Size(), whole.Size)
	}
	return whole, err
}

// noteWhole keeps the size of the longest value that has come in one answer with no sign of a cut.
func (c *Client) noteWhole(size int64) {
	for longest := c.longestWhole.Load(); size > longest && !c.longestWhole.CompareAndSwap(longest, size); {
		longest = c.longestWhole.Load()
	}
}

// findPaging tries the ways of asking for more that the WSDL does not show. isSure
// is set where the server has said that there is more.
func (r *largeReader) findPaging(ctx context.Context, first part, isSure bool) (part, error) {
	d := r.dialect
	size := first.data.Size()
	if !isSure && size < r.client.longestWhole.Load() { // no limit of the server's has cut it
		return first, nil
	}
	options := []string{"offset", "position", "start"}
	if !d.IsOpen(dialect.PartOption) {
		options = []string{d.Value(dialect.PartOption)}
	}
	if !r.client.port.Operations[wsdl.GetLargeProperty].TakesOption() {
		options = nil
	}
	for _, option := range options {
		fitting, err := r.probeTwice(ctx, first.data, option)
		switch {
		case isRefusal(err), err == nil && (len(fitting) == 0 || slices.Equal(fitting, []counting{ignoresPosition})):
			continue
		case err != nil:
			return first, err
		case slices.Contains(fitting, ignoresPosition) && isSure: // the value looks the same everywhere
			return first, unsettled(dialect.LargeParts, r.key)
		case slices.Contains(fitting, ignoresPosition):
			continue
		}
		d.Observe(dialect.PartOption, option, "the server takes it for a position")
		if err := d.Replace(dialect.LargeParts, dialect.ByOption, "an answer was only a part, and an option gave another"); err != nil {
			return first, err
		}
		return r.byPosition(ctx, first, option)
	}
	switch {
	case isSure:
		return r.byRepeating(ctx, part{Large: soap.Large{More: true}})
	case d.Value(dialect.Sizes) == dialect.Ignored,
		r.key.ID == pid.AttachData && r.wanted.holder.statedSize() > 0,    // it has a guard of its own
		r.key.ID != pid.RTFCompressed && r.wanted.holder.hasAttachments(): // they explain the stated size
		return first, nil
	}
	return first, CutValue.With("%s ends after %d bytes", printable(r.wanted.key), size)
}

// byRepeating reads from a server that remembers where it was. A reading that
// was broken off has left it in mid-value, so the value is first read to its end.
func (r *largeReader) byRepeating(ctx context.Context, latest part) (_ part, err error) {
	const maxAlike = 8
	d := r.dialect
	isKnown := d.Known(dialect.LargeParts) == dialect.ByRepeat
	noWay := fmt.Errorf("%w: GetLargeProperty says that it gave only a part of %s, but the WSDL has no position, and neither an option nor "+
		"asking again gives the rest. If the server has an option for the position, name it in source.dialect.part_option", mapi.ErrDialect, printable(r.wanted.key))
	skipped := parts{}
	alike := 0
	for latest.More {
		before := headOf(latest.data, headSize)
		if latest, err = r.read(ctx, r.start()); err != nil {
			return latest, err
		}
		alike++
		if headOf(latest.data, headSize) != before {
			alike = 0
		}
		if !isKnown && alike == maxAlike {
			return latest, noWay
		}
		if err := skipped.add(latest); err != nil {
			return latest, err
		}
	}
	var all parts
	for latest.More = true; latest.More; {
		if latest, err = r.read(ctx, r.start()); err != nil {
			return latest, err
		}
		if err := all.add(latest); err != nil {
			return latest, err
		}
	}
	if !isKnown && len(all.data) < 2 {
		return latest, noWay
	}
	return all.joined(), d.Replace(dialect.LargeParts, dialect.ByRepeat, "an answer was only a part, and asking again gave the next")
}

type parts struct {
	data         []mapi.Blob
	members      []wire.Value
	size, stated int64
}

func (p *parts) add(next part) error {
	p.data = append(p.data, next.data)
	p.members = append(p.members, next.List.Members...)
	p.size += next.data.Size()
	p.stated = max(p.stated, next.Size)
	if p.size > soap.MaxLargeValue || len(p.data) > maxParts || len(p.members) > maxEntries {
		return mapi.OverLimit.With("a large value of more than 4 GiB or %d parts", maxParts)
	}
	return nil
}

func (p *parts) joined() part {
	whole := part{Large: soap.Large{HasData: true, Size: p.stated}, data: mapi.Join(p.data)}
	if p.members != nil {
		whole.List = wire.Value{Kind: wire.List, Members: p.members}
	}
	return whole
}

// byPosition asks for one part after another. A server may give less than was
// asked, so only its word or an empty part ends the value.
func (r *largeReader) byPosition(ctx context.Context, first part, option string) (part, error) {
	if first.List.Members != nil && first.data.Size() == 0 {
		if first.More {
			return first, CutValue.With("%s is a list that goes on", printable(r.wanted.key))
		}
		return first, nil
	}
	pager := &pager{largeReader: r, option: option}
	for latest, saysMore := first, false; latest.data.Size() > 0; {
		if err := pager.take(ctx, latest); errors.Is(err, errPositionIgnored) {
			return r.rereadWhole(ctx)
		} else if err != nil {
			return first, err
		}
		saysMore = saysMore || latest.More
		if latest.Last || saysMore && !latest.More {
			break
		}
		var err error
		if latest, err = r.read(ctx, pager.next()); isRefusal(err) && !saysMore {
			return pager.joined(), pager.confirmRefusal(ctx, err)
		} else if err != nil {
			return first, err
		}
	}
	if len(pager.data) == 1 && r.formSetting() != dialect.LargeText {
		return pager.joined(), nil
	}
	return pager.joined(), pager.confirmEnd(ctx, nil)
}

func (r *largeReader) rereadWhole(ctx context.Context) (part, error) {
	if err := r.dialect.Replace(dialect.LargeParts, dialect.Whole, "the server ignores the position"); err != nil {
		return part{}, err
	}
	first, err := r.read(ctx, r.start())
	if err != nil {
		return first, err
	}
	return r.whole(ctx, first)
}
