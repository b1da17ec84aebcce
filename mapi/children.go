package mapi

import (
	"strings"

	"e4l2zimbra/mapi/pid"
)

// The limits of one item, far above real use.
const (
	MaxChildren  = 20_000 // recipients and attachments, at all depths
	MaxEmbedding = 32     // messages within messages
)

// The errors of an item that passes them.
var (
	ErrTooManyChildren = OverLimit.With("more than %d recipients and attachments", MaxChildren)
	ErrTooDeep         = OverLimit.With("messages are embedded more than %d deep", MaxEmbedding)
)

// Attach adds an attachment, and the findings of the item in it.
func (i *Item) Attach(attachment Attachment) error {
	if !attachment.hasContent() {
		return MissingAttachmentData.With("attachment %d", len(i.Attachments)+1)
	}
	i.Attachments = append(i.Attachments, attachment)
	if attachment.Embedded != nil {
		i.Findings.Merge(attachment.Embedded.Findings...)
	}
	return nil
}

// hasContent is false where the source has lost the data. Zero bytes are content.
func (a Attachment) hasContent() bool {
	data, hasData := a.Props.Blob(pid.AttachData)
	method := a.Props.Int(pid.AttachMethod)
	if method == AttachEmbeddedMessage {
		hasData = data.Size() > 0
	}
	return hasData || a.Embedded != nil || IsLink(method)
}

// IsLink reports whether an attachment of this method only names its file.
func IsLink(method int64) bool {
	return method == AttachByReference || method == AttachByReferenceOnce || method == AttachByReferenceOnly || method == AttachByCloudReference
}

// CheckChildren catches children that a source does not list. Outlook can leave the
// message flag set when the last attachment goes, so the flag alone does not fail an item.
func (i *Item) CheckChildren() error {
	props := i.Props
	if len(i.Attachments) == 0 {
		if props.Bool(pid.HasAttachments) {
			return MissingAttachment.With("%s is set", pid.HasAttachments)
		}
		if !props.Has(pid.HasAttachments) && i.Flags()&FlagHasAttach != 0 {
			i.Findings.Add(FlaggedAttachment, "%s", pid.MessageFlags)
		}
	}
	for _, names := range []pid.ID{pid.DisplayTo, pid.DisplayCc, pid.DisplayBcc} {
		if len(i.Recipients) == 0 && strings.TrimSpace(props.Text(names)) != "" {
			i.Findings.Add(MissingRecipients, "%s", names)
		}
	}
	return nil
}
