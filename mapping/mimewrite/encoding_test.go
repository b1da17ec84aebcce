package mimewrite

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"e4l2zimbra/stream"
)

func TestBase64EqualsTheStandardLibrarysInAnyPieces(t *testing.T) {
	source := rand.NewChaCha8([32]byte{1})
	random := rand.New(source)
	for range 500 {
		data := make([]byte, random.IntN(1<<random.IntN(17)))
		_, _ = source.Read(data)
		var want, got bytes.Buffer
		for line := range slices.Chunk(data, lineBytes) {
			want.WriteString(base64.StdEncoding.EncodeToString(line) + crlf)
		}
		out := bufio.NewWriterSize(&got, bufferSize)
		err := writeBase64(out, stream.Content{Write: func(w io.Writer) error {
			for piece := range slices.Chunk(data, 1+random.IntN(5000)) {
				if _, err := w.Write(piece); err != nil {
					return err
				}
			}
			return nil
		}})
		if err != nil || out.Flush() != nil || !bytes.Equal(got.Bytes(), want.Bytes()) || int64(got.Len()) != base64Size(int64(len(data))) {
			t.Fatalf("%d bytes differ: %v", len(data), err)
		}
	}
}
