package soap

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"e4l2zimbra/swapclient/wire"
)

// DecodeList reads the GetLargeProperty response for a multi-valued property or
// a table. Its elements may be the values, or chunks of their stored bytes, so it
// writes out what is base64 and also gives the list, unless there is only a data element.
func DecodeList(source io.Reader, out io.Writer, asked Asked) (large Large, err error) {
	r := newReader(source)
	defer r.release()
	var response wire.Value
	err = r.envelope(func() error {
		raw, err := r.value()
		if response.Name == "" || strings.HasSuffix(raw.Name, "Response") {
			response = raw
		}
		return err
	})
	if err == nil {
		_, err = r.resolve(&response, 0)
	}
	if err != nil {
		return large, err
	}
	large.Problem = large.addLeaves(response, asked)
	members := large.List.Members
	large.HasData = len(members) > 0
	if !large.HasData || large.Problem != nil {
		return large, nil
	}
	large.Kind, large.List.Kind = wire.Binary, wire.List
	if only := members[0]; len(members) == 1 && !IsListMember(only.Name) && only.Kind != wire.List {
		large.List = wire.Value{}
		if only.Kind != wire.Untyped || !asked.UntypedIsBase64 {
			large.Kind = only.Kind
			_, err = io.WriteString(out, only.Text)
			return large, err
		}
	}
	decoded := r.asBinary(members)
	if decoded != nil && large.List.Kind == wire.List {
		large.List.Members = decoded
	} else if decoded == nil && large.List.Kind != wire.List {
		large.Problem = errDamagedBase64
	}
	for _, member := range decoded {
		if _, err := io.WriteString(out, member.Text); err != nil {
			return large, err
		}
	}
	return large, nil
}

func (l *Large) addLeaves(parent wire.Value, asked Asked) error {
	l.describe(parent)
	for _, e := range parent.Members {
		switch leaves := l.List.Members; {
		case strings.EqualFold(e.Name, "options"):
		case e.Members != nil && !isRow(e, asked):
			if err := l.addLeaves(e, asked); err != nil {
				return err
			}
		case e.Members == nil && (describing.MatchString(e.Name) || asked.isEcho(e.Name, e.Text) || isResult(e.Name) && e.Text == ""):
		case len(leaves) > 0 && family(leaves[0].Name) != family(e.Name):
			return errTwoCandidates(leaves[0].Name, e.Name)
		default:
			l.List.Members = append(l.List.Members, e)
		}
	}
	return nil
}

// isRow reports whether an element has properties as its members, or as entries.
func isRow(e wire.Value, asked Asked) bool {
	return slices.ContainsFunc(e.Members, func(member wire.Value) bool {
		key, _ := member.Member("key")
		return strings.HasPrefix(member.Name, "PR_") || strings.HasPrefix(key.Text, "PR_") && key.Text != asked.Key
	})
}

var tableKey = regexp.MustCompile(`(?i)^(PR_(MESSAGE_)?|_)?(recipient|attachment)(s|s?_?table|s?_?list)$|^(PR_)?0x0E1[23]000D`)

// IsTable reports whether a key is that of a message's recipients or attachments.
func IsTable(key string) bool {
	// Every key of every item comes here, and nearly none is worth the pattern's time.
	const longestPrefix = len("PR_MESSAGE_")
	for at := range min(len(key), longestPrefix+1) {
		if key[at]|0x20 != 'r' && key[at]|0x20 != 'a' {
			continue
		}
		for _, word := range [...]string{"recipient", "attachment"} {
			if strings.EqualFold(key[at:min(len(key), at+len(word))], word) {
				return tableKey.MatchString(key)
			}
		}
	}
	return (strings.Contains(key, "0E1") || strings.Contains(key, "0e1")) && tableKey.MatchString(key)
}

// asBinary decodes the members, if every one is base64. Those that are declared
// strings are text, unless they have lines as chunks do.
func (r *reader) asBinary(members []wire.Value) []wire.Value {
	decoded := make([]wire.Value, len(members))
	for i, member := range members {
		if member.Kind == wire.Untyped || member.Kind == wire.String && strings.Contains(member.Text, "\n") {
			member.Kind = wire.Binary
			r.text = append(r.text[:0], member.Text...)
			if r.setText(&member, false) != nil {
				return nil
			}
		}
		decoded[i] = member
		if member.Kind != wire.Binary {
			return nil
		}
	}
	return decoded
}
