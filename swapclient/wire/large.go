package wire

import (
	"fmt"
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
