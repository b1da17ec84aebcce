// Package pstsim writes Outlook's .pst files, after [MS-PST], for fixtures, the
// demo and benchmarks. It shares no code with the reader.
//
// A File describes folders and items, and Write gives a Result that says where
// each came to lie. The same File always gives the same bytes.
//
// The files follow the format's layers, from the bottom up:
//
//   - space.go, encoding.go, index.go: blocks, pages, allocation maps, the two B-trees, the header
//   - node.go: data trees and subnodes
//   - heap.go, value.go, properties.go, table.go: property contexts and table contexts
//   - names.go, message.go, folder.go, store.go: the name-to-id map, items, folders, the store
//   - fromstore.go: a swapsim store as a File
package pstsim

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"e4l2zimbra/internal/sim/bag"
)

// File describes a file. Its zero value is an empty Unicode .pst.
type File struct {
	Name      string   // the store's; "Personal Folders" by default
	RecordKey [16]byte // by default that of Earlier, or else made from Name
	ANSI      bool
	// CodePage is that of an ANSI file's text, 1252 by default. An item with a
	// PR_MESSAGE_CODEPAGE uses that. A character that it lacks becomes "?".
	CodePage int
	Encoding Encoding
	Password string
	// OST makes an offline store, which needs an Inbox. Like Outlook's it has no entry id for the
	// top, Outbox, Sent or Deleted, and the others end in the counter of a folder's property 0x67F4.
	OST bool
	// Archive ignores every Role but Deleted, which is all that an archive.pst knows.
	Archive bool
	// Hole leaves at least that many bytes unwritten before the first block. The
	// allocation maps in it are left out too, and the header says that they are invalid.
	Hole int64

	Top     Folder    // the top of the user's tree
	Outside []*Folder // beside the top; a default key is "root/" and the name

	// Earlier makes this file a later state of another. Folders and items with a key
	// that is known there keep their node ids, and new ones get ids that it never used.
	Earlier *Result
}

// Role is what a special folder is for.
type Role int

// The roles.
const (
	Inbox Role = iota + 1
	Outbox
	Sent
	Deleted
	Drafts
	Junk
	Calendar
	Contacts
	Tasks
	Notes
	Journal
)

// Folder describes a folder.
type Folder struct {
	// Key names the folder in a Result. By default it is the parent's key, "/" and
	// the name. The top's is "" then, so that "/Inbox" lies in it.
	Key         string
	Name, Class string
	Role        Role
	Props       *bag.Bag // further properties, or ones that replace the writer's, such as a count
	Items       []Item
	Folders     []*Folder // an ancestor among them is listed here too, as a cycle

	Search bool     // a search folder, which has no Items and no Folders
	Finds  []string // the keys of the items that a search folder lists

	// StatedParent, if set, is the key of the folder that the node B-tree falsely gives as the parent.
	StatedParent string
}

// Item describes an item. It is hidden if its flags say that it is associated.
// An attachment that embeds one of its own ancestors is written as a cycle.
type Item struct {
	Key  string // names the item in a Result; by default the folder's key, "#" and the index in Items
	Bag  *bag.Bag
	Make func() *bag.Bag // in place of Bag, for items that would not all fit in memory

	// StatedSize, if set, is the false size that the item's data trees state.
	// Only a value of more than 8,180 bytes is sure to have a data tree.
	StatedSize uint32
}

// Add adds items to the folder, and gives the folder.
func (f *Folder) Add(items ...*bag.Bag) *Folder {
	for _, item := range items {
		f.Items = append(f.Items, Item{Bag: item})
	}
	return f
}

// AddFolder adds a folder of a class such as "IPF.Note", and gives the new folder.
func (f *Folder) AddFolder(name, class string) *Folder {
	child := &Folder{Name: name, Class: class}
	f.Folders = append(f.Folders, child)
	return child
}

// Result says what Write wrote.
type Result struct {
	RecordKey [16]byte
	Size      int64
	Counters  [32]uint32             // the header's rgnid: the last index used, by type of node
	Folders   map[string]*FolderNode // by key
	Items     map[string]*ItemNode   // by key

	Store, Names          Node
	NodePages, BlockPages []Block // of the two B-trees: the leaves first, the root last

	writes uint32 // the header's dwUnique: one more than in the earlier file
}

// Block is the part of a block or page that its checksum covers.
type Block struct {
	Offset int64
	Size   int
}

// Node says where a node or subnode lies.
type Node struct {
	ID     uint32
	Blocks []Block // its heap
	// Subnodes holds what is too large for the heap, such as an attachment's data or a
	// long table's rows, each followed by its data tree. The list of subnodes comes last.
	Subnodes []Block
}

// FolderNode says where a folder's properties and tables lie.
type FolderNode struct {
	Node
	Hierarchy, Contents, Hidden Node
}

// ItemNode says where an item lies.
type ItemNode struct {
	Node
	Recipients, AttachmentTable Node
	Attachments                 []AttachmentNode

	identity [16]byte // gives the default search key and creation time
}

// AttachmentNode says where an attachment lies.
type AttachmentNode struct {
	Node
	Embedded *ItemNode
}

// Write writes the file, replacing any at this path.
func (f *File) Write(path string) (*Result, error) {
	out, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	w := newWriter(f, out)
	w.writeStore()
	w.writeIndex()
	err = cmp.Or(w.err, out.Close())
	if err != nil {
		return nil, fmt.Errorf("writing %s: %w", path, err)
	}
	return w.result, nil
}

// Damage inverts a byte of the block in a written file, so that its checksum fails.
func (b Block) Damage(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	middle, one := b.Offset+int64(b.Size/2), []byte{0}
	_, err = file.ReadAt(one, middle)
	if err == nil {
		_, err = file.WriteAt([]byte{^one[0]}, middle)
	}
	return errors.Join(err, file.Close())
}
