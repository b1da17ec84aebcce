package mail

import (
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/mapping/tags"
)

// Marks are what a user can still change on a mail that has been received or sent.
type Marks struct {
	Flags    string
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
	marks.Flags = m.flags()
	marks.Private = model.Private(item.Props)
	marks.Tags = tags.Of(item, &marks.Findings)
	return marks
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
	state := m.item.Flags()
	verb, icon := m.props.Int(pid.LastVerbExecuted), m.props.Int(pid.IconIndex)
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
