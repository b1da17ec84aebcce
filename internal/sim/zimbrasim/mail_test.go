package zimbrasim

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"e4l2zimbra/internal/testutil/assert"
)

const note = "Subject: Note\r\nX-Key: k1\r\n\r\nText\r\n"

func (s *site) messages() []Message { return s.Mailbox(ann).Snapshot().Messages }

func (s *site) search(attrs, query string) string {
	return s.soap(`<SearchRequest types="message" sortBy="idAsc" %s><query>%s</query></SearchRequest>`, attrs, escape(query)).value("m@id")
}

func TestMailIsStoredAsOftenAsItIsSent(t *testing.T) {
	s := newSite(t, Options{})
	add := addMsg(`l="2" f="uf!" tn="Red,a\,b" d="1136214245999"`, note)
	expect(t, "ids", s.soap("%s", batch(add, add)).value("m@id"), "259 260")
	m := s.messages()[1]
	expect(t, "message", fmt.Sprintln(m.Folder, m.Flags, m.Tags, m.Date.Unix(), m.Header("x-key")), "/Inbox fu [Red a,b] 1136214245 k1\n")
	expect(t, "bytes", string(m.Bytes()), note)
	expect(t, "download", s.get("?id=260"), note)
	expect(t, "download of nothing", s.get("?id=999"), "HTTP 404")
	expect(t, "listed tags", s.soap(`<GetTagRequest/>`).value("tag@name"), "")
	expect(t, "requests", s.Requests()["AddMsgRequest"], 2)
}

func TestPartsOfAMessage(t *testing.T) {
	s := newSite(t, Options{})
	attached := "Content-Type: message/rfc822\r\n\r\n" + multipartOf("multipart/mixed", textPart("text/plain", "a"), textPart("text/csv", "b"))
	body := multipartOf("multipart/alternative", textPart("text/plain", "Grüße"), textPart("text/html", "<b>x</b>"))
	s.soap("%s", addMsg(`l="2"`, "Importance: high\r\n"+multipartOf("multipart/mixed", body, attached)))
	got := s.soap(`<GetMsgRequest><m id="257" html="1"/></GetMsgRequest>`)
	expect(t, "parts", got.value("mp@part"), "TEXT 1 1.1 1.2 2")
	expect(t, "body", got.value("content"), "<b>x</b>")
	expect(t, "flags", got.value("m@f"), "a!")
	expect(t, "text", s.get("?id=257&part=1.1"), "Grüße")
	expect(t, "part of the attached message", s.get("?id=257&part=2.2"), "b")
}

func TestUploads(t *testing.T) {
	s := newSite(t, Options{MessageLimit: 10, UploadLimit: int64(len(note))})
	add := func(s *site, aid string) string {
		return strings.TrimSpace(s.soap(`<AddMsgRequest><m l="2" aid="%s"/></AddMsgRequest>`, aid).value("Code"))
	}
	upload := func(query, content string) string { return s.upload(query, "m.eml", "message/rfc822", content) }
	expect(t, "above the MTA's limit", upload("", note), "413")
	expect(t, "above the upload limit", upload("&lbfums", note+"x"), "413")
	expect(t, "no file name", s.upload("", "", "text/plain", "x"), "204")
	aid := upload("&lbfums", note)
	expect(t, "another's", add(s.as(bob), aid), "mail.NO_SUCH_UPLOAD")
	expect(t, "first use", add(s, aid), "")
	expect(t, "second use", add(s, aid), "mail.NO_SUCH_UPLOAD")
	aid = upload("&lbfums", note)
	s.ForgetUploads()
	expect(t, "forgotten", add(s, aid), "mail.NO_SUCH_UPLOAD")
}

