package stamp

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"slices"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping"
	"e4l2zimbra/stream"
	"e4l2zimbra/zimbraclient"
)

// Identity is what stays the same when a move gives an item a new object id, as
// the source may do. It is empty where the item has nothing of the sort.
func Identity(source *mapi.Item, item *mapping.Item) string {
	identity := string(source.Props.Bytes(pid.SearchKey))
	if identity == "" && item.Entry != nil {
		identity = item.Entry.SharedUID
	}
	if identity == "" {
		return ""
	}
	digest := NewDigest()
	digest.Text(string(item.Kind), identity)
	if item.Message != nil {
		// Copies keep the search key, and mail is not compared later.
		digest.Text(item.Subject)
	}
	return digest.String()
}

// Digest sums up content, so that a change shows without keeping the content.
type Digest struct{ sum hash.Hash }

// NewDigest starts an empty one.
func NewDigest() Digest { return Digest{sha256.New()} }

// Text adds values.
func (d Digest) Text(values ...string) {
	for _, value := range values {
		fmt.Fprintf(d.sum, "%d:%s", len(value), value)
	}
}

// Content adds a document.
func (d Digest) Content(content stream.Content) error { return content.Write(d.sum) }

// Attrs adds a contact's attributes, in whatever order they come.
func (d Digest) Attrs(attrs []zimbraclient.Attr) {
	for _, attr := range slices.SortedFunc(slices.Values(attrs), func(a, b zimbraclient.Attr) int {
		return strings.Compare(a.Name+"\x00"+a.Value, b.Name+"\x00"+b.Value)
	}) {
		d.Text(attr.Name, attr.Value)
	}
}

func (d Digest) String() string { return text(d.sum.Sum(nil)[:10]) }

// FieldsDigest covers a contact's text attributes, as sent or as read back.
func FieldsDigest(attrs []zimbraclient.Attr) string {
	digest := NewDigest()
	digest.Attrs(slices.DeleteFunc(slices.Clone(attrs), func(attr zimbraclient.Attr) bool {
		return attr.Name == ContactAttr || attr.Value == ""
	}))
	return digest.String()
}

// NameDigests gives a digest of a contact's name, or a list's, and one of its address.
func NameDigests(attrs []zimbraclient.Attr) (digests []string) {
	for _, group := range [][]string{{"firstName", "lastName", "nickname"}, {"email"}} {
		named := slices.DeleteFunc(slices.Clone(attrs), func(attr zimbraclient.Attr) bool { return !slices.Contains(group, attr.Name) })
		if len(named) > 0 {
			digests = append(digests, FieldsDigest(named))
		}
	}
	return digests
}
