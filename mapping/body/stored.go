package body

import (
	"bytes"
	"cmp"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/zimbraclient"
)

const (
	asciiCodePage = 20127
	// headSize is how far into HTML its own charset is looked for.
	headSize = 4096
	copySize = 32 << 10
)

// source is a stored body, with its encoding unless it is UTF-8 already.
type source struct {
	mapi.Blob
	encoding encoding.Encoding
}

func sourceOf(item *mapi.Item, id pid.ID, encodingOf func(mapi.Blob) encoding.Encoding) source {
	if raw, ok := item.Props.Blob(id); ok {
		return source{raw, encodingOf(raw)}
	}
	text, _ := item.Props.TextBlob(id)
	return source{Blob: text}
}

func storedText(item *mapi.Item) zimbraclient.Content {
	return converted(sourceOf(item, pid.Body, func(mapi.Blob) encoding.Encoding { return itemEncoding(item) }).write)
}

func storedHTML(item *mapi.Item, found *finding.List) zimbraclient.Content {
	html := sourceOf(item, pid.HTML, func(raw mapi.Blob) encoding.Encoding { return htmlEncoding(item, raw, found) })
	return converted(func(w io.Writer) error {
		relabelled := &charsetWriter{w: w}
		return cmp.Or(html.write(relabelled), relabelled.Close())
	})
}

func (s source) write(w io.Writer) error {
	if s.Size() == 0 {
		return nil
	}
	var text io.Reader = s.Open()
	if s.encoding != nil {
		text = transform.NewReader(text, unicode.BOMOverride(s.encoding.NewDecoder()))
	}
	_, err := io.CopyBuffer(withoutNUL{w}, text, make([]byte, min(s.Size(), copySize)))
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
	if found, ok := codepage.Encoding(stated); ok && stated != asciiCodePage {
		return found
	} else if !ok && stated > 0 && raw.Size() > 0 {
		findings.Add(unknownCodePage, "code page %d", stated)
	}
	head := make([]byte, min(raw.Size(), headSize))
	n, _ := raw.Open().ReadAt(head, 0) // a failure shows when the body is read
	if match := metaCharset.FindSubmatch(head[:n]); match != nil {
		label := string(bytes.ToLower(match[2]))
		// A label that could be read as ASCII cannot truly say UTF-16.
		if found, err := htmlindex.Get(label); err == nil && !isUTF16(found) && found != encoding.Replacement {
			return found
		}
	}
	return itemEncoding(item)
}

func isUTF16(e encoding.Encoding) bool {
	name, _ := htmlindex.Name(e)
	return name == "utf-16le" || name == "utf-16be"
}

func itemEncoding(item *mapi.Item) encoding.Encoding {
	found, ok := codepage.Encoding(item.CodePage)
	if !ok {
		found, _ = codepage.Encoding(codepage.Western)
	}
	return found
}
