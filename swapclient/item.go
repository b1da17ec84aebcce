package swapclient

import (
	"context"
	"slices"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/internal/soap"
	"e4l2zimbra/swapclient/internal/wsdl"
	"e4l2zimbra/swapclient/wire"
)

// Item reads a message with its recipients, attachments and embedded messages,
// one call at a time. Large values go to the spool.
func (s *Store) Item(ctx context.Context, id string, spool mapi.Spool) (*mapi.Item, error) {
	item, err := retryAsHTTP10(func() (*mapi.Item, error) { return s.item(ctx, id, spool) })
	s.client.assumptions.noteItem(item, err)
	if err := s.checkSizes(id, item, err); err != nil {
		return nil, err
	}
	return item, nil
}

func (s *Store) item(ctx context.Context, id string, spool mapi.Spool) (*mapi.Item, error) {
	r := &itemReader{Store: s, spool: spool}
	message, err := r.object(ctx, id, messageEntries)
	if err == nil && (message.kind == FolderType || message.kind == StoreType) {
		err = mapi.UnreadableAnswer.With("the object is a folder, not an item")
	}
	if err != nil {
		return nil, err
	}
	return r.message(ctx, message, s.client.options.CodePage)
}

// itemReader holds one item, with all that is inside it, to the limits.
type itemReader struct {
	*Store
	spool    mapi.Spool
	path     []string // the messages being read, outermost first
	children int
	size     int64
	// skipsContent keeps it from asking for a body that the object does not mention.
	skipsContent bool
}

type object struct {
	id      string
	kind    ObjectType
	entries []wire.Entry
	rows    []object // with entries only where they have properties, or no id
	// isInTable is set for a row that came inside a value, not in the listing of its parent.
	isInTable bool
	// isLiteral is set where the values are Python's own, from a table that came as its repr.
	isLiteral bool
}

// About how many entries a message has, and a recipient or an attachment.
const (
	messageEntries = 96
	partEntries    = 24
)

func (r *itemReader) object(ctx context.Context, id string, usualEntries int) (object, error) {
	found := object{id: id}
	call := r.call(wsdl.GetObject, id, r.client.stallTimeout, maxObjectAnswer)
	call.observed = true
	call.entries = usualEntries
	own, _, err := r.getObject(ctx, call, mapi.MaxChildren, func(id string, entries []wire.Entry) error {
		row := object{id: id, kind: TypeOf(entries)}
		if id == "" || slices.ContainsFunc(entries, isProperty) {
			row.entries = slices.Clone(entries)
		}
		found.rows = append(found.rows, row)
		return nil
	})
	r.children += len(found.rows)
	r.size += own.size
	switch {
	case err != nil:
		return found, err
	case !slices.ContainsFunc(own.entries, hasValue):
		return found, mapi.EmptyAnswer.With("it has no entries of the object that was asked for")
	case r.children > mapi.MaxChildren:
		return found, mapi.ErrTooManyChildren
	case r.size > maxInlineSize:
		return found, errInlineSize
	}
	found.entries, found.kind = own.entries, TypeOf(own.entries)
	return found, nil
}

func hasValue(entry wire.Entry) bool {
	return !soap.IsObjectID(entry.Key) && (!isEmpty(entry.Value) || !soap.IsZero(entry.Status))
}

func (r *itemReader) message(ctx context.Context, message object, codePage int) (*mapi.Item, error) {
	r.path = append(r.path, message.id)
	if len(r.path) > mapi.MaxEmbedding {
		return nil, mapi.ErrTooDeep
	}
	defer func() { r.path = r.path[:len(r.path)-1] }()
	if err := r.decodeOwn(ctx, &message); err != nil {
		return nil, err
	}
	builder := r.client.builder(r.spool)
	builder.CodePage = codePage
	item, err := builder.Item(message.id, message.entries)
	if err != nil {
		return nil, err
	}
	for _, row := range message.rows {
		if err := r.addChild(ctx, builder, item, row); err != nil {
			return nil, err
		}
	}
	if err := item.CheckChildren(); err != nil {
		return nil, err
	}
	return item, nil
}

