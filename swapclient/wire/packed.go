package wire

import (
	"strings"
	"unicode/utf8"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
)

// unpack cuts the stored bytes of a multi-valued property into its values. It
// knows only layouts that prove themselves: those of [MS-OXCDATA] 2.11.1, which
// begin with a count, and strings that NULs keep apart.
func unpack(key Key, data string) (Value, bool) {
	list := Value{Kind: List}
	key.Type &^= pid.Multi
	switch key.Type {
	case pid.String, pid.String8:
		list.Members = unpackStrings(key, data)
	case pid.Binary:
		for _, widths := range [][2]int{{4, 4}, {4, 2}, {2, 2}} {
			list.Members = unpackCounted(data, widths[0], widths[1])
			if list.Members != nil {
				break
			}
		}
	}
	return list, list.Members != nil
}

// unpackCounted gives nil unless the count and the lengths use up the data exactly.
func unpackCounted(data string, countWidth, lengthWidth int) (values []Value) {
	count, data := cutNumber(data, countWidth)
	for ; count > 0; count-- {
		var length int64
		length, data = cutNumber(data, lengthWidth)
		if length < 0 || length > int64(len(data)) {
			return nil
		}
		values = append(values, Value{Kind: Binary, Text: data[:length]})
		data = data[length:]
	}
	if data != "" {
		return nil
	}
	return values
}

// cutNumber gives -1 where the data is too short.
func cutNumber(data string, width int) (int64, string) {
	if len(data) < width {
		return -1, data
	}
	number, _ := littleEndian(data[:width])
	return number, data[width:]
}

func unpackStrings(key Key, data string) []Value {
	if count, counted := cutNumber(data, 4); count > 0 {
		if values := splitAtNULs(key, counted); int64(len(values)) == count {
			return values
		}
	}
	return splitAtNULs(key, data)
}

// splitAtNULs gives nil for text that has no NUL, or that has bytes of some other layout.
func splitAtNULs(key Key, data string) (values []Value) {
	kind, ended := Binary, strings.HasSuffix(data, "\x00")
	if key.Type == pid.String && isWideList(data) {
		kind, ended, data = String, strings.HasSuffix(data, "\x00\x00"), mapi.DecodeUTF16(data)
	}
	if !ended && !strings.Contains(data, "\x00") || strings.ContainsFunc(data, isForeign) {
		return nil
	}
	for value := range strings.SplitSeq(strings.TrimRight(data, "\x00"), "\x00") {
		values = append(values, Value{Kind: kind, Text: value})
	}
	return values
}

// isForeign reports whether a character shows that lengths or marks stand between the strings.
func isForeign(r rune) bool { return 0 < r && r < ' ' }

// isWideList tells UTF-16 from UTF-8, whose NULs would pass for high bytes.
func isWideList(data string) bool {
	const pickle = "\x80\x02"
	if len(data)%2 != 0 || strings.HasPrefix(data, pickle) || widthOf(data) == narrow {
		return false
	}
	text := strings.TrimRight(data, "\x00")
	return !utf8.ValidString(text) || strings.ContainsFunc(text, isForeign) || strings.Contains(text, "\x00\x00") ||
		strings.Count(text, "\x00") >= len(text)/2
}
