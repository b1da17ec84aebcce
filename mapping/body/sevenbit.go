package body

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/transform"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/stream"
)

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
		if err := text.Write(decoder); err != nil {
			return err
		}
		return decoder.Close()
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
