package zimbraclient

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"e4l2zimbra/stream"
)

const testUploadLimit = 32 << 20

func soapBody(body string) string {
	return `<soap:Envelope xmlns:soap="http://www.w3.org/2003/05/soap-envelope"><soap:Header><context><change token="9"/></context></soap:Header>` +
		`<soap:Body>` + body + `</soap:Body></soap:Envelope>`
}

func batchBody(members string) string {
	return soapBody(`<BatchResponse xmlns="urn:zimbra">` + members + `</BatchResponse>`)
}

func faultElement(requestID int, code string) string {
	return fmt.Sprintf(`<soap:Fault requestId="%d"><soap:Detail><Error><Code>%s</Code></Error></soap:Detail></soap:Fault>`, requestID, code)
}

func addedElement(requestID int) string {
	return fmt.Sprintf(`<AddMsgResponse requestId="%d"><m id="%d"/></AddMsgResponse>`, requestID, 300+requestID)
}

func respond(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// fake is an account that is logged in to a server of one handler.
type fake struct {
	*Account
	server           *httptest.Server
	requests, logins atomic.Int32
}

func newFake(t testing.TB, handlers ...http.HandlerFunc) *fake {
	t.Helper()
	f := &fake{}
	f.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(f.requests.Add(1)), len(handlers))-1](w, r)
	}))
	t.Cleanup(f.server.Close)
	client, err := New(Options{URL: f.server.URL, HTTP: f.server.Client()})
	if err != nil {
		t.Fatal(err)
	}
	f.Account = &Account{client: client, opened: Info{UploadLimit: testUploadLimit}}
	f.session = client.newSession(func(context.Context) (*authToken, error) {
		return &authToken{value: fmt.Sprint("token", f.logins.Add(1)), renewAt: time.Now().Add(time.Hour)}, nil
	})
	return f
}

func text(s string) stream.Content {
	return stream.Content{Size: int64(len(s)), Write: func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}}
}

// filler is content of base64 lines that claims a size of its own.
func filler(size, claimed int64) stream.Content {
	block := []byte(strings.Repeat(strings.Repeat("QUJD", 19)+"\r\n", 200))
	return stream.Content{Size: claimed, Write: func(w io.Writer) error {
		for left := size; left > 0; left -= int64(len(block)) {
			if _, err := w.Write(block[:min(left, int64(len(block)))]); err != nil {
				return err
			}
		}
		return nil
	}}
}

func mail(content stream.Content) AddMessage { return AddMessage{InboxFolder, Message{MIME: content}} }

var smallMail = mail(text("Subject: a\r\n\r\nb\r\n"))

func send(t testing.TB, batch *Batch, requests ...Request) (Answer, error) {
	t.Helper()
	for _, request := range requests {
		if err := batch.Add(t.Context(), request); err != nil {
			t.Fatal(err)
		}
	}
	return batch.Send(t.Context())
}

func acceptUpload(w http.ResponseWriter, r *http.Request) {
	size, _ := io.Copy(io.Discard, r.Body)
	fmt.Fprintf(w, `200,'null',[{"aid":"server:1","s":%d}]`+"\n", size)
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
