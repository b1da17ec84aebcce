package wire

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/mapi/pid"
)

// addLarge adds a value that was fetched on its own, as its stored bytes.
func (b *Builder) addLarge(props mapi.Props, f field) error {
	if f.key.Type&pid.Multi != 0 {
		return b.addLargeList(props, f)
	}
	head, err := readText(*f.Large, sniffSize)
	if err != nil {
		return err
	}
	if head == "" {
		b.reportIfKnown(EmptyLargeValue, f.key.ID)
	}
	var value any = *f.Large
	switch kind := f.key.Type; {
	case kind == pid.String, kind == pid.String8, f.key.ID == pid.HTML && (f.Value.Kind == String || !f.key.Stated && widthOf(head) == wide):
		if value, err = b.largeText(f, head); err != nil {
			return err
		}
	case kind == pid.Binary, kind == pid.Object, kind == pid.Unspecified:
	default: // how a number would be stored is unknown
		b.setAside(props, f, value, UnreadableValue)
		return nil
	}
	if f.key.Type != pid.String8 || !isText(props[f.key.ID]) || props[f.key.ID] == "" {
		props[f.key.ID] = value
	}
	return nil
}

// addLargeList reads the stored bytes where their layout is known, and otherwise the list that came.
func (b *Builder) addLargeList(props mapi.Props, f field) error {
	if f.Large.Size() > mapi.MaxStructureSize {
		return mapi.TextTooLong.With("%s", f.Key)
	}
	data, err := readText(*f.Large, mapi.MaxStructureSize)
	list, ok := unpack(f.key, data)
	if !ok {
		list, ok = f.Value, f.Value.Kind == List || data == ""
		list.Kind = List
	}
	if values, fits := b.list(f.key, list); ok && fits {
		props[f.key.ID] = values
	} else {
		b.setAside(props, f, *f.Large, UnreadableValue)
	}
	return err
}

func (b *Builder) largeText(f field, head string) (any, error) {
	if mapi.IsLongText(f.key.ID, *f.Large) {
		return b.longText(f, head)
	}
	if f.Large.Size() > mapi.MaxStructureSize {
		return nil, mapi.TextTooLong.With("%s", f.Key)
	}
	data, err := readText(*f.Large, mapi.MaxStructureSize)
	if cameAsText(f, head, utf8.ValidString(data)) {
		return b.text.read(f.key, Value{Kind: String, Text: data}), err
	}
	text, doubtful := b.text.readLarge(f.key, data)
	if doubtful {
		b.reportIfKnown(MaybeUnicode, f.key.ID)
	}
	return text, err
}

// cameAsText is false for a string that has the stored bytes of UTF-16 in it.
func cameAsText(f field, head string, validUTF8 bool) bool {
	width := widthOf(head)
	return f.Value.Kind == String && (width == narrow || width == either && validUTF8)
}

func (b *Builder) longText(f field, head string) (mapi.LongText, error) {
	stored := *f.Large
	validUTF8 := stored.IsUTF8()
	codePage := b.text.StoredCodePage(f.key.ID, f.key.Type, validUTF8)
	switch isText := cameAsText(f, head, validUTF8); {
	case isText && validUTF8:
		codePage = codepage.UTF8
	case !isText && stored.Size()%2 == 0 && b.text.isUTF16(f.key, head, true, validUTF8):
		codePage = codepage.UTF16LE
	}
	return b.text.LongText(stored, codePage, validUTF8, b.Spool)
}

func readText(blob mapi.Blob, limit int) (string, error) {
	data, err := blob.Head(limit)
	if err != nil {
		return "", fmt.Errorf("reading the spool: %w", err)
	}
	return string(data), nil
}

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