// decodeOwn leaves a message with its own values, whole and with the dialect undone.
func (r *itemReader) decodeOwn(ctx context.Context, message *object) error {
	if err := r.fetchLarge(ctx, message, pid.ID{}); err != nil {
		return err
	}
	if err := r.takeTables(message); err != nil {
		return err
	}
	return r.client.decodeValues(message)
}

func (r *itemReader) addChild(ctx context.Context, builder *wire.Builder, item *mapi.Item, row object) error {
	child, err := r.child(ctx, row)
	if err != nil {
		return err
	}
	if child.kind == attachmentType {
		return r.addAttachment(ctx, builder, item, child)
	}
	if child.kind != recipientType && child.kind != distListType {
		return mapi.UnreadableChild.With("object %s has type %d, so it is neither", printable(child.id), child.kind)
	}
	if err := r.fetchLarge(ctx, &child, pid.ID{}); err != nil {
		return err
	}
	if err := r.client.decodeValues(&child); err != nil {
		return err
	}
	props, err := builder.Part(child.entries)
	item.Recipients = append(item.Recipients, props)
	return err
}

func (r *itemReader) addAttachment(ctx context.Context, builder *wire.Builder, item *mapi.Item, source object) (err error) {
	var attachment mapi.Attachment
	var placeholder pid.ID
	if len(source.rows) > 1 {
		return mapi.UnreadableChild.With("attachment %s has %d objects in it", printable(source.id), len(source.rows))
	}
	if len(source.rows) == 1 {
		placeholder = pid.AttachData // in MAPI it stands for the embedded message
	}
	if err := r.fetchLarge(ctx, &source, placeholder); err != nil {
		return err
	}
	if err := r.takeEmbedded(&source); err != nil {
		return err
	}
	if len(source.rows) == 1 {
		if attachment.Embedded, err = r.embedded(ctx, item, source.rows[0]); err != nil {
			return err
		}
	}
	if err := r.client.decodeValues(&source); err != nil {
		return err
	}
	if attachment.Props, err = builder.Part(source.entries); err != nil {
		return err
	}
	if err := item.Attach(attachment); err != nil {
		return err
	}
	return r.checkAttachment(item, attachment.Props)
}

func (r *itemReader) embedded(ctx context.Context, outer *mapi.Item, row object) (*mapi.Item, error) {
	message, err := r.child(ctx, row)
	if err != nil {
		return nil, err
	}
	if message.kind != MessageType && message.kind != unknownType {
		return nil, mapi.UnreadableChild.With("object %s in an attachment has type %d", printable(message.id), message.kind)
	}
	return r.message(ctx, message, outer.CodePage)
}

// Properties reads some properties of a message, without its recipients and
// attachments. That takes one call, unless one of them is a large value.
func (s *Store) Properties(ctx context.Context, id string, spool mapi.Spool, wanted []pid.ID) (*mapi.Item, error) {
	return retryAsHTTP10(func() (*mapi.Item, error) {
		r := &itemReader{Store: s, spool: spool, skipsContent: true}
		message, err := r.object(ctx, id, messageEntries)
		if err == nil {
			err = r.addNamed(ctx, &message)
		}
		if err != nil {
			return nil, err
		}
		r.dropLarge(&message, wanted)
		if err := r.decodeOwn(ctx, &message); err != nil {
			return nil, err
		}
		return s.client.builder(spool).Item(id, message.entries)
	})
}

// dropLarge removes the entries that announce or may stand in for a large value, unless that is wanted.
func (r *itemReader) dropLarge(o *object, wanted []pid.ID) {
	usual := o.usualStatus()
	o.entries = slices.DeleteFunc(slices.Clone(o.entries), func(entry wire.Entry) bool {
		if isPropertyNames(entry.Key) {
			return true
		}
		mayBeLarge := r.isAnnounced(&entry, usual) || r.placeholderStyle(o, &entry) != ""
		return mayBeLarge && !slices.Contains(wanted, entry.Property())
	})
}
