package mail

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/entryid"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/address"
	"e4l2zimbra/mapping/mimewrite"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/mapping/rawheader"
)

func (m *message) header(details details) (h mimewrite.Header) {
	m.keptFields(&h)
	h.Date("Date", m.sent())
	m.originators(&h)
	m.recipients(&h)
	h.Text("Subject", m.subject())
	m.threading(&h)
	m.options(&h)
	for _, detail := range details {
		if detail.header != "" {
			h.Text(detail.header, cmp.Or(detail.headerValue, detail.value))
		}
	}
	for _, name := range h.Continued {
		m.found.Add(LongHeader, "%s", name)
	}
	return h
}

// replacedFields are written anew from properties, or tell of the old MIME structure.
var replacedFields = map[string]bool{
	"date": true, "from": true, "sender": true, "reply-to": true, "to": true, "cc": true, "bcc": true,
	"subject": true, "message-id": true, "in-reply-to": true, "references": true,
	"thread-topic": true, "thread-index": true,
	"mime-version": true, "lines": true, "encoding": true, "x-ms-has-attach": true, "x-ms-tnef-correlator": true,
}

// overruledFields give way where the item has the property, which a user can change.
var overruledFields = map[string]pid.ID{
	"importance": pid.Importance, "x-priority": pid.Importance, "x-msmail-priority": pid.Importance,
	"priority": pid.Importance, "sensitivity": pid.Sensitivity, "keywords": pid.Keywords,
	"x-message-flag": pid.FlagRequest, "reply-by": pid.ReplyTime, "expiry-date": pid.ExpiryTime,
}

// receiptFields would have Zimbra or a client answer a years-old message.
var receiptFields = map[string]bool{
	"disposition-notification-to": true, "disposition-notification-options": true, "return-receipt-to": true,
	"read-receipt-to": true, "x-confirm-reading-to": true, "registered-mail-reply-requested-by": true,
}

func (m *message) keptFields(h *mimewrite.Header) {
	for _, field := range m.transport {
		name := strings.ToLower(field.Name)
		property, overruled := overruledFields[name]
		switch {
		case replacedFields[name], overruled && m.props.Has(property), strings.HasPrefix(name, "x-e4l-"),
			strings.HasPrefix(name, "content-") && name != "content-language":
		case receiptFields[name], strings.HasPrefix(name, "x-zimbra-"):
			h.Raw("X-Original-"+field.Name, field.Value)
		default:
			h.Raw(field.Name, field.Value)
		}
	}
}

func (m *message) originators(h *mimewrite.Header) {
	from, sender := m.people.From(), m.people.Sender()
	if from == (address.Mailbox{}) {
		from.Name = "Unknown"
		isOwn := m.kind != finding.Mail || m.ctx.Sent || m.item.Flags()&(mapi.FlagUnsent|mapi.FlagFromMe) != 0
		self := m.ctx.Self()
		self.Address, _ = address.SMTP(self.Address)
		if isOwn && !m.embedded {
			from = cmp.Or(self, from)
		}
	}
	h.Addresses("From", from)
	if isSame(sender, from) && m.transport.Get("Sender") != "" {
		sender = append(m.people.Header("Sender"), sender)[0]
	}
	if !isSame(sender, from) {
		h.Addresses("Sender", sender)
	}
	h.Addresses("Reply-To", m.replyTo()...)
}

func isSame(a, b address.Mailbox) bool {
	return a == b || strings.EqualFold(a.AddressOrPlaceholder(), b.AddressOrPlaceholder())
}

func (m *message) replyTo() []address.Mailbox {
	if m.transport.Get("Reply-To") != "" {
		return m.people.Header("Reply-To")
	}
	var people []address.Mailbox
	names := address.SplitNames(m.props.Text(pid.ReplyRecipientNames))
	raw := m.props.Bytes(pid.ReplyRecipientEntries)
	ids, err := entryid.List(raw)
	if err != nil && len(raw) > 0 {
		m.found.Add(DamagedOption, "%s", pid.ReplyRecipientEntries)
	}
	for i, id := range ids {
		person, ok := m.people.EntryID(id)
		if !ok && i < len(names) {
			person = m.people.Name(names[i])
		}
		people = append(people, person)
	}
	if len(people) == 0 {
		return m.people.Names(m.props.Text(pid.ReplyRecipientNames))
	}
	return people
}

func (m *message) recipients(h *mimewrite.Header) {
	for _, list := range address.Lists {
		var people []address.Mailbox
		for _, row := range m.item.Recipients {
			if address.ListOf(row).Type == list.Type && !address.IsOriginator(m.item.Recipients, row) {
				if person := m.people.Recipient(row); person != (address.Mailbox{}) {
					people = append(people, person)
				}
			}
		}
		if len(people) == 0 && m.transport.Get(list.Header) != "" {
			people = m.people.Header(list.Header)
		}
		if len(people) == 0 {
			people = m.people.Names(m.props.Text(list.Names))
		}
		h.Addresses(list.Header, people...)
	}
}

func (m *message) subject() string {
	subject := model.Subject(m.props)
	if subject == "" {
		subject = rawheader.DecodeWords(m.transport.Get("Subject"))
	}
	if subject == "" && m.kind == finding.Note {
		subject, _, _ = strings.Cut(strings.TrimSpace(m.bodyStart()), "\n")
		subject = strings.TrimSpace(subject)
	}
	return subject
}

var sensitivities = map[int64]string{1: "Personal", 2: "Private", 3: "Company-Confidential"}

func (m *message) options(h *mimewrite.Header) {
	const low, high = 0, 2
	switch importance := m.props.Int(pid.Importance); {
	case importance == high:
		h.Raw("Importance", "high")
		h.Raw("X-Priority", "1")
	case importance == low && m.props.Has(pid.Importance):
		h.Raw("Importance", "low")
		h.Raw("X-Priority", "5")
	}
	sensitivity := sensitivities[m.props.Int(pid.Sensitivity)]
	if sensitivity == "" && m.props.Bool(pid.Private) {
		sensitivity = "Private"
	}
	h.Raw("Sensitivity", sensitivity)
	h.Text("Keywords", strings.Join(m.props.Texts(pid.Keywords), ", "))
	h.Date("Expiry-Date", m.local(m.props.Time(pid.ExpiryTime)))
	if !strings.EqualFold(m.class, "IPM.Note") {
		h.Text("X-Outlook-Message-Class", m.class)
	}
}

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

func MadeUpMessageID(key finding.Key) string { return "<" + key.String() + "@e4l2zimbra.invalid>" }