func TestLargeMessagesStayOutOfMemory(t *testing.T) {
	const size = 32 << 20
	s := newSite(t, Options{UploadLimit: 2 * size})
	message := multipartOf("multipart/mixed", "Content-Type: image/png\r\n\r\n"+strings.Repeat("x", size))
	header := s.cookie()
	header.Set("Content-Disposition", "attachment; filename=m.eml")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, line, err := s.try(http.MethodPost, "/service/upload?fmt=raw&lbfums", header, strings.NewReader(message))
	assert.NoError(t, err)
	s.soap(`<AddMsgRequest><m l="2" aid="%s"/></AddMsgRequest>`, strings.Split(string(line), "'")[3])
	digest := s.messages()[0].Digest()
	runtime.ReadMemStats(&after)
	expect(t, "allocated under a quarter of the size", after.TotalAlloc-before.TotalAlloc < size/4, true)
	expect(t, "digest", digest, sha256.Sum256([]byte(message)))
}

func TestDigestOnly(t *testing.T) {
	s := newSite(t, Options{DigestOnly: true})
	s.soap("%s", addMsg(`l="2"`, note))
	m := s.messages()[0]
	expect(t, "digest", m.Digest(), sha256.Sum256([]byte(note)))
	expect(t, "size", m.Size, int64(len(note)))
	found := s.soap(`<SearchRequest types="message" fetch="all"><header n="X-Key"/><query>is:anywhere</query></SearchRequest>`)
	expect(t, "header", found.value("header"), "k1")
}

func TestSearch(t *testing.T) {
	s := newSite(t, Options{})
	s.soap("%s", batch(addMsg(`l="2" f="u"`, note), addMsg(`l="3"`, note), addMsg(`l="2" f="x"`, note), addMsg(`l="5"`, "Subject: Other\r\n\r\n")))
	for _, test := range []struct{ attrs, query, want string }{
		{``, "item:{257--2147483647}", "257 260"},
		{``, "is:anywhere item:{258--2147483647}", "258 260"},
		{`includeTagDeleted="1"`, "is:anywhere item:{260,258--259,999}", "258 259 260"},
		{``, "is:anywhere item:{257-260}", "257"},
		{`limit="1" offset="1"`, "is:anywhere", "258"},
		{``, `in:"/Trash" or (inid:5 -is:unread)`, "258 260"},
		{``, "subject:other", "260"},
		{``, "inid:999", ""},
	} {
		expect(t, test.query, s.search(test.attrs, test.query), test.want)
	}
	expect(t, "cursor", s.soap(`<SearchRequest types="message" sortBy="idDesc"><cursor id="260"/><query>is:anywhere</query></SearchRequest>`).value("m@id"), "258 257")
	expect(t, "bad query", s.soap(`<SearchRequest><query>(in:inbox</query></SearchRequest>`).value("Code"), " mail.QUERY_PARSE_ERROR")
}

func TestAFailedRequestLeavesNothing(t *testing.T) {
	s := newSite(t, Options{})
	s.SetQuota(ann, 5)
	expect(t, "fault", s.soap("%s", addMsg(`l="2" tn="New"`, note)).value("Code"), " mail.QUOTA_EXCEEDED")
	after := s.Mailbox(ann).Snapshot()
	expect(t, "tags, messages and change number", fmt.Sprint(len(after.Tags), len(after.Messages), after.Change), "0 0 1")
}

func TestGuardsAndMetadata(t *testing.T) {
	s := newSite(t, Options{})
	s.soap("%s", addMsg(`l="2"`, note))
	assert.NoError(t, s.Mailbox(ann).Flag(257))
	set := func(s *site, value string) string {
		return strings.TrimSpace(s.soap(`<SetCustomMetadataRequest id="257"><meta section="s"><a n="k">%s</a></meta></SetCustomMetadataRequest>`, value).value("Code"))
	}
	expect(t, "after a flag, with mod", set(s.with(`<change token="2" type="mod"/>`), "v"), "mail.MODIFY_CONFLICT")
	expect(t, "after a flag, with new", set(s.with(`<change token="2" type="new"/>`), "v"), "")
	expect(t, "too much", set(s, strings.Repeat("v", maxCustomData)), "mail.TOO_MUCH_METADATA")
	expect(t, "kept", s.messages()[0].Metadata["s"]["k"], "v")
}

