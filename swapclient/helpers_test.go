package swapclient

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/mapi"
)

var manager = Login{"manager", "s3cret-pw"}

func dial(t testing.TB, handler http.Handler, options Options) *Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	options.WSDL, options.HTTP = server.URL+swapsim.WSDLPath, server.Client()
	client, err := Dial(t.Context(), options, manager)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func simulator(form swapsim.Form, stores ...*swapsim.Store) *swapsim.Server {
	return swapsim.New(swapsim.Options{Stores: stores, Form: form, Username: manager.Username, Password: manager.Password})
}

func listerOf(store *Store) mapi.Lister {
	return func(ctx context.Context, id string) (*mapi.Listing, error) { return store.List(ctx, id, -1) }
}

// script has the body of the answer for "OBJECT", for "OBJECT/KEY", and for "" (the folder list).
type script map[string]any

var argument = regexp.MustCompile(`(?s)<objectId>(.*?)</objectId>(?:<name>(.*?)</name>)?`)

func (s script) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet {
		fmt.Fprint(w, rpcWSDL("http://localhost/swap"))
		return
	}
	request, _ := io.ReadAll(r.Body)
	match := argument.FindStringSubmatch(string(request))
	switch answer := s[strings.TrimSuffix(match[1]+"/"+match[2], "/")].(type) {
	case string:
		w.Header().Set("Content-Type", "text/xml")
		fmt.Fprint(w, envelope(answer))
	case func(http.ResponseWriter):
		answer(w)
	default:
		fmt.Fprint(w, faultEnvelope("no such object"))
	}
}

func (s script) store(t testing.TB) *Store { return dial(t, s, Options{}).Store("anna", manager) }

func raw(mediaType, body string) func(http.ResponseWriter) {
	return func(w http.ResponseWriter) {
		w.Header()["Content-Type"] = []string{mediaType}
		fmt.Fprint(w, body)
	}
}

// inTurn repeats its last answer.
func inTurn(answers ...func(http.ResponseWriter)) func(http.ResponseWriter) {
	var calls atomic.Int64
	return func(w http.ResponseWriter) { answers[min(int(calls.Add(1)), len(answers))-1](w) }
}

func envelope(body string) string {
	return `<e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/"><e:Body><n:AnyResponse>` + body + `</n:AnyResponse></e:Body></e:Envelope>`
}

func faultEnvelope(detail string) string {
	return `<e:Envelope><e:Body><e:Fault><faultcode>e:Server</faultcode><detail>` + detail + `</detail></e:Fault></e:Body></e:Envelope>`
}

// entries writes keys and values in turn. A key that ends in ! is announced as large.
func entries(pairs ...any) string {
	var text strings.Builder
	for i := 0; i < len(pairs); i += 2 {
		key, large := strings.CutSuffix(pairs[i].(string), "!")
		fmt.Fprintf(&text, "<entry><key>%s</key><value>%v</value><status>%s</status></entry>", key, pairs[i+1], map[bool]string{true: "1"}[large])
	}
	return text.String()
}

func row(pairs ...any) string { return "<row>" + entries(pairs...) + "</row>" }

func wantRule(t *testing.T, err error, rule finding.Rule) {
	t.Helper()
	if !isFinding(err, rule) {
		t.Errorf("got %v, want %s", err, rule.Code)
	}
}

func rpcWSDL(address string) string {
	var messages, abstract, bound string
	for operation, parts := range map[string][]string{
		"GetFolderList": {"storageId", "objectId"}, "GetObject": {"storageId", "objectId"}, "GetLargeProperty": {"storageId", "objectId", "name"},
	} {
		messages += `<message name="` + operation + `">`
		for _, part := range parts {
			messages += `<part name="` + part + `" type="xsd:string"/>`
		}
		messages += `<part name="options" type="tns:Entry"/></message>`
		abstract += `<operation name="` + operation + `"><input message="tns:` + operation + `"/></operation>`
		bound += `<operation name="` + operation + `"><soap:operation soapAction="act"/><input><soap:body namespace="urn:Groupware"/></input></operation>`
	}
	return `<definitions xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:soap="http://schemas.xmlsoap.org/wsdl/soap/">` + messages +
		`<portType name="P">` + abstract + `</portType><binding name="B" type="tns:P"><soap:binding style="rpc"/>` + bound + `</binding>` +
		`<service><port binding="tns:B"><soap:address location="` + address + `"/></port></service></definitions>`
}
