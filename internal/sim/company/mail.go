package company

import (
	"encoding/hex"
	"html"
	"mime"
	"path"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"

	"e4l2zimbra/internal/sim/bag"
)

const (
	tagSubmitted    = 0x00390040
	tagHeaders      = 0x007D001F
	tagRTFInSync    = 0x0E1F000B
	tagHTML         = 0x10130102
	tagMessageID    = 0x1035001F
	tagInternetPage = 0x3FDE0003
	tagAttachMethod = 0x37050003
	tagAttachHidden = 0x7FFE000B
)

// address makes a message of an item.
func (b *Builder) address(item *bag.Bag, from Person, to ...Person) *bag.Bag {
	subject := item.Get(tagSubject)
	item.Set(tagSubmitted, created(item).Add(-20*time.Second)).Set(tagImportance, 1).Set(tagSensitivity, 0).
		Set(tagMessageID, "<"+hex.EncodeToString(b.uid())+"@mail.example.org>").Set(tagHasAttach, false).
		Set(tagPrefix, "").Set(tagBareSubject, subject).Set(tagTopic, subject)
	return Address(From(item, from), To, to...)
}

func (b *Builder) received() *bag.Bag {
	people := b.others(1 + b.random.IntN(3))
	item := Address(b.address(b.item("IPM.Note", b.subject()), people[0], b.Owner), Cc, people[1:]...)
	if b.chance(15) {
		item.Set(tagFlags, 0)
	}
	return receiverTags.setSMTP(item, b.Owner)
}

// Mail is a received mail in plain text.
func (b *Builder) Mail() *bag.Bag { return b.received().Set(tagBody, b.paragraph()) }

// InternetMail is a Mail that has kept its transport headers.
func (b *Builder) InternetMail() *bag.Bag { return withHeaders(b.Mail()) }

func withHeaders(item *bag.Bag) *bag.Bag {
	date, from := item.Get(tagSubmitted).(time.Time).Format(time.RFC1123Z), item.Text(senderTags.address)
	lines := []string{
		"Return-Path: <" + from + ">",
		"Received: from relay.example.org (relay.example.org [192.0.2.25])\r\n\tby mail.example.org with ESMTP; " + date,
		"Message-ID: " + item.Text(tagMessageID), "Date: " + date,
		"From: " + headerAddress(item.Text(senderTags.name), from),
		"Subject: " + mime.QEncoding.Encode("utf-8", item.Text(tagSubject)),
	}
	var addresses [Bcc + 1][]string
	for _, r := range item.Recipients {
		kind := r.Int(0x0C150003)
		addresses[kind] = append(addresses[kind], headerAddress(r.Text(recipientTags.name), r.Text(recipientTags.address)))
	}
	lines = append(lines, "To: "+strings.Join(addresses[To], ",\r\n\t"))
	if len(addresses[Cc]) > 0 {
		lines = append(lines, "Cc: "+strings.Join(addresses[Cc], ",\r\n\t"))
	}
	lines = append(lines, "MIME-Version: 1.0", "Content-Type: text/plain; charset=windows-1252", "X-Mailer: Example Mail 2.0", "")
	return item.Set(tagHeaders, plainText(lines))
}

func headerAddress(name, address string) string {
	encoded := mime.BEncoding.Encode("utf-8", name)
	if encoded == name {
		encoded = `"` + name + `"`
	}
	return encoded + " <" + address + ">"
}

// SentMail is a mail from the owner, sometimes with a blind copy.
func (b *Builder) SentMail() *bag.Bag {
	people := b.others(1 + b.random.IntN(2))
	item := b.address(b.item("IPM.Note", b.subject()), b.Owner, people[0])
	return Address(item, Bcc, people[1:]...).Set(tagFlags, flagRead|flagFromMe).Set(tagBody, b.paragraph())
}

// Draft is a mail that was never sent.
func (b *Builder) Draft() *bag.Bag {
	return b.SentMail().Set(tagFlags, flagRead|flagUnsent).Delete(tagSubmitted, tagMessageID)
}

// FlaggedMail is an important, answered Mail with a follow-up flag and categories.
func (b *Builder) FlaggedMail() *bag.Bag {
	const flagged, repliedToSender = 2, 102
	item := b.Mail().Set(tagImportance, 2).Set(0x10900003, flagged).Set(0x10810003, repliedToSender)
	return Categorize(item.SetNamed(bag.Common, 0x8530, bag.Unicode, "Follow up"), "Geschäftlich", oneOf(b, []string{"Key customer", "Waiting"}))
}

// HTMLMail has an HTML body with an inline image, and a text body.
func (b *Builder) HTMLMail() *bag.Bag {
	const contentID, usedByHTML = "logo@example.org", 4
	lines := b.lines(4)
	page := "<html><body><p>" + strings.ReplaceAll(html.EscapeString(strings.Join(lines, "\n")), "\n", "</p>\r\n<p>") +
		`</p><img src="cid:` + contentID + `"></body></html>`
	item := b.received().Set(tagBody, plainText(lines)).Set(tagHTML, western(page)).Set(tagInternetPage, 1252)
	return Attach(item, File("logo.png", logo()).Set(0x3712001F, contentID).Set(0x37140003, usedByHTML).Set(tagAttachHidden, true))
}

// HTMLInRTFMail has its HTML body only inside compressed RTF.
func (b *Builder) HTMLInRTFMail() *bag.Bag { return b.rtfMail(b.lines(5), encapsulatedHTML) }

// RTFMail has a formatted RTF body, and a text body.
func (b *Builder) RTFMail() *bag.Bag { return b.rtfMail(b.lines(5), formattedRTF) }

