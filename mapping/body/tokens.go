package body

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"e4l2zimbra/stream"

	"golang.org/x/net/html"
)

// maxToken bounds what the tokenizer holds. Longer text comes in pieces; a
// longer tag, such as a picture in a data URL, is passed over.
const maxToken = 1 << 20

type visitor func(html.TokenType, *html.Tokenizer) error

// eachToken streams HTML through the tokenizer until visit fails.
func eachToken(content stream.Content, visit visitor) error {
	source := stream.Pipe(content.Write)
	defer source.Close()
	return tokenize(source, visit)
}

func tokenize(source io.Reader, visit visitor) error {
	for {
		tokenizer := html.NewTokenizer(source)
		tokenizer.SetMaxBuf(maxToken)
		last := html.ErrorToken
		for kind := tokenizer.Next(); kind != html.ErrorToken; kind = tokenizer.Next() {
			if err := visit(kind, tokenizer); err != nil {
				return err
			}
			last = kind
		}
		if err := tokenizer.Err(); errors.Is(err, io.EOF) {
			return nil
		} else if !errors.Is(err, html.ErrBufferExceeded) {
			return err
		}
		unread := tokenizer.Buffered()
		if len(tokenizer.Raw()) > 0 || last != html.TextToken {
			// The rest of the tag is read as a comment, which ends at the same ">".
			unread = append([]byte("<! "), unread...)
		}
		source = io.MultiReader(bytes.NewReader(unread), source)
	}
}

// attribute gives the value of the current tag's first attribute with one of the names.
func attribute(tokenizer *html.Tokenizer, names ...string) string {
	for more := true; more; {
		var name, value []byte
		name, value, more = tokenizer.TagAttr()
		if slices.Contains(names, string(name)) {
			return string(bytes.TrimSpace(value))
		}
	}
	return ""
}
