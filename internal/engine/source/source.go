// Package source reads stores of any kind, with one pool of workers for all mailboxes.
//
// A Backend reads one store, and is all that a kind of source has to provide. A
// Store (store.go) wraps it, with the retries (host.go) and the limiter (limiter.go) of its
// Host, which is one server or one file. The Pool (pool.go) has what all hosts
// share: the workers, the byte budget, the spool (spool.go) and the rate limits (rates.go).
// guess.go estimates a folder's size, and picks items for a sample.
//
// docs/internals/architecture.md says how to add a kind of source.
package source

import (
	"context"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
)

// Backend reads one store. It is safe for concurrent use, never retries, and
// stops when ctx ends. Its errors wrap the causes of package mapi, or are findings.
type Backend interface {
	// Folders gives the user's tree, parents first. The first is the top folder
	// itself, whose children have no ParentID. If it needs the Inbox's listing to
	// find the special folders, it asks list, which may refuse.
	Folders(ctx context.Context, list mapi.Lister) ([]mapi.Folder, error)
	// List gives a folder's properties and items. expectedRows may set a
	// time-out, and may be mapi.UnknownRows.
	List(ctx context.Context, folder string, expectedRows int) (*mapi.Listing, error)
	// Item reads a message with its recipients, attachments and embedded messages.
	// A large value goes to the spool, unless it can be read in place.
	Item(ctx context.Context, id string, spool mapi.Spool) (*mapi.Item, error)
	// Properties is Item, but may leave out all except the wanted properties.
	Properties(ctx context.Context, id string, spool mapi.Spool, wanted []pid.ID) (*mapi.Item, error)
	// Parent gives the id of the folder that holds an item or a folder, or none if the source does not say.
	Parent(ctx context.Context, id string) (string, error)
}

// Replaceable is a Backend that its name does not identify, such as a file.
type Replaceable interface {
	// Identity gives a short text that says which store this is, and how new.
	Identity(ctx context.Context) (string, error)
	// Continues fails unless this is the store that gave the identity, or a newer copy of it.
	Continues(earlierIdentity string) error
	// MayBeCopy also holds for an older copy.
	MayBeCopy(identity string) bool
}