func (b *Builder) rtfMail(lines []string, document func([]string) string) *bag.Bag {
	return b.received().Set(tagBody, plainText(lines)).Set(tagRTF, CompressRTF(document(lines))).Set(tagRTFInSync, true)
}

// DamagedRTFMail is an RTFMail whose RTF has lost its second half.
func (b *Builder) DamagedRTFMail() *bag.Bag {
	item := b.RTFMail()
	rtf := item.Get(tagRTF).([]byte)
	return item.Set(tagRTF, rtf[:len(rtf)/2])
}

var scripts = map[int]struct {
	encoding      encoding.Encoding
	subject, body string
}{
	1250: {charmap.Windows1250, "Nabídka dílů", "Děkujeme za Vaši objednávku."},
	1251: {charmap.Windows1251, "Коммерческое предложение", "Спасибо за ваш заказ."},
	1252: {charmap.Windows1252, "Grüße aus Köln", "Der „Preis“ – 5 €."},
	932:  {japanese.ShiftJIS, "お見積もりの件", "ご注文ありがとうございます。"},
}

// EightBitMail is a mail as Outlook 2000 stores it: all of its text is in the
// code page 1250, 1251, 1252 or 932.
func (b *Builder) EightBitMail(codePage int) *bag.Bag {
	script := scripts[codePage]
	item := b.address(b.item("IPM.Note", script.subject), Edgar, b.Owner).Set(tagBody, script.body+"\r\n").Set(tagCodePage, codePage)
	narrow(item, script.encoding)
	for _, recipient := range item.Recipients {
		narrow(recipient, script.encoding)
	}
	return item
}

// narrow makes 8-bit text of each Unicode property that the code page can hold.
func narrow(item *bag.Bag, codePage encoding.Encoding) {
	for i := range item.Props {
		p := &item.Props[i]
		if text, ok := p.Value.(string); ok {
			if raw, err := codePage.NewEncoder().Bytes([]byte(text)); err == nil {
				p.Type, p.Value = bag.String8, raw
			}
		}
	}
}

// X500Mail is a Mail whose sender has only an Exchange address.
func (b *Builder) X500Mail(from Person) *bag.Bag {
	item := b.Mail()
	senderTags.set(item, from.Name, "EX", from.X500(), addressBookEntryID(from))
	return representingTags.set(item, from.Name, "EX", from.X500(), addressBookEntryID(from))
}

// MailWithAttachment is a Mail with one generated file, which takes no memory.
func (b *Builder) MailWithAttachment(size int64) *bag.Bag { return b.attachFile(b.Mail(), size) }

func (b *Builder) attachFile(item *bag.Bag, size int64) *bag.Bag {
	name := oneOf(b, []string{"Messwerte März.dat", "drawing.bin", "Übersicht 2006.dat"})
	return Attach(item, File(name, bag.Stream{Seed: b.random.Uint64(), Size: size}))
}

// Forward is a Mail that embeds another, which has a file of its own.
func (b *Builder) Forward() *bag.Bag { return Attach(b.Mail(), Embed(b.MailWithAttachment(3000))) }

// SelfEmbeddingMail is a damaged Mail that is its own embedded message.
func (b *Builder) SelfEmbeddingMail() *bag.Bag {
	item := b.Mail()
	return Attach(item, Embed(item))
}

// Post is a message posted to a folder.
func (b *Builder) Post() *bag.Bag {
	return b.address(b.item("IPM.Post", b.subject()), oneOf(b, staff)).Set(tagBody, b.paragraph())
}

// DeliveryReport says that one of the owner's mails, which it embeds, did not arrive.
func (b *Builder) DeliveryReport() *bag.Bag {
	original := b.SentMail()
	item := b.item("REPORT.IPM.Note.NDR", "Undeliverable: "+original.Text(tagSubject))
	b.address(item, Person{Name: "System Administrator", Address: "postmaster@example.org"}, b.Owner)
	const text = "Your message did not reach some or all of the intended recipients.\r\n"
	item.Set(0x1001001F, text).Set(tagBody, text).Set(0x0049001F, original.Get(tagSubject)).Set(0x00320040, created(item))
	return Attach(item, Embed(original))
}

var mediaTypes = map[string]string{".png": "image/png", ".jpg": "image/jpeg", ".txt": "text/plain"}

// File is an attachment whose content is a []byte, a string or a bag.Stream.
func File(name string, content any) *bag.Bag {
	const byValue = 1
	file := bag.New().Set(tagAttachMethod, byValue).Set(0x37010102, content).Set(0x3707001F, name).
		Set(tagDisplayName, name).Set(0x3703001F, path.Ext(name)).Set(0x370B0003, -1)
	if mediaType, ok := mediaTypes[path.Ext(name)]; ok {
		file.Set(0x370E001F, mediaType)
	}
	return file.Set(0x0E200003, file.Size())
}

// Embed is an attachment that holds a message.
func Embed(message *bag.Bag) *bag.Bag {
	const embeddedMessage = 5
	attachment := &bag.Bag{Embedded: message}
	return attachment.Set(tagAttachMethod, embeddedMessage).Set(tagDisplayName, message.Text(tagSubject))
}

// Attach adds an attachment to an item.
func Attach(item, attachment *bag.Bag) *bag.Bag {
	item.Attachments = append(item.Attachments, attachment.Set(0x0E210003, len(item.Attachments)))
	return item.Set(tagHasAttach, true).Set(tagFlags, item.Int(tagFlags)|flagHasAttach)
}
