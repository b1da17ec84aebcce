package mail

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/mimewrite"
)

func (m *message) threading(h *mimewrite.Header) {
	value := func(id pid.ID, name string) string {
		if text := strings.TrimSpace(m.props.Text(id)); text != "" {
			return text
		}
		return m.transport.Get(name)
	}
	h.Raw("Message-ID", cmp.Or(messageID(value(pid.InternetMessageID, "Message-ID")), MadeUpMessageID(m.ctx.Key)))
	h.Raw("In-Reply-To", messageIDs(value(pid.InReplyToID, "In-Reply-To")))
	h.Raw("References", messageIDs(value(pid.InternetReferences, "References")))
	if topic := m.props.Text(pid.ConversationTopic); topic != "" {
		h.Text("Thread-Topic", topic)
	} else {
		h.Raw("Thread-Topic", m.transport.Get("Thread-Topic"))
	}
	index := base64.StdEncoding.EncodeToString(m.props.Bytes(pid.ConversationIndex))
	h.Raw("Thread-Index", cmp.Or(index, m.transport.Get("Thread-Index")))
}

// messageID gives the first id of a text, in brackets.
func messageID(text string) string {
	if _, id, ok := strings.Cut(text, "<"); ok {
		text, _, _ = strings.Cut(id, ">")
	}
	return bracketed(strings.TrimSpace(text))
}

// messageIDs gives the ids of a text, which Outlook may separate by commas or not at all.
func messageIDs(text string) string {
	if !strings.Contains(text, "<") {
		return messageID(text)
	}
	var ids []string
	for piece := range strings.SplitAfterSeq(text, ">") {
		if id := messageID(piece); id != "" && strings.Contains(piece, "<") {
			ids = append(ids, id)
		}
	}
	return strings.Join(ids, " ")
}

// bracketed makes one token of an id, and escapes what no header can hold.
func bracketed(id string) string {
	const maxLength = 600
	if id == "" {
		return ""
	}
	token := append(make([]byte, 0, len(id)+2), '<')
	for i := 0; i < len(id) && len(token) < maxLength; i++ {
		if c := id[i]; c < ' ' || c > '~' || c == '<' || c == '>' {
			token = fmt.Appendf(token, "%%%02X", c)
		} else {
			token = append(token, c)
		}
	}
	return string(append(token, '>'))
}

// MadeUpMessageID is for a message that has none.
func MadeUpMessageID(key finding.Key) string { return "<" + key.String() + "@e4l2zimbra.invalid>" }
