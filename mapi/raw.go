package mapi

import "strings"

// RawKind is the type that a value had on the wire.
type RawKind uint8

// The wire types.
const (
	RawNil RawKind = iota
	RawUntyped
	RawString
	RawInt
	RawFloat
	RawBool
	RawTime
	RawBinary
	RawList // also a map or a struct, whose members' names then matter
)

func (k RawKind) String() string {
	return [...]string{"nil", "untyped", "string", "int", "float", "bool", "time", "binary", "list"}[k]
}

// Raw is a value as the server sent it, before its key gives it a type.
type Raw struct {
	Name    string // of a member of a list
	Kind    RawKind
	Text    string // the bytes of a RawBinary; otherwise text, which need not be UTF-8
	Members []Raw
}

// Word gives a value that names something, without the padding around it.
func (r Raw) Word() string {
	text := r.Text
	if r.Kind == RawBinary && widthOf(text) == wide {
		text = fromUTF16(text)
	}
	return strings.TrimFunc(text, func(r rune) bool { return r <= ' ' })
}

// Member finds a member by name, ignoring case.
func (r Raw) Member(name string) (Raw, bool) {
	for _, member := range r.Members {
		if strings.EqualFold(member.Name, name) {
			return member, true
		}
	}
	return Raw{}, false
}

// Entry is one key of an object, with its value.
type Entry struct {
	Key    string
	Value  Raw
	Status string
	// Large is a value that was fetched on its own, as its stored bytes. Value then has
	// at most a list, or the kind RawString where it came as text instead.
	Large *Blob
}
