package swapclient

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/dialect"
	"e4l2zimbra/swapclient/internal/pyrepr"
	"e4l2zimbra/swapclient/wire"
)

const (
	// inlineLimit is the most characters that the server's database keeps in an object's own row.
	inlineLimit = 2040
	maxMarker   = 200
	// plainBodiesAsked is how many bodies that look like no marker are asked for all the same,
	// where no size is stated and no large value has come yet.
	plainBodiesAsked = 64
)

var (
	markerWord  = words(`large|blob|\b(lob?|oid)\b|\blob?[_\d]`)
	markerStart = words(`^[^\pL\pN\s]|^[\d[:upper:]_:.-]+$`)
)

func mayBeLarge(key wire.Key, name string) bool {
	return key.IsText() || key.Type == pid.Binary || key.Type == pid.Object || key.Type&pid.Multi != 0 || tableKind(name) != unknownType
}

// isStructured reports whether a property's own values are unlike a short word.
func isStructured(key wire.Key, name string) bool {
	return key.Type&pid.Multi != 0 || key.Type == pid.Binary && !mayBeObjectID(key) || key.ID == pid.TransportMessageHeaders || tableKind(name) != unknownType
}

func isContent(id pid.ID) bool {
	return id == pid.Body || id == pid.HTML || id == pid.RTFCompressed || id == pid.AttachData
}

// fetchPlaceholders asks for each value whose entry may only stand in for it.
// No look at an entry can tell, so the server's answer decides.
func (r *itemReader) fetchPlaceholders(ctx context.Context, o *object, except pid.ID) error {
	for i := range o.entries {
		entry := &o.entries[i]
		style := r.placeholderStyle(o, entry)
		if style == "" || entry.Property() == except {
			continue
		}
		wanted := announcementOf(o, *entry)
		wanted.isOptional = true
		found, err := wire.Entry{}, errNotLarge
		if o.id != "" {
			found, err = r.announced(ctx, wanted)
		}
		switch {
		case errors.Is(err, errNotLarge) && r.isSurelyPlaceholder(o, entry):
			return mapi.MissingLargeValue.With("%s", printable(entry.Key))
		case errors.Is(err, errNotLarge):
			continue
		case err != nil:
			return err
		}
		// A server may give any value this way, and text at twice its size.
		isMore := found.Large.Size() > 2*int64(len(entry.Value.Text))+2 || found.Value.Members != nil
		if isMore {
			if err := r.learnPlaceholder(o, entry, style); err != nil {
				return err
			}
		}
		if isMore || style != dialect.Marker && found.Large.Size() > 0 {
			*entry = found
		}
	}
	return r.fetchUnannounced(ctx, o, except)
}

// isSurelyPlaceholder reports whether an entry is no value to deliver, although the server has not given another.
func (r *itemReader) isSurelyPlaceholder(o *object, entry *wire.Entry) bool {
	text, id := entry.Value.Text, entry.Property()
	switch {
	case len(text) > maxMarker:
		return false
	case o.id != "": // the server has been asked, so only the stated size can speak against it
		return text != "" && r.isKnownMarker(o, entry) && isContent(id) && o.lacksLarge() && !o.hasAttachments()
	case text == "":
		return id == pid.AttachData && o.mayHaveLarge() && r.dialect.Known(dialect.LargeValues) != dialect.Status
	}
	return r.isKnownMarker(o, entry) || isContent(id) && looksLikeMarker(text)
}

func looksLikeMarker(text string) bool {
	return strings.Count(text, " ") < 5 && markerWord.MatchString(text)
}

// placeholderStyle gives the way in which an entry may stand in for a large value, or nothing.
func (r *itemReader) placeholderStyle(o *object, entry *wire.Entry) string {
	raw := entry.Value
	known := r.dialect.Known(dialect.LargeValues)
	seeksMarkers := known == "" || known == dialect.Marker
	switch size := len(raw.Text); {
	case entry.Large != nil, raw.Members != nil:
		return ""
	case size > maxMarker:
		if isAtInlineLimit(raw.Text) || known == dialect.Start && size >= inlineLimit/2 {
			break
		}
		return ""
	case size > 0 && !seeksMarkers && o.kind != attachmentType, raw.Kind > wire.Int && raw.Kind < wire.Binary:
		return ""
	}
	key := wire.ParseKey(entry.Key)
	switch {
	case wire.IsColumn(entry.Key), !mayBeLarge(key, entry.Key):
	case len(raw.Text) > maxMarker:
		return dialect.Start
	case raw.Text == "":
		if known == dialect.Empty || known == "" && (isContent(key.ID) || o.mayHaveLarge()) || isContent(key.ID) && o.lacksLarge() {
			return dialect.Empty
		}
	case key.ID == pid.AttachData && o.lacksLarge(), seeksMarkers && r.mayBeMarker(o, entry, key):
		return dialect.Marker
	}
	return ""
}

func isAtInlineLimit(text string) bool {
	const encoded, encodedInLines = 2720, 2756
	size := len(text)
	return size == inlineLimit || size == encoded || size == encodedInLines || size > inlineLimit && utf8.RuneCountInString(text) == inlineLimit
}

