package wire

import (
	"cmp"
	"slices"
	"time"
	"unicode/utf8"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/mapi/pid"
)

// Builder turns the server's entries into typed properties. It folds the
// server's own keys away: a property wins over a copy of it, and a copy fills
// in only where the property is absent. One Builder serves one item: first
// Item, then Part for each recipient and attachment.
type Builder struct {
	CodePage int            // for 8-bit text of an item that names none
	Zone     *time.Location // of a server that proves to write local times
	Spool    mapi.Spool     // needed only for entries with a Large value

	item       *mapi.Item
	text       textReader
	localTimes bool

	fields, copies []field // reused
	row            mapi.Item
}

// Item builds a message, without its recipients and attachments.
func (b *Builder) Item(id string, entries []Entry) (_ *mapi.Item, err error) {
	b.item = &mapi.Item{ID: id, Folded: make([]finding.PropertyFate, 0, len(entries)/3)}
	b.item.Props, err = b.build(messageObject, entries)
	return b.item, err
}

// Part builds a recipient or an attachment. It inherits the item's code page,
// and its findings go to the item.
func (b *Builder) Part(entries []Entry) (mapi.Props, error) { return b.build(partObject, entries) }

// Folder builds the properties of a folder or a store.
func (b *Builder) Folder(entries []Entry) (mapi.Props, error) {
	b.item = &mapi.Item{}
	return b.build(folderObject, entries)
}

// Row reads what a listing tells of an item. One Builder serves all rows.
func (b *Builder) Row(id string, entries []Entry) mapi.Row {
	b.row = mapi.Item{Props: b.row.Props, Folded: b.row.Folded[:0]}
	b.item = &b.row
	if b.row.Props == nil {
		b.row.Props = mapi.Props{}
	}
	props := b.row.Props
	clear(props)
	_ = b.fill(props, messageObject, entries) // only a large value can fail, and a row has none
	return mapi.RowOf(id, props)
}

// field is an entry whose key has been read.
type field struct {
	*Entry
	key    Key
	column *column
}

func (b *Builder) build(kind objectKind, entries []Entry) (mapi.Props, error) {
	props := make(mapi.Props, len(entries))
	return props, b.fill(props, kind, entries)
}

func (b *Builder) fill(props mapi.Props, kind objectKind, entries []Entry) error {
	fields := slices.Grow(b.fields[:0], len(entries))
	copies := slices.Grow(b.copies[:0], min(len(entries), 24))
	for i := range entries {
		entry := &entries[i]
		own := columnOf(entry.Key)
		if own == nil {
			fields = append(fields, field{Entry: entry, key: ParseKey(entry.Key)})
			continue
		}
		b.fold(entry.Key, own.fate())
		if id := own.copyOf[kind]; id != (pid.ID{}) {
			copies = append(copies, field{entry, Key{ID: id, Type: id.Type()}, own})
		}
	}
	b.fields, b.copies = fields, copies
	if kind != partObject {
		b.text = newTextReader(fields, cmp.Or(b.CodePage, codepage.Western))
		b.localTimes = b.Zone != nil && writesLocalTimes(fields, copies, b.Zone)
	}
	b.text.observe(fields)

	for i := range fields {
		if err := b.add(props, fields[i], fields[:i]); err != nil {
			return err
		}
	}
	for _, f := range copies {
		b.fillIn(props, f)
	}
	b.text.Finish(b.item)
	return nil
}

func (b *Builder) fold(key string, fate finding.Fate) {
	if folded := (finding.PropertyFate{Property: key, Fate: fate}); !slices.Contains(b.item.Folded, folded) {
		b.item.Folded = append(b.item.Folded, folded)
	}
}

