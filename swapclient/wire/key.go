package wire

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi/pid"
)

// Key is what the key of an entry tells of its property.
type Key struct {
	ID   pid.ID
	Type pid.Type
	// Stated is set where the key itself gives the type. Otherwise Type is the
	// specification's, and a string may be stored in 8 or in 16 bits.
	Stated bool
}

// A store uses a few thousand keys. The bounds keep odd ones from filling memory.
const (
	maxCachedKeys      = 8192
	maxCachedKeyLength = 128
)

var (
	keyCache   sync.Map
	cachedKeys atomic.Int32
)

// ParseKey reads a symbolic key (PR_SUBJECT, PR_SUBJECT_W), a numeric one
// (PR_0x0037001F) or a named one (MAPI_0000E6C1 340510x000B). Any other text
// gives an ID that has only a Name.
func ParseKey(text string) Key {
	if key, ok := keyCache.Load(text); ok {
		return key.(Key)
	}
	key := parseKey(text)
	if len(text) <= maxCachedKeyLength && cachedKeys.Load() < maxCachedKeys {
		cachedKeys.Add(1)
		keyCache.Store(text, key)
	}
	return key
}

func parseKey(text string) Key {
	for _, parse := range []func(string) (Key, bool){symbolicKey, numericKey, namedKey} {
		if key, ok := parse(text); ok {
			key.Stated = key.Type != pid.Unspecified
			if !key.Stated {
				key.Type = key.ID.Type()
			}
			return key
		}
	}
	return Key{ID: pid.ID{Name: text}}
}

// aliases are the names that other MAPI headers and libraries use.
var aliases = map[string]string{
	"PR_ATTACH_DATA":       "PR_ATTACH_DATA_BIN",
	"PR_ATTACH_CONTENTID":  "PR_ATTACH_CONTENT_ID",
	"PR_ATTACH_MIME_TYPE":  "PR_ATTACH_MIME_TAG",
	"PR_ATTACH_HIDDEN":     "PR_ATTACHMENT_HIDDEN",
	"PR_HAS_ATTACH":        "PR_HASATTACH",
	"PR_HTML_BODY":         "PR_HTML",
	"PR_INTERNET_CODEPAGE": "PR_INTERNET_CPID",
	"PR_FLAG_ICON":         "PR_FOLLOWUP_ICON",
	"PR_MTS_ID":            "PR_MESSAGE_SUBMISSION_ID",
	"PR_MTS_REPORT_ID":     "PR_MESSAGE_SUBMISSION_ID",
}

func named(name string) (pid.ID, bool) { return pid.ByName(cmp.Or(aliases[name], name)) }

func symbolicKey(text string) (Key, bool) {
	if id, ok := named(text); ok {
		return Key{ID: id}, true
	}
	for suffix, width := range map[string]pid.Type{"_A": pid.String8, "_W": pid.String} {
		if id, ok := named(strings.TrimSuffix(text, suffix)); ok {
			return Key{ID: id, Type: id.Type()&pid.Multi | width}, true
		}
	}
	return Key{}, false
}

func numericKey(text string) (Key, bool) {
	digits, ok := strings.CutPrefix(strings.TrimPrefix(strings.ToUpper(text), "PR_"), "0X")
	// Python prints a long integer with an L.
	tag, err := strconv.ParseUint(strings.TrimSuffix(digits, "L"), 16, 32)
	if !ok || err != nil || tag>>16 == 0 {
		return Key{}, false
	}
	return Key{ID: pid.ID{Number: uint32(tag >> 16)}, Type: pid.Type(tag)}, true
}

