package zimbrasim

import (
	"bytes"
	"crypto/sha256"
	"hash/maphash"
	"mime"
	"net/mail"
	"regexp"
	"strings"
	"unicode/utf8"
)

type message struct {
	content      blob
	digest       *[sha256.Size]byte // set where only the header is kept
	conversation int                // 0 while the message is alone
}

// staged is a message that is stored but in no mailbox yet.
type staged struct {
	message
	root  *part
	size  int64
	flags flags
}

// inlineMIME gives <content> the line ends of mail. Its text is UTF-8, whatever its header says.
func (c *call) inlineMIME(content *element) blob {
	out := make([]byte, 0, len(content.content)+bytes.Count(content.content, []byte("\n")))
	for line := range bytes.Lines(content.content) {
		if text, ended := bytes.CutSuffix(line, []byte("\n")); ended {
			out = append(append(out, bytes.TrimSuffix(text, []byte("\r"))...), '\r', '\n')
		} else {
			out = append(out, line...)
		}
	}
	if int64(len(out)) > c.options.MessageLimit {
		throw(invalid("inline message too large"))
	}
	return blobOf(out)
}

// rewritten gives the header as JavaMail writes it back.
func (h header) rewritten() blob {
	var out []byte
	for _, field := range h {
		if subject, ok := strings.CutPrefix(field, "Subject: "); ok && utf8.ValidString(subject) && !isASCII([]byte(subject)) {
			field = "Subject: " + strings.ReplaceAll(mime.BEncoding.Encode("utf-8", subject), "=?utf-8?b?", "=?utf-8?B?")
		}
		out = append(append(out, field...), '\r', '\n')
	}
	return blobOf(append(out, '\r', '\n'))
}

func isASCII(data []byte) bool {
	return !bytes.ContainsFunc(data, func(r rune) bool { return r >= utf8.RuneSelf })
}

func (s *Server) stage(raw blob) staged {
	root := parseMIME(raw)
	head := root.rewritten()
	m := staged{root: root, size: head.size + root.body.size}
	m.flags = priorityOf(root.header).with('a', len(root.attachments()) > 0).with('v', root.invitation() != nil)
	if !s.options.DigestOnly {
		m.content = s.blobs.keep(head, root.body)
		return m
	}
	m.content, m.digest = s.blobs.keep(head), digestOf(head, root.body)
	return m
}

func digestOf(pieces ...blob) *[sha256.Size]byte {
	hash := sha256.New()
	for _, piece := range pieces {
		piece.copyTo(hash)
	}
	return (*[sha256.Size]byte)(hash.Sum(nil))
}

func priorityOf(h header) flags {
	level, importance := h.get("X-Priority")+" ", strings.ToLower(h.get("Importance"))
	switch level[0] {
	case '1', '2':
		return flagBit('!')
	case '4', '5':
		return flagBit('?')
	}
	return flags(0).with('!', importance == "high").with('?', importance == "low")
}

// addMsg stores whatever it is given, however often it has seen it.
func (c *call) addMsg(request, response *element) {
	m := request.needChild("m")
	var raw blob
	var used []*upload
	if aid, uploaded := m.lookup("aid"); uploaded {
		c.locked(func() { used = append(used, c.upload(aid)) })
		raw = used[0].blob()
	} else {
		raw = c.inlineMIME(m.needChild("content"))
	}
	stored := c.stage(raw)
	c.store(func() {
		it := &item{parent: c.messageFolder(m.need("l")), date: c.receivedDate(m, stored.root.header)}
		it.flags, it.tags = parseFlags(m.get("f"))&^computedFlags&^folderFlags, c.tagsOf(m)
		processInvitation := !m.is("noICal")
		c.box.markForwardedRead(it, stored.root.header)
		c.box.addMessage(it, stored)
		if processInvitation {
			c.acceptInvitation(it, stored.root)
		}
		c.consume(used...)
		response.add(c.encodeMessage(it, true))
	})
}

func (c *call) messageFolder(idOrPath string) *folder {
	id, isID := c.localID(idOrPath)
	if !isID {
		id = c.box.folder(rootID).descend(idOrPath).id
	}
	return c.newItemFolder(c.formatID(id))
}

func (c *call) receivedDate(m *element, h header) int64 {
	now := c.now().Unix()
	switch d := m.number("d", -1); d {
	case -1:
		return now
	case -2:
		if sent, err := mail.ParseDate(h.get("Date")); err == nil {
			return min(max(sent.Unix(), 0), now)
		}
		return now
	default:
		return min(max(d/1000, 0), now)
	}
}

func (b *mailbox) addMessage(it *item, stored staged) {
	content := stored.message // a copy, so that the parsed parts can be freed
	it.kind = messageKind
	it.message = &content
	it.size = stored.size
	it.flags |= stored.flags
	b.insert(it)
	if it.parent.id != junkID {
		b.thread(it, stored.root.header)
	}
}

var (
	replyPrefixes = regexp.MustCompile(`(?i)^(\s*(re|fwd?):\s*)+`)
	threadSeed    = maphash.MakeSeed()
)

// thread joins messages that share a subject and a Message-ID or reference. A
// conversation takes an id, and moves the ms of the message that was alone.
func (b *mailbox) thread(it *item, h header) {
	subject := replyPrefixes.ReplaceAllString(h.decoded("Subject"), "")
	for id := range strings.FieldsSeq(h.get("Message-ID") + " " + h.get("In-Reply-To") + " " + h.get("References")) {
		key := maphash.String(threadSeed, subject+id)
		if earlier := b.find(b.threads[key], messageKind); earlier != nil && earlier != it && it.message.conversation == 0 {
			if earlier.message.conversation == 0 {
				earlier.message.conversation = b.nextID()
				b.touch(earlier)
			}
			it.message.conversation = earlier.message.conversation
		}
		b.threads[key] = it.id
	}
}

// saveDraft writes a new message over the old one, whose headers are lost.
func (c *call) saveDraft(request, response *element) {
	m := request.needChild("m")
	raw, used := c.mimeOf(m, "")
	stored := c.stage(raw)
	it := &item{parent: c.box.folder(draftsID), date: c.now().Unix(), flags: parseFlags("sd")}
	if id, editing := m.lookup("id"); editing {
		it = c.needItem(id, messageKind, "w")
		if !it.flags.has('d') {
			throw(immutable(it.id))
		}
		c.guard.check(it)
		c.box.checkRoom(stored.size - it.size)
		c.box.alter(it, func() {
			it.message.content, it.message.digest = stored.content, stored.digest
			it.size = stored.size
			it.date = c.now().Unix()
			it.flags = it.flags&^computedFlags | stored.flags
		})
		c.box.touchContent(it)
	} else {
		c.needOwner()
		c.box.addMessage(it, stored)
	}
	c.consume(used...)
	response.add(c.encodeWholeMessage(it, nil))
}