func (b *Builder) add(props mapi.Props, f field, earlier []field) error {
	if f.Large != nil {
		return b.addLarge(props, f)
	}
	if isAbsent(f) {
		return nil
	}
	value, ok := b.typed(f.key, f.Value)
	switch old := props[f.key.ID]; {
	case !ok:
		b.setAside(props, f, b.untyped(f.Value), UnreadableValue)
	case old == nil || old == "":
		props[f.key.ID] = value
	case value == "" || sameValue(old, value):
	case f.key.Type == pid.String8 && isText(old):
		// The 8-bit twin of a Unicode string holds nothing more.
	case f.key.Type == pid.String && isText(old) && hasEightBitTwin(earlier, f.key.ID):
		props[f.key.ID] = value
	case f.key.Type&pid.Multi != 0 && f.Value.Kind != List:
		props[f.key.ID] = append(props.Values(f.key.ID), value.([]any)...)
	default:
		b.setAside(props, f, value, ConflictingValues)
	}
	return nil
}

// setAside keeps a value under its bare key, where no mapping takes it for the property.
func (b *Builder) setAside(props mapi.Props, f field, value any, rule finding.Rule) {
	b.item.Findings.Add(rule, "%s", f.Key)
	if aside := (pid.ID{Name: f.Key}); props[aside] == nil {
		props[aside] = value
	}
}

// reportIfKnown reports a value that may have been misread. An unknown property may hold anything, and is not mapped.
func (b *Builder) reportIfKnown(rule finding.Rule, id pid.ID) {
	if id.Type() != pid.Unspecified {
		b.item.Findings.Add(rule, "%s", id)
	}
}

func hasEightBitTwin(earlier []field, id pid.ID) bool {
	return slices.ContainsFunc(earlier, func(f field) bool { return f.key.Type == pid.String8 && f.key.ID == id })
}

// isAbsent reports whether an entry only says that its property has no value.
func isAbsent(f field) bool {
	const notFound = 0x8004010F // MAPI_E_NOT_FOUND
	switch f.key.Type {
	case pid.Unspecified, pid.String, pid.String8, pid.Binary, pid.Object:
		return f.Value.Kind == Nil
	case pid.ErrorCode:
		code, _ := f.Value.Int()
		return uint32(code) == notFound
	}
	return f.Value.Text == "" && len(f.Value.Members) == 0
}

func (b *Builder) fillIn(props mapi.Props, f field) {
	if props[f.key.ID] != nil || isAbsent(f) {
		return
	}
	value, ok := b.typed(f.key, f.Value)
	if !ok {
		b.item.Findings.Add(UnreadableValue, "%s", f.Key)
		return
	}
	switch value := value.(type) {
	case time.Time:
		if value.Unix() == 0 || value.Equal(noDate) {
			return
		}
	case string:
		if value == "" {
			return
		}
		if cutAt := f.column.cutAt; cutAt > 0 && (utf8.RuneCountInString(value) == cutAt || len(value) == cutAt) {
			b.item.Findings.Add(CutCopy, "%s", f.key.ID)
		}
	}
	props[f.key.ID] = value
}

var (
	UnreadableValue = finding.Rule{Code: "unreadable-value", Severity: finding.Changed,
		Summary: "A property's value has no form that its type allows, so it was not used.",
		Remedy:  "Look at the item with `e4l2zimbra inspect`, and enter the value in Zimbra by hand if it matters."}
	ConflictingValues = finding.Rule{Code: "conflicting-values", Severity: finding.Changed,
		Summary: "The old server gave two different values for one property, and only one was used.",
		Remedy:  "Compare the two with `e4l2zimbra inspect`, and correct the item in Zimbra if the other one is right."}
	CutCopy = finding.Rule{Code: "cut-copy", Severity: finding.Changed,
		Summary: "The old server has only a shortened copy of a subject, name or comment.",
		Remedy:  "Complete the text in Zimbra if its end is missing."}
	MaybeUnicode = finding.Rule{Code: "maybe-unicode", Severity: finding.Changed,
		Summary: "A text is too short to show whether it has 8 or 16 bits a character, so it may have been misread.",
		Remedy:  "Look at the item in Zimbra. If the text is unreadable, copy it from Outlook."}
	EmptyLargeValue = finding.Rule{Code: "empty-large-value", Severity: finding.Changed,
		Summary: "The old server announced a body or an attachment as large, and then gave no bytes of it.",
		Remedy:  "Open the item in Outlook. If the body or the attachment has content there, move the item by hand."}
)
