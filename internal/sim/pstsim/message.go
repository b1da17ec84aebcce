package pstsim

import (
	"crypto/sha256"
	"fmt"
	"math"
	"regexp"
	"slices"
	"time"
	"unicode/utf8"

	"e4l2zimbra/internal/sim/bag"
)

const (
	tagClass          = 0x001A001F
	tagSubject        = 0x0037001F
	tagDelivered      = 0x0E060040
	tagFlags          = 0x0E070003
	tagSize           = 0x0E080003
	tagAttachSize     = 0x0E200003
	tagCreated        = 0x30070040
	tagModified       = 0x30080040
	tagSearchKey      = 0x300B0102
	tagAttachObject   = 0x3701000D
	tagAttachMethod   = 0x37050003
	tagAttachPosition = 0x370B0003
	tagCodePage       = 0x3FFD0003

	flagRead           = 0x01
	flagHasAttachments = 0x10
	flagAssociated     = 0x40

	attachByValue  = 1
	attachEmbedded = 5
	attachOLE      = 6

	attachmentTableID = 0x671
	recipientTableID  = 0x692
)

// writeItem writes an item, and adds it to one of its folder's tables.
func (w *writer) writeItem(item Item, folder *openFolder) {
	source := item.Bag
	if item.Make != nil {
		source = item.Make()
	}
	if w.result.Items[item.Key] != nil {
		w.fail(fmt.Errorf("two items have the key %q", item.Key))
	}
	flags := source.Int(tagFlags)
	kind, rows := uint32(messageType), folder.contents
	if flags&flagAssociated != 0 {
		kind, rows = hiddenMessageType, folder.hidden
	} else if flags&flagRead == 0 {
		folder.unread++
	}

	known := w.earlier.Items[item.Key]
	if known == nil || known.ID&typeMask != kind {
		// The content counts, so that what two copies of a file add under one key and id still differs.
		delivered, _ := source.Get(tagDelivered).(time.Time)
		seed := fmt.Appendf(nil, "%x %q %q %d %d", w.result.RecordKey, item.Key, source.Text(tagSubject), delivered.Unix(), source.Size())
		known = &ItemNode{Node: Node{ID: w.newNodeID(kind)}, identity: digest(seed)}
	}
	created := time.Date(2005, 1, 1, 0, 0, int(le.Uint32(known.identity[:])%1e8), 0, time.UTC)
	defaults := bag.New().Set(tagCreated, created).Set(tagSearchKey, known.identity[:])

	s := w.newScope()
	s.statedSize = item.StatedSize
	m := &message{node: s.newNode(known.ID), source: source}
	place := m.write(withDefaults(source, defaults))
	place.Node = m.finish(folder.id)
	place.identity = known.identity
	w.result.Items[item.Key] = place
	if item.StatedSize != 0 && !s.hasTree {
		w.fail(fmt.Errorf("item %q has no data tree whose size could be wrong", item.Key))
	}
	rows.text = s.text
	rows.addRow(known.ID, m.props)
}

func digest(data []byte) [16]byte {
	sum := sha256.Sum256(data)
	return [16]byte(sum[:])
}

// withDefaults gives a new bag with the properties of b, and those of defaults that b lacks.
func withDefaults(b, defaults *bag.Bag) *bag.Bag {
	merged := &bag.Bag{Props: append(make([]bag.Prop, 0, len(b.Props)+8), b.Props...)}
	for _, p := range defaults.Props {
		if b.Find(p.Key).Value == nil {
			merged.Put(p.Key, p.Value)
		}
	}
	return merged
}

// totalSize gives about how many bytes a bag and all below it take, as far as a property can say it.
func totalSize(b *bag.Bag, ancestors ...*bag.Bag) int64 {
	if b == nil || slices.Contains(ancestors, b) {
		return 0
	}
	ancestors = append(ancestors, b)
	size := b.Size() + totalSize(b.Embedded, ancestors...)
	for _, child := range slices.Concat(b.Recipients, b.Attachments) {
		size += totalSize(child, ancestors...)
	}
	return min(size, math.MaxInt32)
}

// message is an item or embedded message that is being written.
type message struct {
	*node
	source *bag.Bag
	outer  *message // in which it is embedded
	props  []property
}

