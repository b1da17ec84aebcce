// Package mail maps Outlook items to Internet messages ([MS-OXCMAIL]): mail of
// every class, and the items for which Zimbra has no kind of its own.
//
//   - fields.go: the mapping tables
//   - header.go, dates.go: the header
//   - details.go: the tables of details, which Outlook showed above the text and which
//     become lines of the body and headers; more in meeting.go, report.go and format.go
//   - content.go: the MIME structure; smime.go for signed and encrypted mail
//   - attachments.go: the files of an item of any kind; objects.go unpacks OLE objects
//     and pictures, and references.go finds those that the HTML shows
//   - filename.go: the files' names and types
//   - properties.go: an item's properties as a JSON file
package mail

import (
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/address"
	"e4l2zimbra/mapping/body"
	"e4l2zimbra/mapping/mimewrite"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/mapping/rawheader"
	"e4l2zimbra/zimbraclient"
)

// Map maps an item to a message. One of an unknown class gets all its properties attached.
func Map(item *mapi.Item, ctx *model.Context, found *finding.List) (zimbraclient.Message, error) {
	m := newMessage(item, ctx, found)
	if m.kind == finding.Other {
		found.Add(UnknownClass, "%s", m.class)
	}
	part, err := m.compose()
	if err != nil {
		return zimbraclient.Message{}, err
	}
	return zimbraclient.Message{Flags: m.flags(), Tags: model.Tags(item, found), Received: m.received(), MIME: part.Content(ctx.Key)}, nil
}

// message is an item on its way to MIME.
type message struct {
	item      *mapi.Item
	props     mapi.Props
	kind      finding.Kind
	class     string
	embedded  bool
	ctx       *model.Context
	found     *finding.List
	people    *address.Resolver
	transport rawheader.Fields
	body      body.Body
}

func newMessage(item *mapi.Item, ctx *model.Context, found *finding.List) *message {
	messageClass := item.Props.Text(pid.MessageClass)
	return &message{
		item: item, props: item.Props, kind: model.KindOf(messageClass), class: messageClass,
		ctx: ctx, found: found, people: ctx.Directory.On(item, found), transport: rawheader.Of(item),
	}
}

func (m *message) compose() (*mimewrite.Part, error) {
	content, err := m.smimeContent()
	if err != nil {
		return nil, err
	}
	if content != nil {
		details := m.details()
		if details.text() != "" {
			m.found.Add(NotesInHeaders, "")
		}
		return mimewrite.Message(m.header(details), content), nil
	}
	var files []File
	m.body, files, err = Content(m.item, m.ctx, m.found, nil)
	if err != nil {
		return nil, err
	}
	details := m.details()
	content, err = m.content(details, files)
	if err != nil {
		return nil, err
	}
	return mimewrite.Message(m.header(details), content), nil
}

// Values of pid.FlagStatus, pid.LastVerbExecuted and pid.IconIndex
// ([MS-OXOFLAG] 2.2.1.1, [MS-OXOMSG] 2.2.1), and a bit of pid.MessageStatus.
const (
	flagOpen       = 2
	verbReply      = 102
	verbReplyAll   = 103
	verbForward    = 104
	iconReplied    = 0x105
	iconForwarded  = 0x106
	statusAnswered = 0x200
)

func (m *message) flags() zimbraclient.Flags {
	state, verb, icon := m.item.Flags(), m.props.Int(pid.LastVerbExecuted), m.props.Int(pid.IconIndex)
	isMail := m.kind == finding.Mail
	var flags zimbraclient.Flags
	for _, each := range []struct {
		flag zimbraclient.Flags
		set  bool
	}{
		{zimbraclient.FlagUnread, (isMail || m.kind == finding.Other) && m.props.Has(pid.MessageFlags) && state&mapi.FlagRead == 0},
		{zimbraclient.FlagFlagged, m.props.Int(pid.FlagStatus) == flagOpen},
		{zimbraclient.FlagReplied, verb == verbReply || verb == verbReplyAll || icon == iconReplied || m.props.Int(pid.MessageStatus)&statusAnswered != 0},
		{zimbraclient.FlagForwarded, verb == verbForward || icon == iconForwarded},
		{zimbraclient.FlagSentByMe, isMail && (m.ctx.Sent || state&mapi.FlagFromMe != 0)},
		{zimbraclient.FlagDraft, isMail && state&mapi.FlagUnsent != 0},
	} {
		if each.set {
			flags += each.flag
		}
	}
	return flags
}

// local gives a time as the source's users read it.
func (m *message) local(moment time.Time) time.Time {
	if m.ctx.Zone != nil {
		// No header can state the seconds of a local mean time's offset.
		if _, offset := moment.In(m.ctx.Zone).Zone(); offset%60 == 0 {
			return moment.In(m.ctx.Zone)
		}
	}
	return moment.UTC()
}

// Marks are what a user can still change on a mail that has been received or sent.
type Marks struct {
	Flags    zimbraclient.Flags
	Tags     []string
	Private  bool
	Findings finding.List
}

// MarkProperties are all that MarksOf reads.
var MarkProperties = []pid.ID{
	pid.MessageFlags, pid.MessageStatus, pid.FlagStatus, pid.LastVerbExecuted, pid.IconIndex,
	pid.Keywords, pid.Private, pid.Sensitivity,
}

// MarksOf gives the marks that Map would give the mail.
func MarksOf(item *mapi.Item, ctx *model.Context) (marks Marks) {
	m := message{item: item, props: item.Props, kind: finding.Mail, ctx: ctx}
	marks.Flags, marks.Private = m.flags(), model.Private(item.Props)
	marks.Tags = model.Tags(item, &marks.Findings)
	return marks
}
