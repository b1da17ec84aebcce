package finding

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"strings"
)

// Key names one source item everywhere: in the checkpoint, and on its copy in
// Zimbra. Its derivation is part of the released format and never changes.
type Key [15]byte

var keyText = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

// NewKey derives the key of an object. Store names ignore case; ids do not.
func NewKey(store, object string) Key {
	sum := sha256.Sum256([]byte(strings.ToLower(store) + "\x00" + object))
	return Key(sum[:len(Key{})])
}

// ParseKey reads the form that String writes.
func ParseKey(text string) (Key, error) {
	raw, err := keyText.DecodeString(text)
	if err != nil || len(raw) != len(Key{}) {
		return Key{}, fmt.Errorf("%q is not an item key", text)
	}
	return Key(raw), nil
}

// String gives 24 lower-case letters and digits, which are safe in a header,
// a MIME boundary and a UID.
func (k Key) String() string { return keyText.EncodeToString(k[:]) }

// MarshalText implements encoding.TextMarshaler.
func (k Key) MarshalText() ([]byte, error) { return keyText.AppendEncode(nil, k[:]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (k *Key) UnmarshalText(text []byte) (err error) {
	*k, err = ParseKey(string(text))
	return err
}
