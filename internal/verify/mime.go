package verify

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"net/textproto"
	"strings"

	"e4l2zimbra/internal/triage"
	"e4l2zimbra/zimbraclient"
)

// fact is one thing that both sides must agree on. Only its name is ever shown.
type fact struct{ name, value string }

// firstDifference names the first fact that differs, or gives "".
func firstDifference(want, got []fact) string {
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			return want[i].name
		}
	}
	switch {
	case len(want) > len(got):
		return want[len(got)].name + " is missing"
	case len(got) > len(want):
		return got[len(want)].name + " is only in Zimbra"
	}
	return ""
}

// words leaves out of a text how it is folded, and how its lines end.
func words(text string) string { return strings.Join(strings.Fields(text), " ") }

// messageDifference compares bytes, which is quick, and else what they decode to,
// since Zimbra writes each message out anew. Once that has changed a message's
// bytes, decoding comes first, which spares the second download.
func (m *mailbox) messageDifference(ctx context.Context, content zimbraclient.Content, one *held) (string, error) {
	bundled, err := one.bundle.digest(ctx, m.zimbra, one.id)
	if err != nil {
		return "", err
	}
	if bundled != "" || !m.rewritten.Load() {
		if same, err := m.hasSameBytes(ctx, content, one.id, bundled); same || err != nil {
			return "", err
		}
	}
	var want, got []fact
	var unparsed, garbled error
	if err := stream(content.Write, func(r *bufio.Reader) { want, unparsed = messageFacts(r) }); err != nil {
		return "", err
	}
	_, err = triage.Persist(ctx, m.zimbra.Patience, func() (any, error) {
		return nil, stream(func(w io.Writer) error { return m.zimbra.Download(ctx, one.id, w) },
			func(r *bufio.Reader) { got, garbled = messageFacts(r) })
	})
	if err != nil {
		return "", err
	}
	if parsed := unparsed == nil && garbled == nil; parsed {
		difference := firstDifference(want, got)
		m.rewritten.CompareAndSwap(false, difference == "")
		return difference, nil
	}
	if same, err := m.hasSameBytes(ctx, content, one.id, bundled); same || err != nil {
		return "", err
	}
	return "the bytes differ, and cannot be read as MIME", nil
}

// hasSameBytes leaves out the stamp, which is the first line of a stored message.
// It downloads the message unless a bundle has given its digest.
func (m *mailbox) hasSameBytes(ctx context.Context, content zimbraclient.Content, id zimbraclient.ID, bundled string) (bool, error) {
	want, err := digestOf(content.Write)
	if err != nil || bundled != "" {
		return err == nil && bundled == want, err
	}
	got, err := triage.Persist(ctx, m.zimbra.Patience, func() (string, error) {
		return digestOf(func(w io.Writer) error { return m.zimbra.Download(ctx, id, &afterFirstLine{Writer: w}) })
	})
	return got == want, err
}

type afterFirstLine struct {
	io.Writer
	begun bool
}

func (w *afterFirstLine) Write(data []byte) (int, error) {
	rest := data
	if !w.begun {
		_, rest, w.begun = bytes.Cut(data, []byte{'\n'})
	}
	_, err := w.Writer.Write(rest)
	return len(data), err
}

var errEnough = errors.New("the reader has had enough")

// stream lets read take what write gives, as far as it likes.
func stream(write func(io.Writer) error, read func(*bufio.Reader)) (err error) {
	from, to := io.Pipe()
	written := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			to.CloseWithError(err)
			written <- err
		}()
		defer triage.Contain(&err)
		err = write(to)
	}()
	defer func() {
		from.CloseWithError(errEnough)
		if err = <-written; errors.Is(err, errEnough) {
			err = nil
		}
	}()
	read(bufio.NewReaderSize(from, 16<<10))
	return nil
}

func digestOf(write func(io.Writer) error) (string, error) {
	sum := sha256.New()
	err := write(sum)
	return string(sum.Sum(nil)), err
}

var mainHeaders = []string{"From", "Sender", "Reply-To", "To", "Cc", "Bcc", "Subject", "Date", "Message-ID"}

func messageFacts(r *bufio.Reader) (facts []fact, _ error) {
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
		facts = append(facts, fact{"header " + name, words(value)})
	}
	err = eachLeaf(header, r, 0, func(part leaf) error {
		sum, err := digestOf(part.writeTo)
		role := "body"
		if part.isFile {
			role = "attachment"
		}
		name := fmt.Sprintf("part %d (%s, %s)", len(facts)-len(mainHeaders)+1, role, part.mediaType)
		facts = append(facts, fact{name, part.filename + "\x00" + part.charset + "\x00" + sum})
		return err
	})
	return facts, err
}

// leaf is a part that holds no others. An attached message counts as one.
type leaf struct {
	mediaType, charset, filename string
	isFile                       bool
	// exact is unset where the encoding lets a server change how lines end.
	exact bool
	body  io.Reader
}

// maxDepth is far beyond any real message's nesting. Deeper parts are compared as bytes.
const maxDepth = 50

func eachLeaf(header textproto.MIMEHeader, body io.Reader, depth int, visit func(leaf) error) error {
	// A field that cannot be parsed gives the defaults, and does so on both sides.
	mediaType, params, _ := mime.ParseMediaType(header.Get("Content-Type"))
	if strings.HasPrefix(mediaType, "multipart/") && depth < maxDepth {
		for parts := multipart.NewReader(body, params["boundary"]); ; {
			part, err := parts.NextRawPart()
			if err == io.EOF { //nolint:errorlint // a wrapped EOF is a message that was cut short
				return nil
			}
			if err == nil {
				err = eachLeaf(part.Header, part, depth+1, visit)
			}
			if err != nil {
				return err
			}
		}
	}
	disposition, placing, _ := mime.ParseMediaType(header.Get("Content-Disposition"))
	part := leaf{
		mediaType: cmp.Or(mediaType, "text/plain"), charset: strings.ToLower(params["charset"]),
		filename: cmp.Or(placing["filename"], params["name"]), body: body,
	}
	part.isFile = part.filename != "" || disposition == "attachment"
	switch strings.ToLower(header.Get("Content-Transfer-Encoding")) {
	case "base64":
		part.body, part.exact = base64.NewDecoder(base64.StdEncoding, body), true
	case "quoted-printable":
		part.body = quotedprintable.NewReader(body)
	case "binary":
		part.exact = true
	}
	return visit(part)
}

func (l leaf) writeTo(w io.Writer) error {
	if !l.exact {
		w = withoutReturns{w}
	}
	_, err := io.CopyBuffer(w, l.body, make([]byte, 4<<10))
	return err
}

// withoutReturns drops carriage returns.
type withoutReturns struct{ io.Writer }

func (w withoutReturns) Write(data []byte) (int, error) {
	for piece := range bytes.SplitSeq(data, []byte{'\r'}) {
		if _, err := w.Writer.Write(piece); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}