// write writes the message with these properties, which it may change. The caller finishes the node.
func (m *message) write(own *bag.Bag) *ItemNode {
	if number := own.Int(tagCodePage); number != 0 {
		if page, err := newCodePage(int(number)); err == nil {
			m.text = page
		}
	}
	flags := 0
	if len(m.source.Attachments) > 0 {
		flags = flagHasAttachments
	}
	own = withDefaults(own, bag.New().Set(tagFlags, flags).Set(tagSize, totalSize(m.source)))
	markSubject(own)
	m.props = m.properties(own)
	m.writeProperties(m.props)

	place := &ItemNode{Recipients: m.writeRecipients()}
	if len(m.source.Attachments) > 0 {
		rows := m.newNode(attachmentTableID).newTable(attachmentColumns)
		for _, attachment := range m.source.Attachments {
			place.Attachments = append(place.Attachments, m.writeAttachment(attachment, rows))
		}
		place.AttachmentTable = rows.close().finishIn(m.node)
	}
	return place
}

var subjectPrefix = regexp.MustCompile(`^\pL{1,3}: `)

// markSubject puts two characters before the subject that give the length of its prefix, [MS-PST] 2.5.3.1.1.1.
func markSubject(b *bag.Bag) {
	subject := b.Text(tagSubject)
	if subject == "" {
		return
	}
	mark := string([]byte{1, byte(utf8.RuneCountInString(subjectPrefix.FindString(subject)) + 1)})
	b.Put(b.Find(bag.Tag(tagSubject)).Key, mark+subject)
}

// writeRecipients writes the recipient table, with a column for every property that a recipient has.
func (m *message) writeRecipients() Node {
	var (
		tags  []uint32
		lists [][]property
	)
	for _, recipient := range m.source.Recipients {
		list := m.properties(recipient)
		lists = append(lists, list)
		for _, p := range list {
			tags = append(tags, uint32(p.id)<<16|uint32(p.typ))
		}
	}
	// Where recipients differ, Unicode comes before 8-bit text and so decides the column's type.
	slices.Sort(tags)
	slices.Reverse(tags)
	rows := m.newNode(recipientTableID).newTable(append(tags, recipientColumns...))
	for i, list := range lists {
		rows.addRow(uint32(i), list)
	}
	return rows.close().finishIn(m.node)
}

func (m *message) writeAttachment(source *bag.Bag, rows *table) (place AttachmentNode) {
	n := m.newNode(m.newSubnodeID(attachmentType))
	size := totalSize(source)
	method := attachByValue
	switch {
	case source.Embedded != nil:
		method = attachEmbedded
	case source.Find(bag.Tag(tagAttachObject)).Type == bag.Object:
		method = attachOLE
	}
	own := withDefaults(source, bag.New().Set(tagAttachSize, size).Set(tagAttachMethod, method).Set(tagAttachPosition, -1))
	if source.Embedded != nil {
		id := m.newSubnodeID(messageType)
		place.Embedded = m.embed(source.Embedded, id, n)
		own.Delete(tagAttachObject)
		own.Props = append(own.Props, bag.Prop{Key: bag.Tag(tagAttachObject), Value: subnodeObject{id, uint32(size)}})
	}
	list := m.properties(own)
	n.writeProperties(list)
	rows.addRow(n.entry.id, list)
	place.Node = n.finishIn(m.node)
	return place
}

// embed writes a message as a subnode of an attachment. For a cycle it gives nil.
func (m *message) embed(source *bag.Bag, id uint32, attachment *node) *ItemNode {
	for outer := m; outer != nil; outer = outer.outer {
		if outer.source == source {
			entry := nodeEntry{id: id, data: outer.entry.data, subnodes: outer.subnodeListID()}
			attachment.children = append(attachment.children, entry)
			m.sharedBlocks = append(m.sharedBlocks, entry.data, entry.subnodes)
			return nil
		}
	}
	outerText := m.text
	inner := &message{node: m.newNode(id), source: source, outer: m}
	place := inner.write(source)
	place.Node = inner.finishIn(attachment)
	m.text = outerText
	return place
}
