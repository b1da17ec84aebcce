package swapclient

import (
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/dialect"
	"e4l2zimbra/swapclient/internal/pyrepr"
	"e4l2zimbra/swapclient/internal/soap"
	"e4l2zimbra/swapclient/wire"
)

// announcement is what an object tells of a large value.
type announcement struct {
	id, key string
	sizes   []int64 // numbers on its entry that may be its size
	holder  object  // that has the value
	// isOptional is set where the value is asked for to find out whether it is large.
	isOptional bool
}

func announcementOf(o *object, entry wire.Entry) announcement {
	a := announcement{id: o.id, key: entry.Key, holder: object{entries: o.entries}}
	if size, ok := entry.Value.Int(); ok && entry.Value.Kind != wire.Binary {
		a.sizes = append(a.sizes, size)
	}
	if size, ok := wire.ParseInt(entry.Status); ok && size > 1 {
		a.sizes = append(a.sizes, size)
	}
	return a
}

// fetchLarge fetches the values that an object only announces, except one.
func (r *itemReader) fetchLarge(ctx context.Context, o *object, except pid.ID) error {
	if err := r.addNamed(ctx, o); err != nil {
		return err
	}
	var fetched []string
	usual := o.usualStatus()
	for i := range o.entries {
		entry := &o.entries[i]
		if except != (pid.ID{}) && entry.Value.Kind == wire.Int && entry.Property() == except {
			entry.Value = wire.Value{}
		}
		if !r.isAnnounced(entry, usual) {
			continue
		}
		wanted := announcementOf(o, *entry)
		entry.Value = wire.Value{} // at most the value's start, or its size
		if entry.Property() == except || slices.Contains(fetched, entry.Key) {
			continue
		}
		fetched = append(fetched, entry.Key)
		if len(fetched) > maxLargeValues {
			return mapi.OverLimit.With("more than %d large values in one object", maxLargeValues)
		}
		var err error
		if *entry, err = r.announced(ctx, wanted); err != nil {
			return err
		}
		r.dialect.Observe(dialect.LargeValues, dialect.Status, "a status or PROPNames announced one")
	}
	return r.fetchPlaceholders(ctx, o, except)
}

func (r *itemReader) isAnnounced(entry *wire.Entry, usualStatus string) bool {
	return entry.Status != usualStatus && !r.client.isSuccess(entry.Status) && !wire.IsColumn(entry.Key)
}

// usualStatus gives the status of the entry that has the object's id, which is never large.
func (o *object) usualStatus() string {
	if i := slices.IndexFunc(o.entries, func(entry wire.Entry) bool { return soap.IsObjectID(entry.Key) }); i >= 0 {
		return o.entries[i].Status
	}
	return ""
}

func (r *itemReader) announced(ctx context.Context, wanted announcement) (wire.Entry, error) {
	if wanted.id == "" {
		return wire.Entry{}, mapi.MissingLargeValue.With("%s of a row that has no id", printable(wanted.key))
	}
	entry, err := r.large(ctx, wanted, r.spool)
	if err == nil && wire.ParseKey(wanted.key).Type&pid.Multi != 0 {
		entry, err = r.parseLargeRepr(entry)
	}
	for _, member := range entry.Value.Members {
		r.size += soap.ValueSize + int64(len(member.Text))
	}
	switch {
	case r.size > maxInlineSize:
		err = errInlineSize
	case err == nil:
		r.client.assumptions.confirm(largeValuesAreAnnounced, "announced large values could be fetched")
	case errors.Is(err, mapi.ErrNotFound), errors.Is(err, errNoProperty): // the item itself is there
		err = mapi.MissingLargeValue.With("%s", printable(wanted.key))
	}
	return entry, err
}

// parseLargeRepr parses a large list that came as Python prints it, in one piece or in several.
func (r *itemReader) parseLargeRepr(entry wire.Entry) (wire.Entry, error) {
	var text strings.Builder
	for _, piece := range entry.Value.Members {
		text.WriteString(piece.Text)
	}
	if entry.Value.Members == nil && pyrepr.StartsAsList(headOf(*entry.Large, 1)) {
		text.WriteString(headOf(*entry.Large, soap.MaxInlineValue))
	}
	if _, ok := pyrepr.ParseList(text.String()); !ok {
		return entry, nil
	}
	decoder := valueDecoder{dialect: r.dialect, object: &object{}}
	list, err := decoder.list(wire.ParseKey(entry.Key), wire.Value{Kind: wire.String, Text: text.String()})
	return wire.Entry{Key: entry.Key, Value: list, Large: &mapi.Blob{}}, err
}

