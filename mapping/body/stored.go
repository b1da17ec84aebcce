package body

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/stream"
)

const (
	// headSize is how far into HTML its own charset is looked for.
	headSize = 4096
	copySize = 32 << 10
	// decodedSize is the most that a transform.Reader gives at once.
	decodedSize = 4096
)

// storedBody has an encoding unless it is UTF-8 already.
type storedBody struct {
	mapi.Blob
	encoding encoding.Encoding
}

func storedText(item *mapi.Item, found *finding.List) stream.Content {
	if raw, ok := item.Props.Blob(pid.Body); ok {
		return decoded(item, raw, codepage.EncodingOrWestern(item.CodePage), storedBody.write, found)
	}
	text, _ := item.Props.TextBlob(pid.Body)
	return decode7Bit(item, converted(storedBody{Blob: text}.write))
}

func storedHTML(item *mapi.Item, found *finding.List) stream.Content {
	if raw, _ := item.Props.Blob(pid.HTML); raw.Size() > 0 {
		return decoded(item, raw, htmlEncoding(item, raw, found), storedBody.writeHTML, found)
	}
	text, _ := item.Props.TextBlob(pid.HTML)
	return decode7Bit(item, converted(storedBody{Blob: text}.writeHTML))
}

// keepUndecoded reports whether the HTML has to travel as it is stored.
func (b *Body) keepUndecoded(item *mapi.Item) bool {
	raw, _ := item.Props.Blob(pid.HTML)
	charset := codepage.Undecoded(int(item.Props.Int(pid.InternetCodePage)))
	if charset == "" || raw.Size() == 0 || startsWithBOM(raw) {
		return false
	}
	b.Undecoded = converted(storedBody{Blob: raw}.write)
	b.Charset = charset
	return true
}

// decoded reads stored bytes under their label, unless they are impossible there.
func decoded(item *mapi.Item, raw mapi.Blob, label encoding.Encoding, write func(storedBody, io.Writer) error, found *finding.List) stream.Content {
	in := func(charset encoding.Encoding) func(io.Writer) error {
		return func(w io.Writer) error { return write(storedBody{raw, charset}, w) }
	}
	var first output
	content := first.convert(in(label))
	if !first.doubtful || startsWithBOM(raw) {
		return content
	}
	charset, asLabelled := codepage.Choose(func() io.Reader { return raw.Open() }, label,
		ownEncoding(raw), codepage.EncodingOrWestern(item.CodePage), codepage.EncodingOrWestern(item.SiteCodePage))
	if asLabelled {
		return content
	}
	found.Add(mapi.WrongCodePage, "")
	return converted(in(charset))
}

// startsWithBOM finds the byte order mark of UTF-16, which overrules any label.
func startsWithBOM(raw mapi.Blob) bool {
	head, _ := raw.Head(2) // a failure shows when the body is read
	return string(head) == "\xFF\xFE" || string(head) == "\xFE\xFF"
}

func (s storedBody) writeHTML(w io.Writer) error {
	relabelled := &charsetWriter{w: w}
	return cmp.Or(s.write(relabelled), relabelled.Close())
}

func (s storedBody) write(w io.Writer) error {
	if s.Size() == 0 {
		return nil
	}
	var text io.Reader = s.Open()
	room := s.Size()
	if s.encoding != nil {
		room = min(room*utf8.UTFMax, decodedSize) // so that no write ends within a character
		text = transform.NewReader(text, unicode.BOMOverride(s.encoding.NewDecoder()))
	}
	_, err := io.CopyBuffer(withoutNUL{w}, text, make([]byte, min(room, copySize)))
	return err
}

// withoutNUL drops the terminators that Outlook leaves in stored text.
type withoutNUL struct{ w io.Writer }

func (n withoutNUL) Write(p []byte) (int, error) {
	text := p
	if bytes.IndexByte(p, 0) >= 0 {
		text = bytes.ReplaceAll(p, []byte{0}, nil)
	}
	_, err := n.w.Write(text)
	return len(p), err
}

// htmlEncoding trusts the item above the HTML, whose label is often left over
// from before a conversion. Outlook's "ASCII" says nothing of other bytes.
func htmlEncoding(item *mapi.Item, raw mapi.Blob, findings *finding.List) encoding.Encoding {
	stated := int(item.Props.Int(pid.InternetCodePage))
	if found, ok := codepage.Encoding(stated); ok && stated != codepage.ASCII {
		return found
	} else if !ok && stated > 0 {
		findings.Add(unknownCodePage, "code page %d", stated)
	}
	return cmp.Or(ownEncoding(raw), codepage.EncodingOrWestern(item.CodePage))
}

// ownEncoding gives the charset that HTML names, or nil.
func ownEncoding(raw mapi.Blob) encoding.Encoding {
	head, _ := raw.Head(headSize) // a failure shows when the body is read
	if match := metaCharset.FindSubmatch(head); match != nil {
		found, ok := codepage.Named(string(match[2]))
		// A label that could be read as ASCII cannot truly say UTF-16.
		if name, _ := htmlindex.Name(found); ok && !strings.HasPrefix(name, "utf-16") {
			return found
		}
	}
	return nil
}

// decode7Bit decodes a body that is still in the 7-bit encoding in which it was
// sent. Outlook keeps that label on the bodies that it has decoded, too.
func decode7Bit(item *mapi.Item, text stream.Content) stream.Content {
	codePage := int(item.Props.Int(pid.InternetCodePage))
	if text.Write == nil || !codepage.Stateful(codePage) {
		return text
	}
	var scan sevenBitScan
	if text.Write(&scan) != nil || codePage == codepage.UTF7 && scan.hasPhoneNumber {
		return text
	}
	var out output
	decoded := out.convert(func(w io.Writer) error {
		decoder := transform.NewWriter(w, codepage.EncodingOrWestern(codePage).NewDecoder())
		return cmp.Or(text.Write(decoder), decoder.Close())
	})
	// A + or a ~ may be just that. An escape is never text.
	if out.doubtful && !scan.hasEscape || decoded.Write == nil {
		return text
	}
	return decoded
}

var (
	errNot7Bit = errors.New("the text has more than 7 bits")
	// These digits are valid UTF-7, for characters that nobody would write.
	phoneNumber = regexp.MustCompile(`\+\d{3,}\b`)
)

type sevenBitScan struct{ hasEscape, hasPhoneNumber bool }

func (s *sevenBitScan) Write(text []byte) (int, error) {
	if bytes.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return 0, errNot7Bit
	}
	s.hasEscape = s.hasEscape || bytes.IndexByte(text, 0x1B) >= 0
	s.hasPhoneNumber = s.hasPhoneNumber || phoneNumber.Match(text)
	return len(text), nil
}
