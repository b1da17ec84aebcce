package xmlscan

import "bytes"

// Attrs is the unread part of a start tag.
type Attrs []byte

// Next takes the next attribute. Its value is not unescaped.
func (a *Attrs) Next() (name, value []byte, ok bool) {
	rest := *a
	equals := 0
	for equals < len(rest) && rest[equals] != '=' {
		equals++
	}
	if equals == len(rest) {
		return nil, nil, false
	}
	name, rest = trimSpace(rest[:equals]), trimSpace(rest[equals+1:])
	quote := byte(' ')
	if len(rest) > 0 && (rest[0] == '"' || rest[0] == '\'') {
		quote, rest = rest[0], rest[1:]
	}
	end := bytes.IndexByte(rest, quote)
	if end < 0 {
		*a = nil
		return name, rest, true
	}
	*a = rest[end+1:]
	return name, rest[:end], true
}

// Local gives a name without its prefix.
func Local(name []byte) []byte { return name[bytes.LastIndexByte(name, ':')+1:] }

// splitTag ends the name at the first attribute. ZSI names an element after a
// dictionary key, which may have spaces in it.
func splitTag(tag []byte) ([]byte, Attrs) {
	nameEnd := 0
	for i, c := range tag {
		switch {
		case c == '=':
			if nameEnd == 0 {
				nameEnd = bytes.IndexFunc(tag, func(r rune) bool { return r <= ' ' || r == '=' })
			}
			return trimSpace(tag[:nameEnd]), tag[nameEnd:]
		case c > ' ' && i > 0 && tag[i-1] <= ' ':
			nameEnd = i
		}
	}
	return trimSpace(tag), nil
}

func trimSpace(b []byte) []byte {
	for len(b) > 0 && b[0] <= ' ' {
		b = b[1:]
	}
	for len(b) > 0 && b[len(b)-1] <= ' ' {
		b = b[:len(b)-1]
	}
	return b
}
