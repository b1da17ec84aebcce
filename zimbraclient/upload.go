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
func (a *Account) upload(ctx context.Context, content stream.Content, filename, mediaType string) (id string, size int64, err error) {
	limit := a.opened.UploadLimit
	// The size is an estimate, so near the limit the server decides.
	if limit >= 0 && content.Size > limit+limit/2 {
		return "", 0, &TooLargeError{content.Size, uploadSetting}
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
		return "", 0, err
	}
	writeErr := source.Close()
	size = source.size
	// A proxy's early 413 can get lost when it then resets the connection.
	cutForSize := errors.Is(err, ErrUnreachable) && limit >= 0 && size > limit && ctx.Err() == nil
	switch {
	case writeErr != nil:
		return "", 0, contentError(writeErr)
	case errors.Is(err, errUploadTooLarge), cutForSize, err == nil && stored.Size == 0 && size > 0:
		return "", 0, &TooLargeError{max(size, content.Size), uploadSetting}
	case err != nil:
		return "", 0, err
	case stored.Size != size || !source.complete:
		return "", 0, unreachable(fmt.Errorf("an upload of %d bytes was stored as %d", size, stored.Size))
	}
	return stored.ID, size, nil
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
