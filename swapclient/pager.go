package swapclient

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient/dialect"
)

// pager works out the positions in one large value, and holds them against what the server gives.
type pager struct {
	*largeReader
	parts
	option     string
	characters int64 // in the parts so far, if the value is text
	// Each question is asked once a value, since some values cannot answer it.
	askedFirst, askedText bool
}

// comparedSize is how many bytes are enough to recognise a place in a value.
const comparedSize = 32

var errPositionIgnored = errors.New("the server ignores the position")

func (p *pager) isNumbered() bool { return p.dialect.Value(dialect.LargeParts) == dialect.ByNumber }

func (p *pager) countsCharacters() bool {
	return p.isText() && p.dialect.Value(dialect.TextPositions) == dialect.Characters
}

func (p *pager) next() position {
	at := p.start()
	at.option = p.option
	switch {
	case p.isNumbered():
		at.start += int64(len(p.data))
	case p.countsCharacters():
		at.start += p.characters
	default:
		at.start += p.size
	}
	return at
}

// take adds a part, and settles what the next position depends on.
func (p *pager) take(ctx context.Context, latest part) error {
	d := p.dialect
	firstWide := int64(-1)
	if p.isText() {
		var count int64
		count, firstWide = countCharacters(latest.data)
		if firstWide >= 0 {
			firstWide += p.size
		}
		p.characters += count
	}
	if err := p.add(latest); err != nil {
		return err
	}
	asksText := firstWide >= 0 && !p.askedText && d.IsOpen(dialect.TextPositions)
	asksFirst := !p.askedFirst && d.IsOpen(dialect.FirstPosition) && p.size > 2
	p.askedText = p.askedText || asksText
	p.askedFirst = p.askedFirst || asksFirst
	switch {
	case p.isNumbered() && asksFirst:
		return p.learnNumbers(ctx, latest.data)
	case p.isNumbered(), !asksText && !asksFirst:
		return nil
	}
	return p.learnPositions(ctx, max(0, firstWide-4))
}

// countCharacters also gives where the first one of several bytes starts, or -1.
func countCharacters(text mapi.Blob) (count, firstWide int64) {
	firstWide = -1
	for reader := bufio.NewReader(text.Open()); ; count++ {
		_, size, err := reader.ReadRune()
		if err != nil {
			return count, firstWide
		}
		if size > 1 && firstWide < 0 {
			firstWide = count
		}
	}
}

// counting is one way in which a server may take a position.
type counting struct {
	first      int
	characters bool
}

// ignoresPosition is the way of a server that always starts at the start.
var ignoresPosition = counting{first: -1}

// probe asks again for a place in the bytes that have come, and gives the countings
// that explain the answer. Before base, bytes and characters are the same.
func (r *largeReader) probe(ctx context.Context, value mapi.Blob, base int64, option string) ([]counting, error) {
	const windowSize = 1024
	window := headOf(value.From(base), windowSize)
	d := r.dialect
	candidates := []counting{ignoresPosition}
	for _, c := range []counting{{0, false}, {1, false}, {0, true}, {1, true}} {
		mayDiffer := r.isText() && utf8.RuneCountInString(window) < len(window)
		if (mayDiffer || !c.characters) && (d.IsOpen(dialect.FirstPosition) || int64(c.first) == r.client.number(dialect.FirstPosition)) {
			candidates = append(candidates, c)
		}
	}
	head := headOf(value, comparedSize)
	expected := func(c counting, at int) string {
		if c == ignoresPosition {
			return head
		}
		rest := window
		for range at - c.first {
			size := 1
			if c.characters {
				_, size = utf8.DecodeRuneInString(rest)
			}
			rest = rest[min(size, len(rest)):]
		}
		return rest[:min(len(rest), comparedSize)]
	}
	best, maxDistinct := 2, 0
	for at := 2; at < utf8.RuneCountInString(window)/2 && maxDistinct < len(candidates); at++ {
		distinct := map[string]bool{}
		for _, c := range candidates {
			distinct[expected(c, at)] = true
		}
		if len(distinct) > maxDistinct {
			best, maxDistinct = at, len(distinct)
		}
	}
	answer, err := r.read(ctx, position{start: base + int64(best), length: 2 * comparedSize, option: option})
	got := headOf(answer.data, comparedSize)
	return slices.DeleteFunc(candidates, func(c counting) bool { return !startAlike(got, expected(c, best)) }), err
}

// probeTwice is not misled by a server whose next part happens to fit.
func (r *largeReader) probeTwice(ctx context.Context, value mapi.Blob, option string) ([]counting, error) {
	fitting, err := r.probe(ctx, value, 0, option)
	if err != nil || len(fitting) == 0 || fitting[0] == ignoresPosition {
		return fitting, err
	}
	again, err := r.probe(ctx, value, 0, option)
	return slices.DeleteFunc(fitting, func(c counting) bool { return !slices.Contains(again, c) }), err
}

func startAlike(a, b string) bool {
	return a != "" && b != "" && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a))
}

