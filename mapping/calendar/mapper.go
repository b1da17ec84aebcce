package calendar

import (
	"cmp"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapi/timezone"
	"e4l2zimbra/mapping/mail"
	"e4l2zimbra/mapping/mimewrite"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/stream"
)

// maxDerivedText bounds the plain text that is made from an HTML body.
const maxDerivedText = 1 << 20

var priorities = map[int64]int{0: 9, 1: 5, 2: 1}

type mapper struct {
	item  *mapi.Item
	ctx   *model.Context
	found *finding.List
	entry *Entry
	// notes and rawFiles tell the owner what could not be moved as it was.
	notes    []string
	rawFiles []mail.File
	err      error // the first failure to read a body or a file; finish returns it
}

func newMapper(item *mapi.Item, ctx *model.Context, found *finding.List) *mapper {
	m := &mapper{item: item, ctx: ctx, found: found, entry: &Entry{OwnUID: ctx.Key.String() + uidDomain, key: ctx.Key}}
	// Zimbra hides a private item's text from those who see its folder, but not its tags.
	if categories := texts(item.Props, pid.Keywords); classOf(item.Props) != public && ctx.Shared && categories != "" {
		m.notes = append(m.notes, "Categories: "+categories)
		found.Add(privateCategories, "")
	} else {
		m.entry.Tags = model.Tags(item, found)
	}
	return m
}

func (m *mapper) finish() (*Entry, error) {
	master := m.entry.parts[0].master
	master.files = append(master.files, m.entry.addFiles(m.rawFiles...)...)
	m.measureBody(master.details)
	for _, part := range m.entry.parts {
		for _, exception := range part.exceptions {
			m.measureBody(exception.details)
		}
	}
	if m.err != nil {
		return nil, m.err
	}
	return m.entry, nil
}

// hasStructure takes an empty value for an absent one.
func (m *mapper) hasStructure(id pid.ID) bool {
	blob, _ := m.item.Props.Blob(id)
	return blob.Size() > 0
}

// keepRaw reports a structure that cannot be used, and attaches it.
func (m *mapper) keepRaw(rule finding.Rule, id pid.ID, cause error) {
	m.found.Add(rule, "%s: %v", id, cause)
	raw, _ := m.item.Props.Blob(id)
	m.rawFiles = append(m.rawFiles, mail.RawFile(id.String()+".bin", raw))
}

func (m *mapper) fallbackZone() zone {
	place := cmp.Or(m.ctx.Zone, time.UTC)
	return zone{timezone.FromLocation(place), place.String()}
}

// created gives the earliest trace of the item, and never the zero time.
func (m *mapper) created() time.Time {
	stored := model.FirstTime(m.item.Props, pid.CreationTime, pid.ClientSubmitTime, pid.MessageDeliveryTime, pid.LastModificationTime)
	return cmp.Or(stored, m.ctx.Cut, time.Unix(0, 0)).UTC()
}

var public = keyword{"PUBLIC", "PUB"}

func classOf(props mapi.Props) keyword {
	const confidential = 3
	switch {
	case model.Private(props):
		return keyword{"PRIVATE", "PRI"}
	case props.Int(pid.Sensitivity) == confidential:
		return keyword{"CONFIDENTIAL", "CON"}
	default:
		return public
	}
}

// readDetails reads what events and tasks have in common.
func (m *mapper) readDetails(item *mapi.Item, content content) *details {
	props := item.Props
	d := &details{
		content:    content,
		subject:    model.Subject(props),
		categories: props.Texts(pid.Keywords),
		class:      classOf(props),
		created:    props.Time(pid.CreationTime),
		modified:   cmp.Or(props.Time(pid.LastModificationTime), m.created()),
	}
	if class := classOf(m.item.Props); class != public {
		// A changed occurrence does not repeat its series' privacy.
		d.class = class
	}
	if props.Has(pid.Importance) {
		d.priority = priorities[props.Int(pid.Importance)]
	}
	return d
}

type content struct {
	text, html stream.Content
	files      []int // indexes in Entry.Files
	bodyFiles  int   // how many of them, at the end, keep a form of the body
}

// readContent reads the body, and those attachments that keep accepts.
func (m *mapper) readContent(item *mapi.Item, keep func(mapi.Attachment) bool) content {
	read, files, err := mail.Content(item, m.ctx, m.found, keep)
	m.err = cmp.Or(m.err, err)
	attachments := len(files)
	for attachments > 0 && files[attachments-1].InBody {
		attachments--
	}
	files = append(files, mail.OriginalRTF(read)...)
	if read.Text.Write == nil && read.HTML.Write != nil {
		text, _, err := read.PlainText(maxDerivedText)
		m.err = cmp.Or(m.err, err)
		read.Text = mimewrite.String(text)
	}
	return content{read.Text, read.HTML, m.entry.addFiles(files...), len(files) - attachments}
}
