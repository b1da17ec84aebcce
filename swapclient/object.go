package swapclient

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/dialect"
	"e4l2zimbra/swapclient/internal/soap"
	"e4l2zimbra/swapclient/internal/wsdl"
	"e4l2zimbra/swapclient/wire"
)

const PublicStore = "PUB::"

// The objects that have the same id in every store.
const (
	storeID      = "SEID::MsgStore"
	rootID       = "SEID::RootFolder"
	topID        = "SEID::IPMSubtreeFolder"
	otherTopID   = "IPM::SubtreeFolder"
	inboxID      = "SEID::InboxFolder"
	tempID       = "SEID::TempFolder"
	netInboxID   = "SEID::NetFolderInbox"
	fixedIDInfix = "::"
)

// Store reads one user's objects. It is safe for concurrent use.
type Store struct {
	client  *Client
	dialect *dialect.Dialect // the client's
	name    string
	login   Login

	mu      sync.Mutex
	folders map[string]bool // learnt by Folders; true for the top folder
	sizes   sizeCounts
}

// Store gives a user's store, or the PublicStore. It makes no call.
func (c *Client) Store(name string, login Login) *Store {
	return &Store{client: c, dialect: c.dialect, name: name, login: login}
}

func (s *Store) call(operation, id string, timeout time.Duration, limit int64) call {
	return call{operation: operation, args: wsdl.Arguments{Store: s.name, Object: id}, login: s.login, timeout: timeout, limit: limit}
}

// ObjectType is MAPI's.
type ObjectType int64

const (
	unknownType    ObjectType = 0
	StoreType      ObjectType = 1
	FolderType     ObjectType = 3
	MessageType    ObjectType = 5
	recipientType  ObjectType = 6
	attachmentType ObjectType = 7
	distListType   ObjectType = 8 // a recipient that is a list
)

// String takes for a message whatever is not plainly something else.
func (t ObjectType) String() string {
	names := map[ObjectType]string{StoreType: "store", FolderType: "folder", recipientType: "recipient", distListType: "recipient", attachmentType: "attachment"}
	return cmp.Or(names[t], "message")
}

// TypeOf gives an object's or a row's type, as it says or as its properties show.
func TypeOf(entries []wire.Entry) ObjectType {
	if number := wire.ValueOf(entries, "Type").Number(); number != 0 {
		return ObjectType(number)
	}
	shown := unknownType
	for _, entry := range entries {
		switch entry.Property() {
		case pid.AttachMethod, pid.AttachData, pid.AttachNum:
			return attachmentType
		case pid.RecipientType:
			return recipientType
		case pid.ContentCount, pid.ContainerClass:
			return FolderType
		case pid.ObjectType:
			shown = ObjectType(entry.Value.Number())
		}
	}
	return shown
}

// objectReader sorts the rows of a GetObject answer into the object's own entries and its children.
type objectReader struct {
	wanted string
	client *Client
	own    entryList
	child  func(id string, entries []wire.Entry) error // the id is empty for a row that has none
	count  rowCounter
	groups int
}

func (o *objectReader) isWanted(id string) bool {
	text := wire.DecodeText(id, o.client.options.CodePage)
	return id == o.wanted || text == o.wanted || isTopID(text) && isTopID(o.wanted)
}

func isTopID(id string) bool {
	id = strings.TrimPrefix(id, PublicStore)
	return strings.EqualFold(id, topID) || strings.EqualFold(id, otherTopID) || id == "IPMSubtreeFolder"
}

// startsRow cuts a flat list at each further ObjectId. The object's own need not come first, or at all.
func (o *objectReader) startsRow(row *entryList, next wire.Entry) bool {
	if !soap.IsObjectID(next.Key) {
		return false
	}
	id := next.Value.Word()
	if row.id != "" {
		return id != row.id
	}
	return o.groups == 0 && !row.nested && !o.isWanted(id)
}

