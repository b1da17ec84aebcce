package swapsim

import (
	"encoding/base64"
	"encoding/xml"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"e4l2zimbra/internal/sim/bag"
)

const testOptions = `<key>OPKey</key><value xsi:type="xsd:string"></value><status></status>`

func serve(form Form, stores ...*Store) *Server {
	return New(Options{Stores: stores, Form: form, Username: "manager", Password: "secret"})
}

func mail(subject string) *bag.Bag {
	return bag.New().Set(tagClass, "IPM.Note").Set(tagSubject, subject).Set(tagFlags, 0)
}

// envelope writes a request about Anna's store as the server's WSDL describes it.
func envelope(s *Server, operation, object, key string) string {
	body := envelopeStart + `<SOAP-ENV:Body xmlns:ns1="` + s.options.Form.namespace() + `"><ns1:` + operation + ">"
	for _, op := range s.operations {
		for _, p := range op.Request {
			if op.Name == operation {
				value := map[partRole]string{partStore: "anna", partObject: object, partKey: key, partOptions: testOptions}[p.role]
				body += "<" + p.Name + ">" + value + "</" + p.Name + ">"
			}
		}
	}
	return body + "</ns1:" + operation + ">" + envelopeEnd
}

func request(base, body string) *http.Request {
	r, _ := http.NewRequest(http.MethodPost, base+EndpointPath, strings.NewReader(body))
	r.SetBasicAuth("manager", "secret")
	return r
}

func record(s *Server, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	return w
}

func ask(s *Server, operation, object, key string) string {
	return record(s, request("", envelope(s, operation, object, key))).Body.String()
}

type node struct {
	XMLName  xml.Name
	ID       string `xml:"id,attr"`
	Href     string `xml:"href,attr"`
	Text     string `xml:",chardata"`
	Children []node `xml:",any"`
}

func (n node) walk(visit func(node)) {
	visit(n)
	for _, child := range n.Children {
		child.walk(visit)
	}
}

func parse(t *testing.T, response string) (root node) {
	t.Helper()
	if err := xml.Unmarshal([]byte(response), &root); err != nil {
		t.Fatalf("%v in %.500s", err, response)
	}
	return root
}

// values gives the text of all entries of a well-formed response, by key. A list's members are joined by commas.
func values(t *testing.T, response string) map[string][]string {
	t.Helper()
	root := parse(t, response)
	targets := map[string]node{}
	found := map[string][]string{}
	root.walk(func(n node) { targets["#"+n.ID] = n })
	var text func(node) string
	text = func(n node) string {
		if n.Href != "" {
			n = targets[n.Href]
		}
		var members []string
		for _, child := range n.Children {
			members = append(members, text(child))
		}
		return n.Text + strings.Join(members, ",")
	}
	root.walk(func(n node) {
		fields := map[string]node{}
		for _, child := range n.Children {
			fields[child.XMLName.Local] = child
		}
		if value, ok := fields["value"]; ok {
			key := text(fields["key"])
			found[key] = append(found[key], text(value))
			if text(fields["status"]) != "" {
				found["announced"] = append(found["announced"], key)
			}
		}
	})
	return found
}

func rowIDs(t *testing.T, s *Server, object string) []string {
	t.Helper()
	return values(t, ask(s, GetObject, object, ""))["ObjectId"][1:]
}

func largeBytes(t *testing.T, s *Server, object, key string) (content []byte) {
	t.Helper()
	response := ask(s, GetLargeProperty, object, key)
	if s.options.Form.Large >= LargeRaw {
		return []byte(response)
	}
	parse(t, response).walk(func(n node) {
		if n.XMLName.Local == s.options.Form.wrappers().data {
			piece, err := io.ReadAll(base64.NewDecoder(base64.StdEncoding, strings.NewReader(n.Text)))
			if err != nil {
				t.Fatal(err)
			}
			content = append(content, piece...)
		}
	})
	return content
}
