package swapsim

import (
	"bytes"
	"fmt"
	"net/http"
)

// badChunks holds an answer, and sends it in chunks whose lengths are decimal.
type badChunks struct {
	http.ResponseWriter
	status int
	body   bytes.Buffer
}

func (b *badChunks) WriteHeader(status int)         { b.status = status }
func (b *badChunks) Write(data []byte) (int, error) { return b.body.Write(data) }

func (b *badChunks) send() {
	const chunkBytes = 1000
	conn, out, err := http.NewResponseController(b.ResponseWriter).Hijack()
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	defer conn.Close()
	fmt.Fprintf(out, "HTTP/1.1 %d %s\r\nContent-Type: %s\r\nTransfer-Encoding: chunked\r\nConnection: close\r\n\r\n",
		b.status, http.StatusText(b.status), b.Header().Get("Content-Type"))
	for b.body.Len() > 0 {
		chunk := b.body.Next(chunkBytes)
		fmt.Fprintf(out, "%d\r\n%s\r\n", len(chunk), chunk)
	}
	fmt.Fprint(out, "0\r\n\r\n")
	_ = out.Flush() // the client may have given up already
}
