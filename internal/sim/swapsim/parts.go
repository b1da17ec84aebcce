package swapsim

import (
	"cmp"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"
)

// part cuts out what one call gives of a large value. It is false for a position outside the value.
func (s *Server) part(call Call, whole largeValue) (part largeValue, ok bool) {
	d := &s.options.Form.Dialect
	size := int64(cmp.Or(d.PartSize, 2048))
	start, length := max(0, call.Offset-int64(d.FirstOffset)), size
	cursor := [3]string{call.Store, call.Object, call.Key}
	switch d.Parts {
	case PartsWhole:
		return whole, true
	case PartsByNumber:
		start *= size
		if call.Offset < int64(d.FirstOffset) {
			return whole, false
		}
	case PartsByRepeat:
		kept, _ := s.cursors.LoadAndDelete(cursor)
		start, _ = kept.(int64)
	case PartsByOffset:
		length = min(length, call.Length)
	}
	if d.ShortReads {
		length = min(length, size-start%size)
	}
	if d.CountRunes && whole.style == plainString && (d.Parts == PartsByOffset || d.Parts == PartsByOption) {
		text, _ := io.ReadAll(whole.content) // never fails
		start, length = runeRange(string(text), start, length)
		whole.content = strings.NewReader(string(text))
	}
	part = whole
	_, _ = io.CopyN(io.Discard, whole.content, start)
	part.size = max(0, min(length, whole.size-start))
	part.content = io.LimitReader(whole.content, part.size)
	if start+length < whole.size && d.Parts >= PartsByOption {
		part.status = "MORE"
		s.cursors.Store(cursor, start+length)
	}
	return part, start < whole.size || !d.EndFault
}

// runeRange gives in bytes a range that is counted in characters.
func runeRange(text string, start, length int64) (int64, int64) {
	skip := func(from, count int64) int64 {
		for ; count > 0 && from < int64(len(text)); count-- {
			_, width := utf8.DecodeRuneInString(text[from:])
			from += int64(width)
		}
		return from
	}
	start = skip(0, start)
	return start, skip(start, length) - start
}

func parsePosition(text string) (int64, error) {
	return strconv.ParseInt(strings.TrimSpace(text), 10, 64)
}
