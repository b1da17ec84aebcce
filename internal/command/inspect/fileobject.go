package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/mapi"
)

// fileObject reads a folder or an item of a file, whose values are typed already.
func (s *Store) fileObject(ctx context.Context, id string) (*Object, error) {
	listing, err := s.source.List(ctx, id, mapi.UnknownRows)
	if err == nil {
		return folderObject(id, listing), nil
	}
	if !errors.Is(err, mapi.ErrNotFound) {
		return nil, err
	}
	if _, err := s.source.Parent(ctx, id); errors.Is(err, mapi.ErrNotFound) {
		return nil, &config.Error{Problem: fmt.Sprintf("%s has no folder or item with the id %q", s.row.Source, id)}
	}
	r := &objectReader{Store: s, room: maxChildren}
	object := &Object{ID: id, Type: messageType}
	item, fates := r.migrate(ctx, object)
	byName := map[string]finding.PropertyFate{}
	for _, fate := range fates {
		byName[fate.Property] = fate
	}
	r.fillFromItem(object, &item, byName)
	return object, context.Cause(ctx)
}

func folderObject(id string, listing *mapi.Listing) *Object {
	object := &Object{ID: id, Type: "folder", Keys: typedKeys(listing.Props, "", nil)}
	for _, row := range listing.Rows {
		object.Rows = append(object.Rows, Row{ID: row.ID, Class: row.Class, Date: row.Delivered, Subject: human.Clip(row.Subject, valueLength)})
	}
	if listing.Shortfall != nil {
		object.Findings = finding.List{*listing.Shortfall}
	}
	return object
}

func (r *objectReader) fillFromItem(object *Object, item *mapi.Item, fates map[string]finding.PropertyFate) {
	object.Keys = typedKeys(item.Props, "", fates)
	addChild := func(kind string, index int, props mapi.Props, embedded *mapi.Item) {
		r.room--
		if r.room < 0 {
			object.LeftOff++
			return
		}
		child := &Object{ID: strconv.Itoa(index + 1), Type: kind, Keys: typedKeys(props, kind+" ", fates)}
		if embedded != nil {
			child.Children = []*Object{{Type: messageType}}
			r.fillFromItem(child.Children[0], embedded, nil)
		}
		object.Children = append(object.Children, child)
	}
	for i, recipient := range item.Recipients {
		addChild("recipient", i, recipient, nil)
	}
	for i, attachment := range item.Attachments {
		addChild("attachment", i, attachment.Props, attachment.Embedded)
	}
}

// typedKeys finds each property's fate under its name with the prefix.
func typedKeys(props mapi.Props, prefix string, fates map[string]finding.PropertyFate) []Key {
	keys := []Key{}
	for id, value := range props {
		fate := fates[prefix+id.String()]
		kind, text := showTyped(value)
		keys = append(keys, Key{Key: id.String(), WireType: kind, Value: human.Clip(text, valueLength), Fate: fate.Fate, Field: fate.Field})
	}
	slices.SortFunc(keys, func(a, b Key) int { return cmp.Compare(a.Key, b.Key) })
	return keys
}

func showTyped(value any) (kind, text string) {
	switch value := value.(type) {
	case mapi.LongText:
		return "string", human.Bytes(value.Size())
	case mapi.Blob:
		start, _ := value.Head(valueLength) // the size is shown in any case
		return "binary", fmt.Sprintf("%s: %X", human.Bytes(value.Size()), start)
	case time.Time:
		return "time", value.Format(time.RFC3339)
	case []any:
		var members []string
		for _, member := range value[:min(len(value), valueLength)] {
			_, text := showTyped(member)
			members = append(members, text)
		}
		return "list", "[" + strings.Join(members, ", ") + "]"
	}
	return fmt.Sprintf("%T", value), fmt.Sprint(value)
}
