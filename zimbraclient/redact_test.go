package zimbraclient

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

// quoting answers with the request, put into a form by fmt.
func quoting(form string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		var quoted bytes.Buffer
		_ = xml.EscapeText(&quoted, request)
		fmt.Fprintf(w, form, quoted.String())
	}
}

const quotingFault = `<soap:Fault requestId="0"><soap:Reason><soap:Text>%[1]s</soap:Text></soap:Reason>` +
	`<soap:Detail><Error><Code>service.PARSE_ERROR</Code><a n="request">%[1]s</a></Error></soap:Detail></soap:Fault>`

func TestNoErrorQuotesALogin(t *testing.T) {
	const password = "sesame<&>open"
	for _, answer := range []http.HandlerFunc{
		quoting(soapBody(quotingFault)),
		quoting(soapBody(strings.Replace(quotingFault, "service.PARSE_ERROR", "%[1]s", 1))),
		respond(200, soapBody("&sesame;")),
	} {
		f := newFake(t, answer)
		_, userErr := f.clientWith(t, Options{}).Account(t.Context(), annAddress, password)
		_, preauthErr := f.clientWith(t, Options{PreauthKey: testKey}).Account(t.Context(), annAddress, "")
		adminErr := f.clientWith(t, Options{Admin: &Credentials{"admin", password}}).Login(t.Context())
		for _, err := range []error{userErr, preauthErr, adminErr} {
			if text := fmt.Sprintf("%v %#v", err, err); err == nil || strings.Contains(text, "sesame") || strings.Contains(text, "preauth") {
				t.Error(text)
			}
		}
	}
}

func TestNoErrorQuotesAToken(t *testing.T) {
	const token = "0_5e5a3e5e5a3e5e5a3e5e5a3e_69643d"
	cutShort := strings.ReplaceAll(quotingFault, "%[1]s", token[:20]+"...")
	for _, answer := range []http.HandlerFunc{quoting(soapBody(quotingFault)), quoting(batchBody(quotingFault)), respond(500, soapBody(cutShort))} {
		f := newFake(t, answer)
		f.session.current.Store(&authToken{value: token, renewAt: time.Now().Add(time.Hour), server: f.client.configured})
		_, err := f.Do(t.Context(), smallMail)
		if text := fmt.Sprintf("%#v", err); !IsFault(err, "service.PARSE_ERROR") || strings.Contains(text, "5e5a3e") {
			t.Error(text)
		}
	}
}
