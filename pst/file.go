// Package pst reads Outlook's .pst files, and .ost files of the same format, as
// [MS-PST] describes them. A file is opened read-only and read by position, so
// any number of goroutines may share it. Every checksum is verified, and damage
// fails only the item or the folder that it lies in.
//
//	file.go      opening, and noticing a file that changes
//	identity.go  telling a newer copy of a file from another file
//	folders.go   the user's tree; roles.go finds its special folders
//	listing.go   a folder's items
//	item.go      a message with its recipients and attachments
//	values.go    stored bytes as typed values; names.go names the named ones
//
// The layers below are internal/ltp (properties and tables) and internal/ndb (nodes and blocks).
package pst

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/pst/internal/ltp"
	"e4l2zimbra/pst/internal/ndb"
)

// The nodes that every file has, and the types of nodes ([MS-PST] 2.4.1, 2.2.2.1).
const (
	storeNode          ndb.NodeID = 0x21
	namesNode          ndb.NodeID = 0x61
	rootFolderNode     ndb.NodeID = 0x122
	receiveFoldersNode ndb.NodeID = 0x62B
	attachmentsNode    ndb.NodeID = 0x671
	recipientsNode     ndb.NodeID = 0x692

	folderType        ndb.NodeType = 0x02
	searchFolderType  ndb.NodeType = 0x03
	messageType       ndb.NodeType = 0x04
	hiddenMessageType ndb.NodeType = 0x08
	subfoldersType    ndb.NodeType = 0x0D
	contentsType      ndb.NodeType = 0x0E
	hiddenType        ndb.NodeType = 0x0F
)

// File is an open file. The ids of its folders and items are their node ids, in decimal.
type File struct {
	nodes *ndb.File
	// codePage serves 8-bit text that names none.
	codePage int
	names    map[uint16]pid.ID
	store    mapi.Props

	// These are nil for a file that is not on disk.
	handle *os.File
	opened fs.FileInfo
}

// Open refuses a file that cannot be read as a whole, and says why.
func Open(path string, codePage int) (*File, error) {
	handle, err := os.Open(path)
	if err != nil {
		return nil, unreadable(err)
	}
	opened, err := handle.Stat()
	if err != nil {
		return nil, errors.Join(unreadable(err), handle.Close())
	}
	f, err := newFile(handle, opened.Size(), codePage)
	if err != nil {
		return nil, errors.Join(err, handle.Close())
	}
	f.handle, f.opened = handle, opened
	return f, nil
}

func newFile(data io.ReaderAt, size int64, codePage int) (_ *File, err error) {
	f := &File{codePage: codePage}
	if f.nodes, err = ndb.Open(data, size); err != nil {
		return nil, explainForFile(err)
	}
	if f.names, err = readNames(f.nodes); err != nil {
		return nil, explainForFile(fmt.Errorf("the names of its properties: %w", err))
	}
	if f.store, err = f.ownProperties(storeNode); err != nil {
		return nil, explainForFile(fmt.Errorf("its own properties: %w", err))
	}
	return f, nil
}

// Close releases the file.
func (f *File) Close() error { return f.handle.Close() }

// Parent gives the folder that holds an item or a folder.
func (f *File) Parent(ctx context.Context, id string) (string, error) {
	return f.read(ctx, func() (string, error) {
		node, err := f.find(id, messageType, hiddenMessageType, folderType)
		if err != nil {
			return "", err
		}
		return idOf(node.Parent), nil
	})
}

// read gives what it has read only if the file is still as it was opened.
func (f *File) read[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var none T
	if err := ctx.Err(); err != nil {
		return none, err
	}
	result, err := read()
	if changed := f.checkUnchanged(); changed != nil {
		return none, changed
	}
	if err != nil {
		return none, explain(err)
	}
	return result, nil
}

// checkUnchanged also asks the header, since Windows may put off updating the time of an open file.
func (f *File) checkUnchanged() error {
	if f.handle == nil {
		return nil
	}
	now, err := f.handle.Stat()
	if err != nil {
		return unreadable(err)
	}
	if now.Size() != f.opened.Size() || !now.ModTime().Equal(f.opened.ModTime()) {
		return mapi.StoreError{Finding: FileChanged.With("")}
	}
	changed, err := f.nodes.HasChanged()
	if err == nil && changed {
		return mapi.StoreError{Finding: FileChanged.With("")}
	}
	return explain(err)
}

func idOf(node ndb.NodeID) string { return strconv.FormatUint(uint64(node), 10) }

// find gives ErrNotFound only where a sound index has no such node of these types.
func (f *File) find(id string, types ...ndb.NodeType) (*ndb.Node, error) {
	number, err := strconv.ParseUint(id, 10, 32)
	if err != nil || !slices.Contains(types, ndb.NodeID(number).Type()) {
		return nil, fmt.Errorf("%w: %q", mapi.ErrNotFound, id)
	}
	node, err := f.nodes.Node(ndb.NodeID(number))
	if errors.Is(err, ndb.ErrNoNode) {
		return nil, fmt.Errorf("%w: %s", mapi.ErrNotFound, id)
	}
	return node, err
}

// eachRow visits one of the file's tables.
func (f *File) eachRow(table ndb.NodeID, visit func(ndb.NodeID, []ltp.Property) error) error {
	node, err := f.nodes.Node(table)
	if err != nil {
		return err
	}
	return ltp.EachRow(node, visit)
}

// ownProperties reads a folder or the store.
func (f *File) ownProperties(id ndb.NodeID) (mapi.Props, error) {
	node, err := f.nodes.Node(id)
	if err != nil {
		return nil, err
	}
	stored, err := ltp.Properties(node)
	if err != nil {
		return nil, err
	}
	return f.newValueReader(mapi.MemorySpool{}, mapi.MaxStructureSize).forItem(stored, f.codePage).props(node, stored)
}
