package mail

import (
	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/mapping/tags"
	"e4l2zimbra/zimbraclient"
)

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
	marks.Tags = tags.Of(item, &marks.Findings)
	return marks
}