// onlyNamed is the status of an entry that addNamed has made. Like any but success, it announces a large value.
const onlyNamed = "named"

// addNamed gives each name in PROPNames that has no entry one that announces it.
// An entry that states another type, such as the 8-bit twin or an error code, is another's.
func (r *itemReader) addNamed(ctx context.Context, o *object) error {
	names, err := r.propertyNames(ctx, o)
	if err != nil || len(names) == 0 {
		return err
	}
	keys, ids := make(map[wire.Key]bool, len(o.entries)), make(map[pid.ID]bool, len(o.entries))
	add := func(key wire.Key) { keys[key], ids[key.ID] = true, ids[key.ID] || key.Type != pid.ErrorCode }
	for i := range o.entries {
		add(wire.ParseKey(o.entries[i].Key))
	}
	for _, name := range names {
		key := wire.ParseKey(name)
		symbolic := wire.Key{ID: key.ID, Type: key.ID.Type()}
		if hasEntry := keys[key] || keys[symbolic] || !key.Stated && ids[key.ID]; !hasEntry && !wire.IsColumn(name) {
			add(key)
			o.entries = append(o.entries, wire.Entry{Key: name, Status: onlyNamed})
		}
	}
	return nil
}

func isEmpty(raw wire.Value) bool { return raw.Text == "" && len(raw.Members) == 0 }

func isPropertyNames(key string) bool { return strings.EqualFold(key, "PROPNames") }

func (r *itemReader) propertyNames(ctx context.Context, o *object) (names []string, err error) {
	for _, entry := range o.entries {
		if !isPropertyNames(entry.Key) {
			continue
		}
		if entry.Value.Members == nil && !strings.Contains(entry.Value.Text, "PR_") && markerWord.MatchString(entry.Value.Text) {
			continue // a server that has markers gives every value an entry
		}
		if !r.client.isSuccess(entry.Status) && entry.Status != o.usualStatus() { // a long list is a large value itself
			if entry.Value, err = r.longNames(ctx, announcementOf(o, entry)); err != nil {
				return nil, err
			}
		}
		entry.Value = parseIfRepr(entry.Value)
		words := r.client.words(entry.Value, ",")
		if entry.Value.Kind != wire.List {
			words = rejoin(words, r.client.word(entry.Value))
		}
		names = append(names, words...)
	}
	return names, nil
}

func (r *itemReader) longNames(ctx context.Context, wanted announcement) (wire.Value, error) {
	entry, err := r.announced(ctx, wanted)
	if err != nil {
		return wire.Value{}, err
	}
	if entry.Large.Size() > maxPropertyNames {
		return wire.Value{}, mapi.OverLimit.With("%s is over 1 MiB", wanted.key)
	}
	data, err := io.ReadAll(entry.Large.Open())
	return wire.Value{Kind: wire.Binary, Text: string(data)}, err
}

var typeSuffix = regexp.MustCompile(`0[xX][[:xdigit:]]{4}$`)

// rejoin mends the named keys that had a comma in them. list is the text that the words were cut from.
func rejoin(words []string, list string) (names []string) {
	const maxCommas = 16
	for i := 0; i < len(words); i++ {
		list = list[max(0, strings.Index(list, words[i])):]
		name := words[i]
		if strings.HasPrefix(name, "MAPI_") && !typeSuffix.MatchString(name[max(0, len(name)-6):]) {
			rest := words[i+1 : min(len(words), i+1+maxCommas)]
			last := slices.IndexFunc(rest, func(word string) bool { return typeSuffix.MatchString(word) || strings.HasPrefix(word, "PR_") })
			if last >= 0 && !strings.HasPrefix(rest[last], "PR_") && !strings.HasPrefix(rest[last], "MAPI_") {
				name = list[:strings.Index(list, rest[last])+len(rest[last])]
				i = i + 1 + last
			}
		}
		names = append(names, name)
	}
	return names
}
