package soap

import (
	"bytes"
	"encoding/base64"
	"strings"
	"testing"
)

func TestEveryByteAtEveryPlaceIsReadAsTheStandardLibraryReadsIt(t *testing.T) {
	const text = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	for char := range 256 {
		// White space and padding between groups are the stream's own business.
		if strings.ContainsRune(" \t\r\n=", rune(char)) {
			continue
		}
		for place := range 2 * len(text) {
			changed := []byte(text + text)
			changed[place] = byte(char)
			want, wantErr := base64.StdEncoding.DecodeString(string(changed))
			var stream base64Stream
			got, err := stream.decode(changed)
			if err == nil {
				err = stream.end()
			}
			if (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
				t.Fatalf("%#x at %d: %x, %v", char, place, got, err)
			}
		}
	}
}
