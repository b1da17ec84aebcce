package zimbraclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

const restPath = "/service/home/~/"

// Part is a file of a stored contact, appointment or task.
type Part struct {
	Item      ID
	Invite    ID     // the component of a calendar item that holds it
	Number    string `xml:"part,attr"` // its place in the MIME tree, such as "1.2"
	Attr      string // the attribute of a contact that holds it
	Filename  string `xml:"filename,attr"`
	MediaType string `xml:"ct,attr"`
	Size      int64  `xml:"s,attr"`
}

// Download copies a message's stored bytes.
func (a *Account) Download(ctx context.Context, id ID, to io.Writer) error {
	return a.download(ctx, fmt.Sprintf("?id=%d", id), to)
}

// DownloadPart copies a file's bytes.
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
