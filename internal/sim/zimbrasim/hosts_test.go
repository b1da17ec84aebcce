package zimbrasim

import (
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"e4l2zimbra/internal/testutil/assert"
)

func TestForwardingLosesGuardsAndLargeUploads(t *testing.T) {
	s := newSite(t, Options{MessageLimit: 1000})
	id, err := s.Mailbox(ann).Receive(note)
	assert.NoError(t, err)
	guarded := s.with(`<change token="1" type="mod"/>`)
	const flag = `<ItemActionRequest><action op="flag" id="%d"/></ItemActionRequest>`
	expect(t, "a guard at home", guarded.soap(flag, id).value("Code"), " mail.MODIFY_CONFLICT")

	second := httptest.NewUnstartedServer(nil)
	url := "http://" + second.Listener.Addr().String()
	second.Config.Handler = s.Host(url)
	second.Start()
	defer second.Close()
	s.MoveAccount(ann, url)
	s.MoveAccount(bob, url)
	before := strconv.Itoa(s.Mailbox(ann).Snapshot().Change)
	answer := guarded.soap(flag, id)
	expect(t, "a forwarded guard", answer.value("Code"), "")
	expect(t, "the change number after a move", answer.value("change@token"), before)
	expect(t, "that of a stranger", s.as(bob).soap(noOp).value("change@token"), "")
	expect(t, "the account's server", s.soap(`<GetInfoRequest xmlns="urn:zimbraAccount"/>`).value("soapURL"), url+"/service/soap/")

	addLarge := func() string {
		aid := s.upload("&lbfums", "m", "message/rfc822", note+strings.Repeat("x", 1000))
		return s.soap(`<AddMsgRequest><m l="2" aid=%q/></AddMsgRequest>`, aid).value("Code")
	}
	expect(t, "a forwarded upload", addLarge(), " mail.UPLOAD_TOO_LARGE")
	s.url = url
	expect(t, "an upload at home", addLarge(), "")
}
