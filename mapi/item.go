// Package mapi is the model of what Outlook stores: items, folders and their
// typed properties. It knows no source.
//
// A source fills in the structs of item.go and folder.go. props.go says how it
// stores a value, and text.go decodes its strings. Large values are a Blob, kept
// in a Spool where they cannot be read in place. errors.go and findings.go have
// the failures that any source may report. The subpackages read Outlook's binary formats.
package mapi

import (
	"e4l2zimbra/finding"
	"e4l2zimbra/mapi/pid"
)

// Item is a message of any class, with everything that hangs on it.
type Item struct {
	ID          string
	Props       Props
	Recipients  []Props
	Attachments []Attachment
	// CodePage is the one that the item's 8-bit text was read in.
	CodePage int
	// SiteCodePage serves text whose bytes are impossible under their label.
	SiteCodePage int
	// Spool takes what a mapping unpacks from the item. Where it is nil, memory does.
	Spool Spool
	// IDsOf gives the id of the item in the same store that an entry id names, if any.
	// It is nil where the form of the source's entry ids has to be guessed.
	IDsOf func(entryID []byte) []string
	// Folded lists the source's own keys, which Props leaves out.
	Folded []finding.PropertyFate
	// Findings tells what could not be read.
	Findings finding.List
}

// Attachment is a file, a link, an OLE object or an embedded item.
type Attachment struct {
	Props    Props
	Embedded *Item
}

// Values of pid.AttachMethod ([MS-OXCMSG] 2.2.2.9).
const (
	AttachByValue          = 1
	AttachByReference      = 2
	AttachByReferenceOnce  = 3
	AttachByReferenceOnly  = 4
	AttachEmbeddedMessage  = 5
	AttachOLE              = 6
	AttachByCloudReference = 7
)

// MessageFlags is the value of pid.MessageFlags ([MS-OXCMSG] 2.2.1.6).
type MessageFlags uint32

// The message flags.
const (
	FlagRead       MessageFlags = 0x01
	FlagUnsent     MessageFlags = 0x08
	FlagHasAttach  MessageFlags = 0x10
	FlagFromMe     MessageFlags = 0x20
	FlagAssociated MessageFlags = 0x40
)

// Flags gives the item's message flags.
func (i *Item) Flags() MessageFlags { return MessageFlags(i.Props.Int(pid.MessageFlags)) }

// Size gives the bytes of text and binary data in the item and all its parts.
func (i *Item) Size() int64 {
	size := i.Props.Size()
	for _, recipient := range i.Recipients {
		size += recipient.Size()
	}
	for _, attachment := range i.Attachments {
		size += attachment.Props.Size()
		if attachment.Embedded != nil {
			size += attachment.Embedded.Size()
		}
	}
	return size
}

// Size gives the bytes of text and binary data in the properties.
func (p Props) Size() (size int64) {
	for _, value := range p {
		size += valueSize(value)
	}
	return size
}

func valueSize(value any) (size int64) {
	switch value := value.(type) {
	case string:
		return int64(len(value))
	case interface{ Size() int64 }:
		return value.Size()
	case []any:
		for _, member := range value {
			size += valueSize(member)
		}
	}
	return size
}
