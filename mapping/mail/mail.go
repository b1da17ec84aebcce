// Package mail maps Outlook items to Internet messages ([MS-OXCMAIL]): mail of
// every class, and the items for which Zimbra has no kind of its own.
package mail

import (
	"strings"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/address"
	"e4l2zimbra/mapping/body"
	"e4l2zimbra/mapping/mimewrite"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/mapping/rawheader"
	"e4l2zimbra/mapping/tags"
	"e4l2zimbra/zimbraclient"
)

// Map maps a mail, a post, a report, a meeting message or a task request.
func Map(item *mapi.Item, ctx *model.Context, found *finding.List) (zimbraclient.Message, error) {
	return newMessage(item, finding.Mail, ctx, found).zimbra()
}

// Note maps a sticky note.
func Note(item *mapi.Item, ctx *model.Context, found *finding.List) (zimbraclient.Message, error) {
	return newMessage(item, finding.Note, ctx, found).zimbra()
}

// Journal maps a journal entry.
func Journal(item *mapi.Item, ctx *model.Context, found *finding.List) (zimbraclient.Message, error) {
	return newMessage(item, finding.Journal, ctx, found).zimbra()
}

// Other maps an item of an unknown class, and attaches all its properties.
func Other(item *mapi.Item, ctx *model.Context, found *finding.List) (zimbraclient.Message, error) {
	found.Add(UnknownClass, "%s", item.Props.Text(pid.MessageClass))
	return newMessage(item, finding.Other, ctx, found).zimbra()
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

func newMessage(item *mapi.Item, kind finding.Kind, ctx *model.Context, found *finding.List) *message {
	return &message{
		item: item, props: item.Props, kind: kind, class: item.Props.Text(pid.MessageClass),
		ctx: ctx, found: found, people: ctx.Directory.On(item, found), transport: rawheader.Of(item),
	}
}

func (m *message) zimbra() (zimbraclient.Message, error) {
	part, err := m.compose()
	if err != nil {
		return zimbraclient.Message{}, err
	}
	return zimbraclient.Message{
		Flags:    m.flags(),
		Tags:     tags.Of(m.item, m.found),
		Received: m.received(),
		MIME:     part.Content(m.ctx.Key),
	}, nil
}

func (m *message) compose() (*mimewrite.Part, error) {
	content, err := m.sealed()
	if err != nil {
		return nil, err
	}
	var files []File
	if content == nil {
		if m.body, files, err = Content(m.item, m.ctx, m.found, nil); err != nil {
			return nil, err
		}
	}
	details := m.details()
	if content == nil {
		if content, err = m.content(details, files); err != nil {
			return nil, err
		}
	} else if details.text() != "" {
		m.found.Add(NotesInHeaders, "")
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

func (m *message) flags() string {
	state, verb, icon := m.item.Flags(), m.props.Int(pid.LastVerbExecuted), m.props.Int(pid.IconIndex)
	isMail := m.kind == finding.Mail
	var letters strings.Builder
	for _, flag := range []struct {
		letter byte
		set    bool
	}{
		{'u', (isMail || m.kind == finding.Other) && m.props.Has(pid.MessageFlags) && state&mapi.FlagRead == 0},
		{'f', m.props.Int(pid.FlagStatus) == flagOpen},
		{'r', verb == verbReply || verb == verbReplyAll || icon == iconReplied || m.props.Int(pid.MessageStatus)&statusAnswered != 0},
		{'w', verb == verbForward || icon == iconForwarded},
		{'s', isMail && (m.ctx.Sent || state&mapi.FlagFromMe != 0)},
		{'d', isMail && state&mapi.FlagUnsent != 0},
	} {
		if flag.set {
			letters.WriteByte(flag.letter)
		}
	}
	return letters.String()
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
