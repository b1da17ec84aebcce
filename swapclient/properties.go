package swapclient

import (
	"context"
	"slices"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/wire"
)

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

// Parent gives the id of the folder that holds an object, or none if the server does not say.
func (s *Store) Parent(ctx context.Context, id string) (string, error) {
	object, err := s.Raw(ctx, id)
	if err != nil {
		return "", err
	}
	err = s.client.decodeLeniently(id, object.Entries)
	return s.client.word(wire.ValueOf(object.Entries, "ParentId")), err
}
