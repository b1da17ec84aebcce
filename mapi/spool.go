package mapi

import (
	"bytes"
	"io"
)

// Spool keeps the large values of one item until the item has been delivered.
type Spool interface {
	// Keep stores what write produces. Calls do not overlap.
	Keep(write func(io.Writer) error) (Blob, error)
}

// UseSpool says where a mapping may keep what it unpacks from the item, or from one embedded in it.
func (i *Item) UseSpool(spool Spool) {
	i.Spool = spool
	for _, attachment := range i.Attachments {
		if attachment.Embedded != nil {
			attachment.Embedded.UseSpool(spool)
		}
	}
}

// MemorySpool serves an item that is in memory anyway.
type MemorySpool struct{}

// Keep implements Spool.
func (MemorySpool) Keep(write func(io.Writer) error) (Blob, error) {
	var kept bytes.Buffer
	err := write(&kept)
	return BlobOf(kept.Bytes()), err
}
