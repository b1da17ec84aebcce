package acceptance_test

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"e4l2zimbra/internal/testutil/assert"
)

// webClient talks to Zimbra as a user's client does. It shares nothing with zimbraclient.
type webClient struct {
	t                   testing.TB
	url, path           string
	address, credential string
}

func logIn(t testing.TB, url, address, password string) *webClient {
	c := &webClient{t: t, url: url, path: "/service/soap", address: address}
	c.credential = c.ask(`<AuthRequest xmlns="urn:zimbraAccount"><account by="name">%s</account><password>%s</password></AuthRequest>`,
		address, password).first("authToken").Text
	return c
}

func logInAsAdmin(t testing.TB, url, address, password string) *webClient {
	c := &webClient{t: t, url: url, path: "/service/admin/soap", address: address}
	c.credential = c.ask(`<AuthRequest xmlns="urn:zimbraAdmin"><name>%s</name><password>%s</password></AuthRequest>`,
		address, password).first("authToken").Text
	return c
}

// ask escapes the values, and fails the test on a fault.
func (c *webClient) ask(request string, values ...any) node {
	c.t.Helper()
	for i, value := range values {
		var escaped strings.Builder
		assert.NoError(c.t, xml.EscapeText(&escaped, fmt.Append(nil, value)))
		values[i] = escaped.String()
	}
	envelope := `<s:Envelope xmlns:s="http://www.w3.org/2003/05/soap-envelope"><s:Header><context xmlns="urn:zimbra"><nosession/><authToken>` +
		c.credential + `</authToken></context></s:Header><s:Body>` + fmt.Sprintf(request, values...) + `</s:Body></s:Envelope>`
	var answer node
	assert.NoError(c.t, xml.Unmarshal(c.send(http.MethodPost, c.path, envelope), &answer))
	return answer.first("Body").Children[0]
}

func (c *webClient) download(query string) []byte {
	c.t.Helper()
	return c.send(http.MethodGet, "/service/home/"+c.address+"/?"+query, "")
}

func (c *webClient) send(method, path, body string) []byte {
	c.t.Helper()
	request, err := http.NewRequest(method, c.url+path, strings.NewReader(body))
	assert.NoError(c.t, err)
	if method == http.MethodGet {
		request.AddCookie(&http.Cookie{Name: "ZM_AUTH_TOKEN", Value: c.credential})
	}
	response, err := http.DefaultClient.Do(request)
	assert.NoError(c.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	assert.NoError(c.t, err)
	if response.StatusCode != http.StatusOK {
		c.t.Fatalf("%s %s: %s: %.2000s", path, c.address, response.Status, answer)
	}
	return answer
}

// search gives all hits. attributes are those of the request.
func (c *webClient) search(attributes, query string) (hits []node) {
	c.t.Helper()
	for more := true; more; {
		page := c.ask(`<SearchRequest xmlns="urn:zimbraMail" sortBy="dateAsc" limit="1000" offset="%s" `+attributes+`><query>%s</query></SearchRequest>`, len(hits), query)
		hits = append(hits, page.Children...)
		more = page.is("more")
	}
	return hits
}

// turnOverCache pushes all items out of the mailbox's cache, in which a series
// can look right although the database has it wrong.
func (c *webClient) turnOverCache() {
	const cachedItems, trash = 30, 3
	create := strings.Repeat(`<CreateContactRequest xmlns="urn:zimbraMail"><cn l="%[1]s"><a n="firstName">x</a></cn></CreateContactRequest>`, 2*cachedItems)
	created := c.ask(`<BatchRequest xmlns="urn:zimbra">`+create+`</BatchRequest>`, trash)
	var ids []string
	for _, response := range created.Children {
		ids = append(ids, response.first("cn").get("id"))
	}
	c.ask(`<ItemActionRequest xmlns="urn:zimbraMail"><action op="delete" id="%s"/></ItemActionRequest>`, strings.Join(ids, ","))
}

// node is an element of an answer.
type node struct {
	XMLName  xml.Name
	Attrs    []xml.Attr `xml:",any,attr"`
	Children []node     `xml:",any"`
	Text     string     `xml:",chardata"`
}

func (n node) get(name string) string {
	for _, attr := range n.Attrs {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}

func (n node) is(name string) bool { return n.get(name) == "1" || n.get(name) == "true" }

// number takes the attribute from the first of the nodes that has it.
func number(name string, nodes ...node) int64 {
	var text string
	for _, n := range nodes {
		text = cmp.Or(text, n.get(name))
	}
	value, _ := strconv.ParseInt(text, 10, 64)
	return value
}

func (n node) all(name string) (children []node) {
	for _, child := range n.Children {
		if child.XMLName.Local == name {
			children = append(children, child)
		}
	}
	return children
}

func (n node) first(name string) node { return append(n.all(name), node{})[0] }