func namedKey(text string) (Key, bool) {
	const hashDigits, typeSuffix = 8, len("0x001F")
	rest, ok := strings.CutPrefix(text, "MAPI_")
	if !ok || len(rest) <= hashDigits {
		return Key{}, false
	}
	hash, err := strconv.ParseUint(rest[:hashDigits], 16, 16)
	if err != nil {
		return Key{}, false
	}
	rest = rest[hashDigits:]
	var key Key
	if at := len(rest) - typeSuffix; at > 0 && strings.EqualFold(rest[at:at+2], "0x") {
		if dataType, err := strconv.ParseUint(rest[at+2:], 16, 16); err == nil {
			key.Type = pid.Type(dataType)
			rest = rest[:at]
		}
	}
	// The server names a set by a hash of its GUID, which cannot be undone. That
	// name is the set's label, so a set that package pid declares is found by it.
	key.ID = member(pid.SetLabelled(fmt.Sprintf("MAPI_%08X", hash)), rest)
	return key, true
}

// member reads the number or name that follows a set's hash and a separator,
// whose true form is unknown.
func member(set pid.Set, text string) pid.ID {
	bare := strings.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	_, width := utf8.DecodeRuneInString(text)
	for _, candidate := range []string{bare, text[width:]} {
		if number, err := strconv.ParseUint(candidate, 10, 32); err == nil {
			return pid.ID{Set: set, Number: uint32(number)}
		}
		if id := (pid.ID{Set: set, Name: candidate}); id.Type() != pid.Unspecified {
			return id
		}
	}
	if bare == text || bare == "" {
		return pid.ID{Set: set, Name: text}
	}
	return pid.ID{Set: set, Name: text[width:]}
}

// IsText reports whether the key is that of one string.
func (key Key) IsText() bool { return key.Type == pid.String || key.Type == pid.String8 }

// IsUnicode reports whether the key states that its text is Unicode.
func (key Key) IsUnicode() bool { return key.Stated && key.Type&^pid.Multi == pid.String }

// objectKind decides which property a column stands for.
type objectKind int

const (
	messageObject objectKind = iota
	folderObject
	partObject // a recipient or an attachment
)

// column is a key that the server adds to an object of its own accord.
type column struct {
	copyOf [partObject + 1]pid.ID // by objectKind; all zero for bookkeeping
	cutAt  int                    // characters
}

func copyOf(message, folder, part pid.ID, cutAt int) *column {
	return &column{[...]pid.ID{message, folder, part}, cutAt}
}

var columns = func() map[string]*column {
	var none pid.ID
	class := copyOf(pid.MessageClass, pid.ContainerClass, none, 0)
	bookkeeping := &column{}
	return map[string]*column{
		"class": class, "objectclass": class, "itemclass": class,
		"title":     copyOf(pid.Subject, pid.DisplayName, pid.DisplayName, 128),
		"comment":   copyOf(pid.Comment, pid.Comment, pid.Comment, 64),
		"flags":     copyOf(pid.MessageFlags, none, none, 0),
		"status":    copyOf(pid.MessageStatus, none, none, 0),
		"created":   copyOf(pid.CreationTime, pid.CreationTime, none, 0),
		"modified":  copyOf(pid.LastModificationTime, pid.LastModificationTime, none, 0),
		"delivered": copyOf(pid.MessageDeliveryTime, none, none, 0),

		"objectid": bookkeeping, "name": bookkeeping, "parent": bookkeeping, "parentid": bookkeeping,
		"serial": bookkeeping, "type": bookkeeping, "itemno": bookkeeping, "seq_no": bookkeeping,
		"propnames": bookkeeping,
	}
}()

// columnOf finds a column in any letter case, without allocating.
func columnOf(key string) *column {
	var lower [len("objectclass")]byte
	if len(key) > len(lower) || strings.HasPrefix(key, "PR_") {
		return nil
	}
	for i := range len(key) {
		lower[i] = key[i]
		if 'A' <= key[i] && key[i] <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return columns[string(lower[:len(key)])]
}

// IsColumn reports whether a key is the server's own: bookkeeping, or a copy of a property.
func IsColumn(key string) bool { return columnOf(key) != nil }

// IsTextColumn reports whether a key is the server's copy of a string property.
func IsTextColumn(key string) bool {
	own := columnOf(key)
	return own != nil && own.copyOf[messageObject].Type() == pid.String
}

func (c *column) fate() finding.Fate {
	if c.copyOf[messageObject] == (pid.ID{}) {
		return finding.Bookkeeping
	}
	return finding.Duplicate
}
