// Package wire turns what Exchange4Linux sends into MAPI properties.
//
// An object comes as entries, each a key and a Value of some wire Kind
// (wire.go). A key (key.go) names a property, or is a column: the server's own
// bookkeeping, or its copy of a property. A Builder (builder.go) gives
// each value the type of its key: see typed.go, time.go, text.go, and large.go
// for values that were fetched apart.
package wire

import (
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
)

// Kind is the type that a value had on the wire.
type Kind uint8

const (
	Nil Kind = iota
	Untyped
	String
	Int
	Float
	Bool
	Time
	Binary
	List // also a map or a struct, whose members' names then matter
)

func (k Kind) String() string {
	return [...]string{"nil", "untyped", "string", "int", "float", "bool", "time", "binary", "list"}[k]
}

// Value is a value as the server sent it, before its key gives it a type.
type Value struct {
	Name    string // of a member of a list
	Kind    Kind
	Text    string // the bytes of a Binary; otherwise text, which need not be UTF-8
	Members []Value
}

// Word gives a value that names something, without the padding around it.
func (v Value) Word() string {
	text := v.Text
	if v.Kind == Binary && widthOf(text) == wide {
		text = mapi.DecodeUTF16(text)
	}
	return strings.TrimFunc(text, func(r rune) bool { return r <= ' ' })
}

// Member finds a member by name, ignoring case.
func (v Value) Member(name string) (Value, bool) {
	for _, member := range v.Members {
		if strings.EqualFold(member.Name, name) {
			return member, true
		}
	}
	return Value{}, false
}

// Entry is one key of an object, with its value.
type Entry struct {
	Key    string
	Value  Value
	Status string
	// Large is a value that was fetched on its own, as its stored bytes. Value then has
	// at most a list, or the kind String where it came as text instead.
	Large *mapi.Blob
}

// Property gives the one that the entry's key names.
func (e *Entry) Property() pid.ID { return ParseKey(e.Key).ID }

// ValueOf gives the first value of a key, in any letter case.
func ValueOf(entries []Entry, key string) Value {
	for i := range entries {
		if len(entries[i].Key) == len(key) && strings.EqualFold(entries[i].Key, key) {
			return entries[i].Value
		}
	}
	return Value{}
}
