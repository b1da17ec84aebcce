package mimewrite

import (
	"fmt"
	"io"
	"sync"

	"e4l2zimbra/mapi"
	"e4l2zimbra/stream"
)

func String(text string) stream.Content {
	return stream.Content{Size: int64(len(text)), Write: func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}}
}

func Bytes(data []byte) stream.Content {
	return stream.Content{Size: int64(len(data)), Write: func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}}
}

// Failing stands for content that could not be read. Its item then fails when
// it is written and is tried again, rather than arriving empty.
func Failing(err error) stream.Content {
	return stream.Content{Write: func(io.Writer) error { return err }}
}

// Concat gives one content after another. It passes over those that have no Write.
func Concat(pieces ...stream.Content) stream.Content {
	var size int64
	for _, piece := range pieces {
		size += piece.Size
	}
	return stream.Content{Size: size, Write: func(w io.Writer) error {
		for _, piece := range pieces {
			if piece.Write == nil {
				continue
			}
			if err := piece.Write(w); err != nil {
				return err
			}
		}
		return nil
	}}
}

// Blob gives a blob as content. A blob that ends early is an error.
func Blob(blob mapi.Blob) stream.Content {
	return stream.Content{Size: blob.Size(), Write: func(w io.Writer) error {
		buffer := blocks.Get().(*block)
		defer blocks.Put(buffer)
		source := blob.Open()
		for left := blob.Size(); left > 0; {
			chunk := buffer[:min(left, int64(len(buffer)))]
			if _, err := io.ReadFull(source, chunk); err != nil {
				return fmt.Errorf("read a stored value: %w", err)
			}
			if _, err := w.Write(chunk); err != nil {
				return err
			}
			left -= int64(len(chunk))
		}
		return nil
	}}
}

// A block is a whole number of base64 lines.
type block [1024 * lineBytes]byte

var blocks = sync.Pool{New: func() any { return new(block) }}
