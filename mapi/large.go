package mapi

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/mapi/pid"
)

// longTextSize is the stored size over which a body stays out of memory.
const longTextSize = 256 << 10

// addLarge adds a value that was fetched on its own, as its stored bytes (A4).
func (b *Builder) addLarge(props Props, f field) error {
	if f.key.Type&pid.Multi != 0 {
		return b.addLargeList(props, f)
	}
	head, err := readText(*f.Large, sniffSize)
	if err != nil {
		return err
	}
	if head == "" {
		b.doubt(EmptyLargeValue, f.key.ID)
	}
	var value any = *f.Large
	switch kind := f.key.Type; {
	case kind == pid.String, kind == pid.String8, f.key.ID == pid.HTML && (f.Value.Kind == RawString || !f.key.Stated && widthOf(head) == wide):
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
func (b *Builder) addLargeList(props Props, f field) error {
	if f.Large.Size() > MaxStructureSize {
		return TextTooLong.With("%s", f.Key)
	}
	data, err := readText(*f.Large, MaxStructureSize)
	list, ok := unpack(f.key, data)
	if !ok {
		list, ok = f.Value, f.Value.Kind == RawList || data == ""
		list.Kind = RawList
	}
	if values, fits := b.list(f.key, list); ok && fits {
		props[f.key.ID] = values
	} else {
		b.setAside(props, f, *f.Large, UnreadableValue)
	}
	return err
}

func (b *Builder) largeText(f field, head string) (any, error) {
	size := f.Large.Size()
	if size > longTextSize && (f.key.ID == pid.Body || f.key.ID == pid.HTML) {
		return b.longText(f, head)
	}
	if size > MaxStructureSize {
		return nil, TextTooLong.With("%s", f.Key)
	}
	data, err := readText(*f.Large, size)
	if cameAsText(f, head, utf8.ValidString(data)) {
		return b.text.read(f.key, Raw{Kind: RawString, Text: data}), err
	}
	text, doubtful := b.text.readLarge(f.key, data)
	if doubtful {
		b.doubt(MaybeUnicode, f.key.ID)
	}
	return text, err
}

// cameAsText is false for a string that has the stored bytes of UTF-16 in it.
func cameAsText(f field, head string, validUTF8 bool) bool {
	width := widthOf(head)
	return f.Value.Kind == RawString && (width == narrow || width == either && validUTF8)
}

func (b *Builder) longText(f field, head string) (LongText, error) {
	key, stored := f.key, *f.Large
	_, invalid := io.Copy(io.Discard, transform.NewReader(stored.Open(), encoding.UTF8Validator))
	codePage, source := b.text.eightBit(key, invalid == nil), stored.Open()
	if cameAsText(f, head, invalid == nil) {
		if invalid == nil {
			codePage = codepage.UTF8
		}
	} else if stored.Size()%2 == 0 && b.text.isUTF16(key, head, true, invalid == nil) {
		codePage = codepage.UTF16LE
		if strings.HasPrefix(head, utf16Mark) {
			source = io.NewSectionReader(source, int64(len(utf16Mark)), stored.Size())
		}
	}
	charset := codepage.EncodingOrWestern(codePage)
	if invalid != nil && codePage != codepage.UTF16LE {
		charset = b.text.possible(func() io.Reader { return stored.Open() }, codePage)
	}
	var text textEnd
	converted, err := b.Spool.Keep(func(w io.Writer) error {
		text = textEnd{}
		_, err := io.Copy(io.MultiWriter(w, &text), charset.NewDecoder().Reader(source))
		return err
	})
	if err != nil {
		return LongText{}, fmt.Errorf("spooling %s: %w", key.ID, err)
	}
	return LongText{NewBlob(converted.Open(), 0, text.end)}, nil
}

// textEnd finds where the text written to it ends and only NULs follow.
type textEnd struct{ written, end int64 }

func (t *textEnd) Write(p []byte) (int, error) {
	if text := bytes.TrimRight(p, "\x00"); len(text) > 0 {
		t.end = t.written + int64(len(text))
	}
	t.written += int64(len(p))
	return len(p), nil
}

func readText(blob Blob, limit int64) (string, error) {
	data := make([]byte, min(blob.Size(), limit))
	if _, err := io.ReadFull(blob.Open(), data); err != nil {
		return "", fmt.Errorf("reading the spool: %w", err)
	}
	return string(data), nil
}