func TestTheUsersActionsOnMail(t *testing.T) {
	s := newSite(t, Options{})
	user := s.Mailbox(ann)
	id, err := user.Receive(note)
	draft, draftErr := user.SaveDraft(0, "First", "text")
	_, editErr := user.SaveDraft(draft, "Second", "text")
	assert.NoError(t, err, draftErr, editErr, user.Copy(id, "/Sent"), user.Tag(id, "Red"), user.Trash(id), user.MarkRead(id+2, true), user.Move(id+2, "/Junk"))
	var got []string
	for _, m := range s.messages() {
		got = append(got, fmt.Sprintln(m.Folder, m.Header("Subject"), m.Flags, m.Tags))
	}
	expect(t, "messages", strings.Join(got, ""), "/Trash Note  [Red]\n/Drafts Second sd []\n/Junk Note  []\n")
	assert.NoError(t, user.Delete(id))
	expect(t, "moving what is gone", fmt.Sprint(user.Move(id, "/Inbox")), "mail.NO_SUCH_ITEM: no such item: 257")
	expect(t, "requests counted", len(s.Requests()), 0)
}

func TestContacts(t *testing.T) {
	s := newSite(t, Options{Users: []Account{{Address: ann, ContactLimit: 1}}})
	create := `<CreateContactRequest><cn><a n="firstName">Cy</a><a n="vcardUID">k</a><a n="image" aid="%s"/></cn></CreateContactRequest>`
	expect(t, "shown", s.soap(create, s.upload("", "p.png", "image/png", pngSignature)).value("a@n"), "firstName image")
	expect(t, "photo", s.get("?id=257&part=1"), pngSignature)
	expect(t, "one too many", s.soap(create, s.upload("", "p.png", "image/png", pngSignature)).value("Code"), " mail.TOO_MANY_CONTACTS")
	user := s.Mailbox(ann)
	state := func() string { k := user.Snapshot().Contacts[0]; return fmt.Sprint(k.Attrs, len(k.Files)) }
	assert.NoError(t, user.EditContact(257, map[string]string{"firstName": "", "lastName": "Doe"}))
	expect(t, "edited", state(), "map[lastName:Doe vcardUID:k] 1")
	assert.NoError(t, user.ReplaceContact(257, map[string]string{"lastName": "Roe"}))
	expect(t, "replaced", state(), "map[lastName:Roe] 0")
	expect(t, "free text as fileAs", user.EditContact(257, map[string]string{"fileAs": "Roe"}) != nil, true)
}

func BenchmarkInlineMail(b *testing.B) {
	const members = 50
	file := "Content-Type: image/png\r\nContent-Transfer-Encoding: base64\r\n\r\n" + strings.Repeat(strings.Repeat("QUJD", 19)+"\r\n", 60<<10/78)
	for name, options := range map[string]Options{"bytes": {}, "digest": {DigestOnly: true}} {
		b.Run(name, func(b *testing.B) {
			s := newSite(b, options)
			add := addMsg(`l="2" noICal="1"`, "Subject: Picture\r\n"+multipartOf("multipart/mixed", textPart("text/plain", "Text"), file))
			request := s.envelope(batch(strings.Repeat(strings.ReplaceAll(add, "&#xA;", "\n"), members)))
			for b.Loop() {
				s.send(http.MethodPost, adminPath, http.Header{}, request)
			}
			b.ReportMetric(float64(len(s.messages()))/b.Elapsed().Seconds(), "messages/s")
		})
	}
}

const pngSignature = "\x89PNG\r\n\x1a\n"

func TestContactsThatAreRefused(t *testing.T) {
	s := newSite(t, Options{})
	for children, want := range map[string]string{
		`<a n="image" aid="` + s.upload("", "p.png", "image/png", "no picture") + `"/>`:     " mail.INVALID_IMAGE",
		`<a n="type">group</a>` + strings.Repeat(`<m type="I" value="cy@example.org"/>`, 2): " service.INVALID_REQUEST",
	} {
		expect(t, children, s.soap(`<CreateContactRequest><cn><a n="nickname">Cy</a>%s</cn></CreateContactRequest>`, children).value("Code"), want)
	}
}
