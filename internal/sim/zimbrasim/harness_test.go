package zimbrasim

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

// node is an answer as encoding/xml reads it, so that the simulator's own parser is not the judge.
type node struct {
	XMLName  xml.Name
	Attrs    []xml.Attr `xml:",any,attr"`
	Text     string     `xml:",chardata"`
	Comment  string     `xml:",comment"`
	Children []node     `xml:",any"`
}

func parseNode(t testing.TB, data []byte) (n node) {
	t.Helper()
	if err := xml.Unmarshal(data, &n); err != nil {
		t.Fatalf("%v in %s", err, data)
	}
	return n
}

// values gives an attribute ("m@id") or the text ("Code") of every element of that name.
func (n node) values(query string) (found []string) {
	name, attribute, wantsAttribute := strings.Cut(query, "@")
	if n.XMLName.Local == name && !wantsAttribute {
		found = append(found, n.Text)
	}
	for _, a := range n.Attrs {
		if n.XMLName.Local == name && a.Name.Local == attribute {
			found = append(found, a.Value)
		}
	}
	for _, child := range n.Children {
		found = append(found, child.values(query)...)
	}
	return found
}

func (n node) value(query string) string { return strings.Join(n.values(query), " ") }

// site is a server with a client that is logged in as Ann.
type site struct {
	*Server
	t       testing.TB
	url     string
	client  *http.Client
	token   string
	context string // more of the SOAP context
}

const (
	ann = "ann@example.org"
	bob = "bob@example.org"
)

func newSite(t testing.TB, options Options) *site {
	t.Helper()
	options.Accounts = append(options.Accounts, ann, bob)
	s := &site{Server: New(options), t: t}
	listening := httptest.NewServer(s.Server)
	t.Cleanup(func() { listening.Close(); s.Close() })
	s.url, s.client = listening.URL, listening.Client()
	return s.as(ann)
}

func (s site) as(address string) *site {
	s.token = newUUID()
	s.locked(func() {
		user := s.mustAccount(address)
		s.tokens[s.token] = &token{account: user, admin: user.admin, expires: s.now().Add(time.Hour)}
	})
	return &s
}

func (s site) with(context string) *site {
	s.context = context
	return &s
}

func (s site) withToken(text string) *site {
	s.token = text
	return &s
}

func (s *site) try(method, path string, header http.Header, body io.Reader) (int, []byte, error) {
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, body)
	if err != nil {
		return 0, nil, err
	}
	request.Header = header
	response, err := s.client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	return response.StatusCode, data, err
}

func (s *site) send(method, path string, header http.Header, body []byte) (int, []byte) {
	s.t.Helper()
	status, data, err := s.try(method, path, header, bytes.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	return status, data
}

func (s *site) envelope(body string) []byte {
	return fmt.Appendf(nil, `<s:Envelope xmlns:s=%q><s:Header><context xmlns="urn:zimbra"><authToken>%s</authToken>%s</context></s:Header>`+
		`<s:Body xmlns="urn:zimbraMail">%s</s:Body></s:Envelope>`, soap12NS, s.token, s.context, body)
}

func (s *site) trySOAP(body string) (int, []byte, error) {
	return s.try(http.MethodPost, adminPath, http.Header{}, bytes.NewReader(s.envelope(body)))
}

func (s *site) soap(format string, values ...any) node {
	s.t.Helper()
	_, data := s.send(http.MethodPost, adminPath, http.Header{}, s.envelope(fmt.Sprintf(format, values...)))
	return parseNode(s.t, data)
}

func (s *site) cookie() http.Header { return http.Header{"Cookie": {"ZM_AUTH_TOKEN=" + s.token}} }

func (s *site) get(query string) string {
	s.t.Helper()
	status, data := s.send(http.MethodGet, "/service/home/~/"+query, s.cookie(), nil)
	if status != http.StatusOK {
		return fmt.Sprint("HTTP ", status)
	}
	return string(data)
}

// upload gives the upload's id, or the status in the answer.
func (s *site) upload(query, filename, mediaType, content string) string {
	s.t.Helper()
	header := s.cookie()
	header.Set("Content-Type", mediaType)
	header.Set("Content-Disposition", `attachment; filename="`+filename+`"`)
	_, line := s.send(http.MethodPost, "/service/upload?fmt=raw"+query, header, []byte(content))
	if fields := strings.Split(string(line), "'"); len(fields) > 3 {
		return fields[3]
	}
	return string(line[:3])
}

func escape(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text))
	return out.String()
}

func addMsg(attrs, message string) string {
	return `<AddMsgRequest xmlns="urn:zimbraMail"><m ` + attrs + `><content>` + escape(message) + `</content></m></AddMsgRequest>`
}

func batch(members ...string) string {
	return `<BatchRequest xmlns="urn:zimbra">` + strings.Join(members, "") + `</BatchRequest>`
}

func expect[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
