package pst

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/pst/internal/ltp"
	"e4l2zimbra/pst/internal/ndb"
)

// headerItem is dispidHeaderItem, with which Outlook marks mail that it has yet to download.
var headerItem = pid.ID{Set: pid.SetCommon, Number: 0x8578}

// Item reads a message with its recipients, attachments and embedded messages. Large values go to the spool.
func (f *File) Item(ctx context.Context, id string, spool mapi.Spool) (*mapi.Item, error) {
	return f.read(ctx, func() (*mapi.Item, error) {
		node, err := f.find(id, messageType, hiddenMessageType)
		if err != nil {
			return nil, err
		}
		reader := itemReader{ctx: ctx, values: f.newItemValueReader(spool)}
		item, err := reader.message(node, f.codePage, 0)
		if err == nil && item.Props.Int(headerItem) != 0 {
			return nil, mapi.HeaderOnly.With("")
		}
		return item, err
	})
}

// Properties reads only some of a message's own properties.
func (f *File) Properties(ctx context.Context, id string, spool mapi.Spool, wanted []pid.ID) (*mapi.Item, error) {
	return f.read(ctx, func() (*mapi.Item, error) {
		node, err := f.find(id, messageType, hiddenMessageType)
		if err != nil {
			return nil, err
		}
		stored, err := ltp.Properties(node)
		if err != nil {
			return nil, err
		}
		values := f.newItemValueReader(spool).forItem(stored, f.codePage)
		item := &mapi.Item{ID: id}
		item.Props, err = values.props(node, slices.DeleteFunc(stored, func(p ltp.Property) bool { return !slices.Contains(wanted, f.nameOf(p)) }))
		values.text.Finish(item)
		return item, err
	})
}

// newItemValueReader allows for an item that holds the same large attachment a few times, which a file stores once.
func (f *File) newItemValueReader(spool mapi.Spool) valueReader {
	return f.newValueReader(spool, 16*f.nodes.Size)
}

// itemReader holds one item, with all that is inside it, to the limits.
type itemReader struct {
	ctx      context.Context
	values   valueReader
	children int
}

func (r *itemReader) message(node *ndb.Node, codePage, depth int) (*mapi.Item, error) {
	if depth >= mapi.MaxEmbedding {
		return nil, mapi.ErrTooDeep
	}
	stored, err := ltp.Properties(node)
	if err != nil {
		return nil, err
	}
	values := r.values.forItem(stored, codePage)
	item := &mapi.Item{ID: idOf(node.ID), IDsOf: values.idsOf}
	if item.Props, err = values.props(node, stored); err != nil {
		return nil, err
	}
	err = r.eachChild(node, recipientsNode, func(table *ndb.Node, _ ndb.NodeID, row []ltp.Property) error {
		recipient, err := values.props(table, row)
		item.Recipients = append(item.Recipients, recipient)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("its recipients: %w", err)
	}
	err = r.eachChild(node, attachmentsNode, func(_ *ndb.Node, id ndb.NodeID, _ []ltp.Property) error {
		attachment, err := r.attachment(values, node, id, depth)
		if err != nil {
			return fmt.Errorf("attachment %d: %w", len(item.Attachments)+1, err)
		}
		return item.Attach(attachment)
	})
	if err != nil {
		return nil, err
	}
	values.text.Finish(item)
	return item, item.CheckChildren()
}

// eachChild visits a table that a message has only if it needs it.
func (r *itemReader) eachChild(message *ndb.Node, tableID ndb.NodeID, visit func(table *ndb.Node, id ndb.NodeID, row []ltp.Property) error) error {
	table, err := message.Subnode(tableID)
	if errors.Is(err, ndb.ErrNoNode) {
		return nil
	} else if err != nil {
		return err
	}
	return ltp.EachRow(table, func(id ndb.NodeID, row []ltp.Property) error {
		r.children++
		if r.children > mapi.MaxChildren {
			return mapi.ErrTooManyChildren
		}
		return cmp.Or(r.ctx.Err(), visit(table, id, row))
	})
}

func (r *itemReader) attachment(values valueReader, message *ndb.Node, id ndb.NodeID, depth int) (attachment mapi.Attachment, err error) {
	node, err := message.Subnode(id)
	if err != nil {
		return attachment, err
	}
	stored, err := ltp.Properties(node)
	if err != nil {
		return attachment, err
	}
	isEmbedded := slices.ContainsFunc(stored, func(p ltp.Property) bool {
		return values.nameOf(p) == pid.AttachMethod && numberOf(p) == mapi.AttachEmbeddedMessage
	})
	at := slices.IndexFunc(stored, func(p ltp.Property) bool { return values.nameOf(p) == pid.AttachData && p.Type == pid.Object })
	if isEmbedded && at >= 0 {
		if attachment.Embedded, err = r.embedded(node, stored[at], values.text.CodePage(pid.Subject), depth+1); err != nil {
			return attachment, err
		}
		stored = slices.Delete(stored, at, at+1)
	}
	attachment.Props, err = values.props(node, stored)
	return attachment, err
}

func (r *itemReader) embedded(attachment *ndb.Node, object ltp.Property, codePage, depth int) (*mapi.Item, error) {
	reference, err := object.Value()
	if err != nil {
		return nil, err
	}
	node, err := objectNode(attachment, reference)
	if err != nil {
		return nil, err
	}
	return r.message(node, codePage, depth)
}