func (p *pager) learnPositions(ctx context.Context, base int64) error {
	d := p.dialect
	fitting, err := p.probe(ctx, mapi.Join(p.data), base, p.option)
	if err != nil {
		return err
	}
	if len(fitting) > 0 && fitting[0] == ignoresPosition {
		if len(fitting) == 1 || p.hasFarPart(ctx) {
			return errPositionIgnored
		}
		fitting = fitting[1:]
	}
	if len(fitting) == 0 {
		return fmt.Errorf("%w: a position in %s gave neither the bytes nor the characters that stand there. "+
			"If the server counts parts, set source.dialect.large_parts to number", mapi.ErrDialect, printable(p.wanted.key))
	}
	const seen = "a second reading from the middle of a value showed it"
	one := fitting[0]
	if !slices.ContainsFunc(fitting, func(c counting) bool { return c.first != one.first }) {
		d.Observe(dialect.FirstPosition, strconv.Itoa(one.first), seen)
	}
	if p.askedText && !slices.ContainsFunc(fitting, func(c counting) bool { return c.characters != one.characters }) {
		d.Observe(dialect.TextPositions, map[bool]string{false: dialect.Bytes, true: dialect.Characters}[one.characters], seen)
	}
	return nil
}

func (p *pager) hasFarPart(ctx context.Context) bool {
	far, err := p.read(ctx, position{start: farPosition, length: comparedSize, option: p.option})
	return err == nil && far.data.Size() > 0
}

// learnNumbers holds part 1 against part 0.
func (p *pager) learnNumbers(ctx context.Context, first mapi.Blob) error {
	d := p.dialect
	at := p.start()
	at.start = 1
	second, err := p.read(ctx, at)
	switch head := headOf(second.data, headSize); {
	case isRefusal(err):
	case err != nil:
		return err
	case head == headOf(first, headSize):
		if p.hasFarPart(ctx) {
			return errPositionIgnored
		}
		return unsettled(dialect.FirstPosition, p.key)
	case len(head) > comparedSize && startAlike(head, headOf(first.From(1), headSize)) && p.takesAsOffset(ctx, first):
		return errors.Join(d.Replace(dialect.LargeParts, dialect.ByOffset, "part 1 began with the second byte"),
			d.Prove(dialect.FirstPosition, "0", "position 1 gave the second byte"))
	default:
		d.Observe(dialect.FirstPosition, "0", "parts 0 and 1 differ")
	}
	return nil
}

// takesAsOffset reports whether the number of a part's last bytes gives them.
func (p *pager) takesAsOffset(ctx context.Context, first mapi.Blob) bool {
	at := position{start: first.Size() - comparedSize, length: comparedSize}
	end, err := p.read(ctx, at)
	return err == nil && headOf(end.data, comparedSize) == headOf(first.From(at.start), comparedSize)
}

// confirmRefusal accepts a failure as the value's end only if the server fails
// alike far past any end, and has no more to give from just before this one.
func (p *pager) confirmRefusal(ctx context.Context, refused error) error {
	call := p.largeCall(p.wanted)
	shape := shapeOf(refused.Error(), call)
	if _, isKnown := p.client.pastTheEnd.Load(shape); !isKnown {
		_, far := p.read(ctx, position{start: farPosition, length: comparedSize, option: p.option})
		if !isRefusal(far) {
			return cmp.Or(far, refused)
		}
		if shapeOf(far.Error(), call) != shape {
			return refused
		}
	}
	if err := p.confirmEnd(ctx, refused); err != nil {
		return err
	}
	p.client.pastTheEnd.Store(shape, true)
	return nil
}

// confirmEnd reads the value's last bytes again, which shows any position that was miscounted.
func (p *pager) confirmEnd(ctx context.Context, refused error) error {
	if p.isNumbered() {
		return p.confirmLastNumber(ctx, refused)
	}
	tail := headOf(mapi.Join(p.data).From(p.size-comparedSize), comparedSize)
	at := p.next()
	back := len(tail)
	if p.countsCharacters() {
		for len(tail) > 1 && !utf8.RuneStart(tail[0]) {
			tail = tail[1:]
		}
		back = utf8.RuneCountInString(tail)
	}
	at.start, at.length = at.start-int64(back), 2*comparedSize
	again, err := p.read(ctx, at)
	if got := headOf(again.data, 2*comparedSize); err != nil || got != "" && strings.HasPrefix(tail, got) {
		return err
	}
	return cmp.Or(refused, error(DialectMisfit.With("the end of %s differs when it is read again, so source.dialect.first_position or text_positions is wrong",
		printable(p.wanted.key))))
}

// confirmLastNumber needs a refusal to come again.
func (p *pager) confirmLastNumber(ctx context.Context, refused error) error {
	if refused == nil {
		return nil
	}
	if _, again := p.read(ctx, p.next()); !isRefusal(again) {
		return cmp.Or(again, refused)
	}
	return nil
}
