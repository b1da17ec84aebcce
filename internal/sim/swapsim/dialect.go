package swapsim

import "math/rand/v2"

// Dialect holds the choices that no single answer shows, so that a client has
// to learn them. The zero Dialect makes none of them.
type Dialect struct {
	Success        string // the result's key; default "0"
	ErrorInMessage bool   // a failure has the key of success, and no fault
	LoginHeader    bool   // the login is a soap:header, not HTTP Basic
	BadChunks      bool   // GetLargeProperty's HTTP/1.1 chunks are malformed

	Repr         bool // lists and maps are strings, as Python 2 prints them
	Children     ChildStyle
	StringBinary StringStyle // of binary values, inline and large
	EncodedText  bool        // 8-bit text is base64 in an xsd:string

	Placeholder Placeholder
	LargeText   LargeTextStyle
	LargeEntry  bool // the data is the value of an entry named "property"
	Parts       PartStyle
	PartSize    int  // the most that one call gives; default 2,048
	ShortReads  bool // a part ends at the next multiple of PartSize
	FirstOffset int
	CountRunes  bool // positions in text that comes as a string count characters
	EndFault    bool // a position past the end is a failure
}

// ChildStyle is how recipients and attachments come.
type ChildStyle int

// The child styles.
const (
	ChildObjects     ChildStyle = iota
	ChildTables                 // whole, in tables; GetObject does not know them
	ChildShortTables            // tables have a few columns, and GetObject has the rest
	childStyles
)

// StringStyle is how bytes are put into an xsd:string.
type StringStyle int

// The string styles. StringTilde cannot be undone, since only one of its escapes is known.
const (
	StringNever StringStyle = iota
	StringBase64
	StringRaw
	StringTilde
)

// Placeholder is what stands in a large value's entry where nothing else announces it.
type Placeholder int

// The placeholders. With any of them, PROPNames lists every key.
const (
	NoPlaceholder Placeholder = iota
	PlaceholderEmpty
	PlaceholderMarker     // <LargeProperty>
	PlaceholderSizeMarker // LOB:3000
	PlaceholderStart      // the first 2,040 characters or bytes
	placeholders
)

// LargeTextStyle is how GetLargeProperty gives text.
type LargeTextStyle int

// The styles of large text.
const (
	LargeTextStored LargeTextStyle = iota // its stored bytes, like a binary value
	LargeTextPlain                        // UTF-8 in an xsd:string
	LargeTextBase64                       // its stored bytes as base64 in an xsd:string
	largeTextStyles
)

// PartStyle is how the further parts of a large value are asked for.
type PartStyle int

// The part styles. In the last two an answer's status is MORE until the value ends.
const (
	PartsWhole    PartStyle = iota
	PartsByOffset           // the request has a position and a length
	PartsByNumber           // the request has the part's number
	PartsByOption           // the position is an option
	PartsByRepeat           // the same request gives the next part
	partStyles
)

// Dialects gives named forms that together make every choice of a Dialect that a client can read.
func Dialects() []Form {
	return []Form{
		{Name: "repr", Dialect: Dialect{Repr: true, Success: "Success", Placeholder: PlaceholderEmpty, LargeEntry: true}},
		{Name: "tables", Dialect: Dialect{Children: ChildTables, Placeholder: PlaceholderMarker, LargeText: LargeTextPlain, ErrorInMessage: true}},
		{Name: "repr-tables", NumericKeys: true, Times: TimeTuple, Dialect: Dialect{
			Repr: true, Children: ChildTables, Placeholder: PlaceholderSizeMarker, Parts: PartsByOffset, PartSize: 20_000, Success: "1",
		}},
		{Name: "offsets", WSDL: WSDLElement, OtherParts: true, Dialect: Dialect{
			Parts: PartsByOffset, PartSize: 4001, ShortReads: true, EndFault: true, LargeText: LargeTextPlain, LoginHeader: true,
		}},
		{Name: "characters", Dialect: Dialect{
			Parts: PartsByOffset, PartSize: 3000, FirstOffset: 1, CountRunes: true, LargeText: LargeTextPlain, Children: ChildShortTables,
		}},
		{Name: "more", Dialect: Dialect{Parts: PartsByOption, PartSize: 8192, LargeEntry: true, BadChunks: true, Placeholder: PlaceholderStart}},
		{Name: "cursor", Dialect: Dialect{Parts: PartsByRepeat, PartSize: 8192, LargeEntry: true, StringBinary: StringRaw}},
		{Name: "strings", NumericKeys: true, Dialect: Dialect{
			Parts: PartsByNumber, PartSize: 16_384, StringBinary: StringBase64, EncodedText: true, LargeText: LargeTextBase64,
		}},
	}
}

// RandomDialect makes each of those choices at random.
func RandomDialect(r *rand.Rand) Dialect {
	coin := func() bool { return r.IntN(2) == 0 }
	return Dialect{
		Success: []string{"", "Success", "1", "Fertig"}[r.IntN(4)], ErrorInMessage: coin(), LoginHeader: coin(), BadChunks: r.IntN(4) == 0,
		Repr: coin(), Children: pick(r, childStyles), StringBinary: pick(r, StringTilde),
		Placeholder: pick(r, placeholders), LargeText: pick(r, largeTextStyles), LargeEntry: coin(),
		Parts: pick(r, partStyles), PartSize: 2000 + r.IntN(30_000), ShortReads: coin(), FirstOffset: r.IntN(2), CountRunes: coin(), EndFault: coin(),
	}
}
