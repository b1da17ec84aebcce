package mapi

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/mapi/pid"
)

// UTF16Mark is the byte order mark with which stored UTF-16 may begin.
const UTF16Mark = "\xFF\xFE"

// TextDecoder turns the stored strings of one item, with its recipients and
// attachments, into UTF-8. A source needs Value, and then Finish. The other
// methods are Value's steps, for a source that has to find out how text is stored.
type TextDecoder struct {
	item, body, site int  // code pages
	internet         int  // the code page of the HTML, or 0
	isNamed          bool // the item names its code page
	isMislabelled    bool // a text has had bytes that its code page lacks
}

// NewTextDecoder takes what an item says of its code page, and whether it has HTML or RTF.
// An embedded item has the outer one's CodePage as labels.Site.
func NewTextDecoder(labels codepage.Labels, hasRichBody bool) TextDecoder {
	d := TextDecoder{internet: codepage.EightBit(labels.Internet), site: labels.Site}
	d.item, d.isNamed = labels.Text()
	d.isNamed = d.isNamed && (codepage.EightBit(labels.Message) != 0 || d.internet != codepage.UTF8)
	d.body = d.item
	if !hasRichBody {
		d.body = labels.OnlyBody()
	}
	if codepage.Stateful(d.internet) {
		d.internet = 0 // 7-bit text stays as it is, and the mapping undoes its shifts
	}
	return d
}

// Value gives a pid.String, which is stored as UTF-16, or a pid.String8 as
// Props holds it: as a string, or for a long body as LongText in the spool.
func (d *TextDecoder) Value(id pid.ID, dataType pid.Type, stored Blob, spool Spool) (any, error) {
	switch {
	case IsLongText(id, stored) && dataType == pid.String:
		return d.LongText(stored, codepage.UTF16LE, false, spool)
	case IsLongText(id, stored):
		validUTF8 := stored.IsUTF8()
		return d.LongText(stored, d.StoredCodePage(id, dataType, validUTF8), validUTF8, spool)
	case stored.Size() > MaxStructureSize:
		return nil, TextTooLong.With("%s", id)
	}
	data, err := stored.Head(MaxStructureSize)
	if dataType == pid.String {
		return DecodeUTF16(string(data)), err
	}
	return d.Decode(string(data), d.StoredCodePage(id, dataType, utf8.Valid(data))), err
}

// Finish gives the item its code pages, and a finding if a text did not fit its own.
func (d *TextDecoder) Finish(item *Item) {
	item.CodePage, item.SiteCodePage = d.item, d.site
	if d.isMislabelled {
		item.Findings.Add(WrongCodePage, "")
	}
}

// CodePage gives the one that the item's labels name for a property.
func (d *TextDecoder) CodePage(id pid.ID) int {
	if id == pid.Body {
		return d.body
	}
	return d.item
}

// StoredCodePage gives the code page of stored bytes that are not UTF-16.
func (d *TextDecoder) StoredCodePage(id pid.ID, dataType pid.Type, validUTF8 bool) int {
	switch {
	case id == pid.HTML && dataType == pid.String8 && d.internet != 0 && (validUTF8 || codepage.ANSI(d.internet) == d.internet):
		return d.internet
	case validUTF8 && (dataType != pid.String8 || !d.isNamed):
		return codepage.UTF8
	}
	return d.CodePage(id)
}

// Decode reads 8-bit text, in another code page if its bytes are impossible in this one.
func (d *TextDecoder) Decode(data string, codePage int) string {
	text := Decode(data, codePage)
	if strings.Contains(text, string(utf8.RuneError)) {
		text, _ = d.possibleEncoding(BlobOfString(data), codePage).NewDecoder().String(data)
	}
	return strings.TrimRight(text, "\x00")
}

func (d *TextDecoder) possibleEncoding(stored Blob, codePage int) encoding.Encoding {
	sibling := cmp.Or(codepage.ANSI(codePage), codePage)
	if codepage.ANSI(d.internet) == codePage {
		sibling = d.internet
	}
	of := codepage.EncodingOrWestern
	chosen, asLabelled := codepage.Choose(func() io.Reader { return stored.Open() }, of(codePage), of(sibling), of(d.site))
	d.isMislabelled = d.isMislabelled || !asLabelled
	return chosen
}

// IsLongText reports whether a stored string is a body that stays out of memory.
func IsLongText(id pid.ID, stored Blob) bool {
	return stored.Size() > 256<<10 && (id == pid.Body || id == pid.HTML)
}

// LongText converts a body into the spool.
func (d *TextDecoder) LongText(stored Blob, codePage int, validUTF8 bool, spool Spool) (LongText, error) {
	charset := codepage.EncodingOrWestern(codePage)
	if codePage == codepage.UTF16LE {
		if head, _ := stored.Head(len(UTF16Mark)); string(head) == UTF16Mark { // a failure shows below
			stored = stored.From(int64(len(head)))
		}
	} else if !validUTF8 {
		charset = d.possibleEncoding(stored, codePage)
	}
	var text textEnd
	converted, err := spool.Keep(func(w io.Writer) error {
		_, err := io.Copy(io.MultiWriter(w, &text), charset.NewDecoder().Reader(stored.Open()))
		return err
	})
	if err != nil {
		return LongText{}, fmt.Errorf("spooling a body: %w", err)
	}
	return LongText{converted.To(text.end)}, nil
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

// Decode reads text in one code page, and drops the NULs that end it.
func Decode(data string, codePage int) string {
	if codePage != codepage.UTF8 || !utf8.ValidString(data) {
		// Decoders replace what they cannot read.
		decoded, _, _ := transform.Append(codepage.EncodingOrWestern(codePage).NewDecoder(), make([]byte, 0, len(data)+len(data)/8), []byte(data))
		data = string(decoded)
	}
	return strings.TrimRight(data, "\x00")
}

// DecodeUTF16 reads a stored pid.String.
func DecodeUTF16(data string) string {
	return Decode(strings.TrimPrefix(data, UTF16Mark), codepage.UTF16LE)
}