func (o *objectReader) isOwn(row *entryList) bool {
	if row.id == "" {
		return !o.looksLikeRow(row)
	}
	if o.isWanted(row.id) {
		return true
	}
	// The server may answer for a fixed id under the object's true one.
	if o.groups > 0 || row.nested || !strings.Contains(o.wanted, fixedIDInfix) || o.isWanted(wire.ValueOf(row.entries, "ParentId").Word()) {
		return false
	}
	kind := TypeOf(row.entries)
	return kind == FolderType || kind == StoreType
}

// looksLikeRow reports whether entries that name no object are a child's all the same.
func (o *objectReader) looksLikeRow(row *entryList) bool {
	if o.groups == 0 && !row.nested {
		return false
	}
	kind := TypeOf(row.entries)
	isNumbered := slices.ContainsFunc(row.entries, func(e wire.Entry) bool { return e.Key == "ItemNo" })
	if row.nested {
		return kind != unknownType || isNumbered
	}
	ownKind := TypeOf(o.own.entries[:min(len(o.own.entries), 256)])
	return ownKind != unknownType && (kind != unknownType && kind != ownKind || isNumbered)
}

func (o *objectReader) take(row *entryList) error {
	own := o.isOwn(row)
	o.groups++
	if own {
		if o.own.entries == nil {
			o.own, row.entries = *row, nil
			return nil
		}
		o.own.entries = append(o.own.entries, row.entries...)
		return o.own.grow(row.size)
	}
	id := wire.DecodeText(row.id, o.client.options.CodePage)
	if id == "" {
		o.count.limit--
		if o.count.limit < 0 {
			return mapi.OverLimit.With("too many rows without an id")
		}
	} else if isNew, err := o.count.isNew(id); !isNew {
		return err
	}
	return o.child(id, row.entries)
}

// getObject gives an object's own entries, and hands on each distinct row.
func (s *Store) getObject(ctx context.Context, call call, maxRows int, child func(id string, entries []wire.Entry) error) (entryList, soap.Summary, error) {
	o := &objectReader{wanted: call.args.Object, client: s.client, child: child, count: rowCounter{limit: maxRows}}
	rows := &grouper{startsRow: o.startsRow, take: o.take, spare: make([]wire.Entry, 0, call.entries)}
	summary, err := s.client.decode(ctx, call, rows)
	if err == nil {
		err = rows.finish()
	}
	if err == nil && o.groups == 0 {
		err = s.client.noEntries(summary)
	}
	return o.own, summary, err
}

// noEntries keeps an answer without entries from passing for an empty object.
func (c *Client) noEntries(summary soap.Summary) error {
	if summary.Strays > 0 {
		c.assumptions.contradict(listingsAreWhole, "an answer had data, but no key/value entries")
		return mapi.UnreadableAnswer.With("it has data, but no key/value entries")
	}
	if summary.Message == "" {
		return mapi.EmptyAnswer.With("it has no entries")
	}
	return mapi.EmptyAnswer.With("its message: %s", printable(summary.Message))
}

// RawObject is an answer to GetObject as it came.
type RawObject struct {
	Entries []wire.Entry
	Rows    [][]wire.Entry // without repeats
}

// Raw reads any object without typing or folding its entries, and without its large values.
func (s *Store) Raw(ctx context.Context, id string) (*RawObject, error) {
	return s.raw(ctx, id, listingTimeout(-1))
}

func (s *Store) raw(ctx context.Context, id string, timeout time.Duration) (*RawObject, error) {
	return retryAsHTTP10(func() (*RawObject, error) {
		var rows [][]wire.Entry
		own, _, err := s.getObject(ctx, s.call(wsdl.GetObject, id, timeout, maxObjectAnswer), maxRows, func(_ string, entries []wire.Entry) error {
			rows = append(rows, slices.Clone(entries))
			return nil
		})
		if err != nil {
			return nil, err
		}
		return &RawObject{own.entries, rows}, nil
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
