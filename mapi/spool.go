package mapi

import (
	"bytes"
	"io"
)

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
