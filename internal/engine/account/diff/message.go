package diff

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/mail"
	"net/textproto"
	"strings"
)

// ErrNotMIME says that only their bytes can tell two messages apart.
var ErrNotMIME = errors.New("a message cannot be read as MIME")

// Messages names the first difference in what two messages decode to, or gives "".
func Messages(want, got func(io.Writer) error) (string, error) {
	var facts [2][]Fact
	for i, write := range []func(io.Writer) error{want, got} {
		var parseErr error
		err := Stream(write, func(r *bufio.Reader) { facts[i], parseErr = messageFacts(r) })
		if err != nil {
			return "", err
		}
		if parseErr != nil {
			return "", ErrNotMIME
		}
	}
	return First(facts[0], facts[1]), nil
}

var mainHeaders = []string{"From", "Sender", "Reply-To", "To", "Cc", "Bcc", "Subject", "Date", "Message-ID"}

func messageFacts(r *bufio.Reader) (facts []Fact, _ error) {
	header, err := textproto.NewReader(r).ReadMIMEHeader()
	if err != nil {
		return nil, err
	}
	for _, name := range mainHeaders {
		value := strings.Join(header.Values(name), ", ")
		if decoded, err := new(mime.WordDecoder).DecodeHeader(value); err == nil {
			value = decoded
		}
		// The zone in which the date is written changes nothing that a client shows.
		if date, err := mail.ParseDate(value); name == "Date" && err == nil {
			value = date.UTC().String()
		}
		facts = append(facts, Fact{"header " + name, Words(value)})
	}
	err = EachLeaf(header, r, func(part Leaf) error {
		sum, err := Digest(part.Write)
		role := "body"
		if part.IsFile {
			role = "attachment"
		}
		name := fmt.Sprintf("part %d (%s, %s)", len(facts)-len(mainHeaders)+1, role, part.MediaType)
		facts = append(facts, Fact{name, strings.Join([]string{part.filename, part.charset, part.contentID, part.location, sum}, "\x00")})
		return err
	})
	return facts, err
}
