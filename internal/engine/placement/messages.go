package placement

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/mail"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/mapping/rawheader"
	"e4l2zimbra/zimbraclient"
)

// Fingerprint is a hash of a message's Message-ID, date, sender and subject. It is
// zero without a Message-ID, since the other three prove too little.
type Fingerprint [12]byte

var (
	bracketedID = regexp.MustCompile(`<([^<>]*)>`)
	// A display name can look like an address, so the last one in brackets counts.
	senderAddress = regexp.MustCompile(`(?s).*<([^<>]*)>|([^\s"(),;:]+@[^\s"(),;:]+)`)
)

// FingerprintOf disregards what differs with the program that wrote the header.
func FingerprintOf(envelope zimbraclient.Envelope) Fingerprint {
	id, date, sender := envelope.MessageID, envelope.Date, envelope.From
	if match := bracketedID.FindStringSubmatch(id); match != nil {
		id = match[1]
	}
	id = withoutSpace(id)
	if id == "" {
		return Fingerprint{}
	}
	if moment, err := mail.ParseDate(strings.Join(strings.Fields(date), " ")); err == nil {
		date = strconv.FormatInt(moment.Unix(), 10)
	}
	if match := senderAddress.FindStringSubmatch(sender); match != nil {
		sender = match[1] + match[2]
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\n%s\n%s\n%s", id, withoutSpace(date), strings.ToLower(withoutSpace(sender)), withoutSpace(envelope.Subject)))
	return Fingerprint(sum[:len(Fingerprint{})])
}

// withoutSpace undoes all folding, which programs do in different places.
func withoutSpace(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), "")
}

// FingerprintsOf gives those of a source's message: as it would be delivered, and
// as it once came from the Internet, where Outlook has recorded another date or sender.
func FingerprintsOf(source *sink.MappedItem) ([]Fingerprint, error) {
	var header headerWriter
	if err := source.Message.MIME.Write(&header); err != nil && !header.complete {
		return nil, err
	}
	mapped := rawheader.Parse(header.text.String())
	var prints []Fingerprint
	for _, fields := range []rawheader.Fields{mapped, rawheader.Of(source.Source)} {
		prints = append(prints, FingerprintOf(zimbraclient.Envelope{
			MessageID: fields.Get("Message-ID"), Date: fields.Get("Date"), From: fields.Get("From"),
			Subject: rawheader.DecodeWords(mapped.Get("Subject")),
		}))
	}
	return slices.Compact(prints), nil
}

// headerWriter stops a message at its body.
type headerWriter struct {
	text     bytes.Buffer
	complete bool
}

func (w *headerWriter) Write(p []byte) (int, error) {
	w.text.Write(p)
	w.complete = bytes.Contains(w.text.Bytes(), []byte("\r\n\r\n"))
	if w.complete {
		return len(p), errors.New("only the header is wanted")
	}
	return len(p), nil
}

// MailFolders gives the folders in which a message can stand for the source's.
// No other program keeps private mail apart from its shared folder.
func MailFolders(source *sink.MappedItem) []*folders.Folder {
	if source.Private && source.Home != source.Folder {
		return []*folders.Folder{source.Home, source.Folder}
	}
	return []*folders.Folder{source.Home}
}

type messageKey struct {
	folder      zimbraclient.ID
	fingerprint Fingerprint
}

// Messages holds the mail that an account has from elsewhere, as from imapsync or
// dual delivery. Each stands for one message of the source that belongs in its
// folder and has its fingerprint. The zero value is empty. It is not safe for
// concurrent use.
type Messages struct {
	first map[messageKey]zimbraclient.ID
	// further has the other messages with the same key; a slice for every key would double the memory.
	further map[messageKey][]zimbraclient.ID
	folders map[zimbraclient.ID]bool
}

// Add takes in a message that was listed with its envelope, unless it has a stamp
// or IMAP has marked it as deleted.
func (m *Messages) Add(found account.Found) {
	if found.Stamped || found.Flags.Has(zimbraclient.FlagDeleted) {
		return
	}
	key := messageKey{found.Folder, FingerprintOf(found.Envelope)}
	if key.fingerprint == (Fingerprint{}) {
		return
	}
	if m.first == nil {
		*m = Messages{map[messageKey]zimbraclient.ID{}, map[messageKey][]zimbraclient.ID{}, map[zimbraclient.ID]bool{}}
	}
	m.folders[found.Folder] = true
	if m.first[key] == 0 {
		m.first[key] = found.ID
	} else {
		m.further[key] = append(m.further[key], found.ID)
	}
}

// AnyIn reports whether a message of this folder has been added.
func (m *Messages) AnyIn(folder zimbraclient.ID) bool { return m.folders[folder] }

// Has reports whether Take would give a message.
func (m *Messages) Has(folder zimbraclient.ID, prints ...Fingerprint) bool {
	return slices.ContainsFunc(prints, func(fingerprint Fingerprint) bool { return m.first[messageKey{folder, fingerprint}] != 0 })
}

// Take gives the oldest message that matches, or zero. None is given twice.
func (m *Messages) Take(folder zimbraclient.ID, prints ...Fingerprint) zimbraclient.ID {
	for _, fingerprint := range prints {
		key := messageKey{folder, fingerprint}
		id := m.first[key]
		if id == 0 {
			continue
		}
		delete(m.first, key)
		if further := m.further[key]; len(further) > 0 {
			m.first[key], m.further[key] = further[0], further[1:]
		}
		return id
	}
	return 0
}