func (r *itemReader) mayBeMarker(o *object, entry *wire.Entry, key wire.Key) bool {
	text := entry.Value.Text
	switch {
	case entry.Value.Kind == wire.Int:
		return isContent(key.ID) || entry.Value.Number() >= minLarge
	case looksLikeMarker(text), r.isKnownMarker(o, entry):
		return true
	case !isContent(key.ID):
		return isUnmarked(entry.Value.Kind) && r.dialect.IsOpen(dialect.LargeMarker) && isStructured(key, entry.Key) &&
			markerStart.MatchString(text) && !pyrepr.StartsAsList(text) && !strings.ContainsFunc(text, isControl)
	case key.ID == pid.RTFCompressed:
		return rtfSize(text) == 0 && !strings.ContainsFunc(text, isControl)
	case strings.ContainsFunc(text, func(r rune) bool { return r < ' ' }):
		return false
	}
	if markerStart.MatchString(text) || o.lacksLarge() {
		return true
	}
	return r.dialect.IsOpen(dialect.LargeValues) && o.mayHaveLarge() && (key.ID == pid.AttachData || r.client.plainBodies.Add(1) <= plainBodiesAsked)
}

func (r *itemReader) markerShape(o *object, entry *wire.Entry) string {
	return shapeOf(entry.Value.Text, r.largeCall(announcement{id: o.id, key: entry.Key}))
}

func (r *itemReader) isKnownMarker(o *object, entry *wire.Entry) bool {
	marker := r.dialect.Known(dialect.LargeMarker)
	text := entry.Value.Text
	if marker == "" || marker[0] != text[0] && marker[0] != '#' && marker[0] != '{' {
		return false
	}
	return text == marker || r.markerShape(o, entry) == marker
}

func (r *itemReader) learnPlaceholder(o *object, entry *wire.Entry, style string) error {
	d := r.dialect
	if style == dialect.Marker {
		d.Observe(dialect.LargeMarker, r.markerShape(o, entry), "it stood in the entry of "+printable(entry.Key))
	}
	// A start is always asked for, and a server that has markers also has them sought in content.
	if known := d.Known(dialect.LargeValues); known == style || known != "" && style == dialect.Start || known == dialect.Unannounced {
		return nil
	}
	return d.Replace(dialect.LargeValues, style, fmt.Sprintf("GetLargeProperty gave more of %s than its entry, which had no status", printable(entry.Key)))
}

// unannounced are the values that can be asked for by name, each in its spellings.
var unannounced = map[pid.ID][]string{
	pid.Body:                    {"PR_BODY", "PR_0x1000001F", "PR_0x1000001E"},
	pid.HTML:                    {"PR_HTML", "PR_0x10130102"},
	pid.RTFCompressed:           {"PR_RTF_COMPRESSED", "PR_0x10090102"},
	pid.TransportMessageHeaders: {"PR_TRANSPORT_MESSAGE_HEADERS", "PR_0x007D001F", "PR_0x007D001E"},
	pid.AttachData:              {"PR_ATTACH_DATA_BIN", "PR_0x37010102"},
}

// fetchUnannounced asks for content that an object does not mention, where its size calls for some.
// A server that has it may hide any other value too, so only the administrator can accept that.
func (r *itemReader) fetchUnannounced(ctx context.Context, o *object, except pid.ID) error {
	known := r.dialect.Known(dialect.LargeValues)
	if known != dialect.Unannounced && known != "" || o.id == "" || o.kind == recipientType || r.skipsContent {
		return nil
	}
	hasContent := func(entry wire.Entry) bool { return isContent(entry.Property()) }
	if known == "" && (len(o.rows) > 0 || !o.lacksLarge() || slices.ContainsFunc(o.entries, hasContent)) {
		return nil
	}
	wanted := []pid.ID{pid.Body, pid.HTML, pid.RTFCompressed, pid.TransportMessageHeaders}
	if o.kind == attachmentType {
		wanted = []pid.ID{pid.AttachData}
	}
	for _, id := range wanted {
		if id == except || slices.ContainsFunc(o.entries, func(entry wire.Entry) bool { return entry.Property() == id }) {
			continue
		}
		found, err := r.firstLarge(ctx, o, unannounced[id])
		switch {
		case errors.Is(err, errNotLarge):
		case err != nil:
			return err
		case known == "":
			return fmt.Errorf("%w: GetLargeProperty gave %s, which the object does not mention, so other values may be hidden too. "+
				"Set source.dialect.large_values to unannounced to ask for bodies, headers and files by name, and do without any others", mapi.ErrDialect, id)
		default:
			o.entries = append(o.entries, found)
		}
	}
	return nil
}

func (r *itemReader) firstLarge(ctx context.Context, o *object, keys []string) (wire.Entry, error) {
	for _, key := range keys {
		found, err := r.announced(ctx, announcement{id: o.id, key: key, holder: object{entries: o.entries}, isOptional: true})
		if err != nil && !errors.Is(err, errNotLarge) || err == nil && found.Large.Size() > 0 {
			return found, err
		}
	}
	return wire.Entry{}, errNotLarge
}
