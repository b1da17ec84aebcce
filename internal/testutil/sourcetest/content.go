package sourcetest

import (
	"strings"
	"time"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
)

// Folder is one that the store must have. It may have other, empty ones.
type Folder struct {
	Name, Class string
	Parent      string // a name; empty at the top
	Role        mapi.Role
	Items       []Item
}

// Item is a message as it is stored, and as it must be read.
type Item struct {
	Subject string
	Stored  *bag.Bag
	Want    *mapi.Item
}

// Content gives the folders to store, parents first. The site's code page is 1252.
func Content() []Folder {
	return []Folder{
		{Name: "Inbox", Class: "IPF.Note", Role: mapi.RoleInbox, Items: []Item{everyType(), largeValues()}},
		{Name: "Pläne", Class: "IPF.Note", Parent: "Inbox", Items: []Item{eightBit()}},
		{Name: "Empty", Class: "IPF.Note", Parent: "Pläne"},
		{Name: "Contacts", Class: "IPF.Contact", Role: mapi.RoleContacts, Items: []Item{newItem("Anna", "IPM.Contact", mapi.FlagRead)}},
	}
}

func newItem(subject, class string, flags mapi.MessageFlags) Item {
	delivered := time.Date(2006, 11, 30, 13, 14, 56, 0, time.UTC)
	return Item{
		subject,
		bag.New().Set(0x001A001F, class).Set(0x0037001F, subject).Set(0x0E070003, int(flags)).Set(0x0E060040, delivered.Add(time.Second/2)),
		&mapi.Item{CodePage: 1252, Props: mapi.Props{
			pid.MessageClass: class, pid.Subject: subject, pid.MessageFlags: int64(flags), pid.MessageDeliveryTime: delivered,
		}},
	}
}

func (i Item) set(key bag.Key, stored any, id pid.ID, want any) {
	i.Stored.Put(key, stored)
	i.Want.Props[id] = want
}

func everyType() Item {
	const common = "00062008-0000-0000-C000-000000000046"
	item := newItem("Grüße 😀", "IPM.Note", 0)
	item.set(bag.Tag(0x1000001F), "Two\r\nlines", pid.Body, "Two\r\nlines")
	item.set(bag.Tag(0x300B0102), []byte("\x00\x01\xff"), pid.SearchKey, mapi.BlobOfString("\x00\x01\xff"))
	item.set(bag.Tag(0x68010003), -2, pid.ID{Number: 0x6801}, int64(-2))
	item.set(bag.Tag(0x68020014), int64(1<<40), pid.ID{Number: 0x6802}, int64(1<<40))
	item.set(bag.Tag(0x68030005), 0.5, pid.ID{Number: 0x6803}, 0.5)
	item.set(bag.Key{Set: common, ID: 0x8506, Type: 0x000B}, true, pid.Private, true)
	item.set(bag.Key{Set: bag.PublicStrings, Name: "Keywords", Type: 0x101F}, []string{"a, b", "ü"}, pid.Keywords, []any{"a, b", "ü"})
	item.set(bag.Key{Set: bag.PublicStrings, Name: "Cost", Type: 0x001F}, "12 €", pid.ID{Set: pid.SetPublicStrings, Name: "Cost"}, "12 €")
	return item
}

func largeValues() Item {
	item := newItem("Large values", "IPM.Note", mapi.FlagRead|mapi.FlagHasAttach)
	body := strings.Repeat("Grüße aus Köln\r\n", 20_000)
	item.set(bag.Tag(0x1000001F), body, pid.Body, mapi.LongText{Blob: mapi.BlobOfString(body)})
	for _, data := range []string{strings.Repeat("\x00\x01\xfe", 100_001), ""} {
		item.Stored.Attachments = append(item.Stored.Attachments, bag.New().Set(0x37050003, mapi.AttachByValue).Set(0x37010102, []byte(data)))
		item.Want.Attachments = append(item.Want.Attachments, mapi.Attachment{Props: mapi.Props{pid.AttachData: mapi.BlobOfString(data)}})
	}
	return item
}

// eightBit has a recipient and an embedded message that inherit its code page.
func eightBit() Item {
	const stored, want = "\xc8\xe2\xe0\xed", "Иван"
	item, inner := newItem("8-bit text", "IPM.Note", mapi.FlagHasAttach), newItem("Inner", "IPM.Note", 0)
	item.set(bag.Tag(0x3FFD0003), 1251, pid.MessageCodePage, int64(1251))
	for _, message := range []Item{item, inner} {
		message.set(bag.Tag(0x1000001E), stored, pid.Body, want)
		message.Want.CodePage = 1251
	}
	item.Stored.Recipients = []*bag.Bag{bag.New().Set(0x0C150003, 1).Set(0x3001001E, stored)}
	item.Want.Recipients = []mapi.Props{{pid.RecipientType: int64(1), pid.DisplayName: want}}
	attachment := bag.New().Set(0x37050003, mapi.AttachEmbeddedMessage)
	attachment.Embedded = inner.Stored
	item.Stored.Attachments = []*bag.Bag{attachment}
	item.Want.Attachments = []mapi.Attachment{{Embedded: inner.Want}}
	return item
}
