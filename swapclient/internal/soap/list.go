package soap

import (
	"io"
	"strings"

	"e4l2zimbra/mapi"
)

// DecodeList reads the GetLargeProperty response for a multi-valued property.
// Its elements may be the values, or chunks of their stored bytes, so it writes
// out what is base64 and also gives the list, unless there is only a data element.
func DecodeList(source io.Reader, out io.Writer) (mapi.Raw, error) {
	r := newReader(source)
	defer r.release()
	var response mapi.Raw
	err := r.envelope(func() error {
		raw, err := r.value()
		if response.Name == "" || strings.HasSuffix(raw.Name, "Response") {
			response = raw
		}
		return err
	})
	if err == nil {
		_, err = r.resolve(&response, 0)
	}
	list := mapi.Raw{Kind: mapi.RawList}
	if err == nil {
		err = addLeaves(&list, response.Members)
	}
	if err != nil {
		return mapi.Raw{}, err
	}
	if len(list.Members) == 0 {
		return mapi.Raw{}, errNoData
	}
	if decoded, ok := r.asBinary(list.Members); ok {
		list.Members = decoded
		for _, member := range decoded {
			if _, err := io.WriteString(out, member.Text); err != nil {
				return mapi.Raw{}, err
			}
		}
		if len(decoded) == 1 && !IsListMember(decoded[0].Name) {
			return mapi.Raw{}, nil
		}
	}
	return list, nil
}

func addLeaves(list *mapi.Raw, elements []mapi.Raw) error {
	for _, e := range elements {
		key, hasKey := e.Member("key")
		message, hasMessage := e.Member("message")
		isResult := strings.EqualFold(e.Name, "result")
		switch {
		case (isResult || hasKey && hasMessage) && !IsZero(key.Word()):
			return &Fault{Code: key.Word(), Reason: message.Word()}
		case e.Members != nil:
			if err := addLeaves(list, e.Members); err != nil {
				return err
			}
		case describing.MatchString(e.Name), isResult && e.Text == "":
		case len(list.Members) > 0 && family(list.Members[0].Name) != family(e.Name):
			return errTwoCandidates(list.Members[0].Name, e.Name)
		default:
			list.Members = append(list.Members, e)
		}
	}
	return nil
}

// asBinary decodes the members, if every one is base64. Those that are declared
// strings are text, unless they stand alone or have lines as chunks do.
func (r *reader) asBinary(members []mapi.Raw) ([]mapi.Raw, bool) {
	decoded := make([]mapi.Raw, len(members))
	for i, member := range members {
		if member.Kind == mapi.RawUntyped || member.Kind == mapi.RawString && (!IsListMember(member.Name) || strings.Contains(member.Text, "\n")) {
			member.Kind, r.text = mapi.RawBinary, append(r.text[:0], member.Text...)
			if r.setText(&member, false) != nil {
				return nil, false
			}
		}
		if decoded[i] = member; member.Kind != mapi.RawBinary {
			return nil, false
		}
	}
	return decoded, true
}
