package zimbraclient

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"e4l2zimbra/stream"
)

const (
	uploadPath = "/service/upload"
	// With lbfums the limit is uploadSetting, and not the one that SMTP shares.
	uploadQuery   = "?fmt=raw,extended&lbfums"
	uploadSetting = "zimbraFileUploadMaxSize"
)

func contentError(err error) error { return fmt.Errorf("writing the content: %w", err) }

// upload streams content to the server, where it lasts for 15 minutes.
func (a *Account) upload(ctx context.Context, content stream.Content, filename, mediaType string) (id string, err error) {
	limit := a.opened.UploadLimit
	// The size is an estimate, so near the limit the server decides.
	if limit >= 0 && content.Size > limit+limit/2 {
		return "", &TooLargeError{content.Size, uploadSetting}
	}
	var source *uploadBody
	var stored storedUpload
	x := &exchange{path: uploadPath, query: uploadQuery, length: -1, header: uploadHeader(filename, mediaType), read: stored.read}
	x.body = func() io.Reader {
		source = &uploadBody{Reader: stream.Pipe(buffered(content.Write))}
		return source
	}
	err = a.session.do(ctx, func(token *authToken) error {
		x.useToken(token)
		return asUnreachable(a.client.exchange(ctx, x))
	})
	if source == nil {
		return "", err
	}
	writeErr := source.Close()
	size := source.size
	// A proxy's early 413 can get lost when it then resets the connection.
	cutForSize := errors.Is(err, ErrUnreachable) && limit >= 0 && size > limit && ctx.Err() == nil
	switch {
	case writeErr != nil:
		return "", contentError(writeErr)
	case errors.Is(err, errUploadTooLarge), cutForSize, err == nil && stored.Size == 0 && size > 0:
		return "", &TooLargeError{max(size, content.Size), uploadSetting}
	case err != nil:
		return "", err
	case stored.Size != size || !source.complete:
		return "", unreachable(fmt.Errorf("an upload of %d bytes was stored as %d", size, stored.Size))
	}
	return stored.ID, nil
}

func uploadHeader(filename, mediaType string) http.Header {
	// The servlet would take a multipart type for a form with several files.
	mediaType, _, err := mime.ParseMediaType(mediaType)
	if err != nil || !strings.Contains(mediaType, "/") || strings.HasPrefix(mediaType, "multipart/") {
		mediaType = "application/octet-stream"
	}
	filename = cmp.Or(strings.TrimSpace(filename), "file")
	return http.Header{
		"Content-Type":        {mediaType},
		"Content-Disposition": {mime.FormatMediaType("attachment", map[string]string{"filename": filename})},
	}
}

type storedUpload struct {
	ID   string `json:"aid"`
	Size int64  `json:"s"`
}

var errUploadTooLarge = errors.New("the upload is too large")

// read takes apart the line 200,'null',[{...}], which begins with the real status.
func (u *storedUpload) read(response *http.Response) error {
	status, rest := response.StatusCode, ""
	if status == http.StatusOK {
		line, err := io.ReadAll(io.LimitReader(response.Body, 1<<20))
		if err != nil {
			return unreachable(err)
		}
		var first string
		first, rest, _ = strings.Cut(string(line), ",")
		status, err = strconv.Atoi(strings.TrimSpace(first))
		if err != nil {
			return unreachable(errors.New("the answer to an upload is not Zimbra's"))
		}
	}
	switch status {
	case http.StatusOK:
		var uploads []storedUpload
		_, list, _ := strings.Cut(rest, ",")
		if json.Unmarshal([]byte(list), &uploads) != nil || len(uploads) != 1 || uploads[0].ID == "" {
			return unreachable(errors.New("the answer to an upload holds no id"))
		}
		*u = uploads[0]
		return nil
	case http.StatusUnauthorized:
		return &Fault{Code: CodeAuthRequired, Reason: "the token was not accepted for an upload"}
	case http.StatusRequestEntityTooLarge:
		return errUploadTooLarge
	case http.StatusForbidden:
		if response.StatusCode == http.StatusOK {
			return &Fault{Code: CodeBlockedFileType, Reason: "uploads of this type of file are blocked"}
		}
	}
	return unreachable(&StatusError{status, uploadPath})
}

// uploadBody counts what a request takes of the content.
type uploadBody struct {
	*stream.Reader
	size     int64
	complete bool
}

func (b *uploadBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	b.size += int64(n)
	b.complete = errors.Is(err, io.EOF)
	return n, err
}

var uploadBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 128<<10) }}

// buffered joins small writes, each of which would be an HTTP chunk.
func buffered(write func(io.Writer) error) func(io.Writer) error {
	return func(to io.Writer) error {
		buffer := uploadBuffers.Get().(*bufio.Writer)
		defer uploadBuffers.Put(buffer)
		buffer.Reset(to)
		if err := write(buffer); err != nil {
			return err
		}
		return buffer.Flush()
	}
}

const restPath = "/service/home/~/"

// Part is a file of a stored contact, appointment or task.
type Part struct {
	Item     ID
	Invite   ID     // the component of a calendar item that holds it
	Number   string `xml:"part,attr"` // its place in the MIME tree, such as "1.2"
	Attr     string // the attribute of a contact that holds it
	Filename string `xml:"filename,attr"`
}

// Download copies a message's stored bytes.
func (a *Account) Download(ctx context.Context, id ID, to io.Writer) error {
	return a.download(ctx, fmt.Sprintf("?id=%d", id), to)
}

func (a *Account) DownloadPart(ctx context.Context, part Part, to io.Writer) error {
	query := fmt.Sprintf("?id=%d", part.Item)
	if part.Invite != 0 {
		query += fmt.Sprintf("-%d", part.Invite)
	}
	// Shown inline, HTML would be sanitised.
	return a.download(ctx, query+"&part="+url.QueryEscape(part.Number)+"&disp=a", to)
}

func (a *Account) download(ctx context.Context, query string, to io.Writer) error {
	read := func(response *http.Response) error {
		switch response.StatusCode {
		case http.StatusOK:
			_, err := io.Copy(to, downloadReader{response.Body})
			return err
		case http.StatusUnauthorized:
			return &Fault{Code: CodeAuthRequired, Reason: "the token was not accepted for a download"}
		case http.StatusNotFound:
			return &Fault{Code: CodeNoSuchItem, Reason: "no such item or part"}
		}
		return unreachable(&StatusError{response.StatusCode, restPath})
	}
	return a.session.do(ctx, func(token *authToken) error {
		x := &exchange{path: restPath, query: query, header: http.Header{}, read: read}
		x.useToken(token)
		return a.client.exchange(ctx, x)
	})
}

// downloadReader tells the network's errors from those of the caller's writer.
type downloadReader struct{ io.Reader }

func (r downloadReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = unreachable(err)
	}
	return n, err
}
