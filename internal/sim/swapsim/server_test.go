package swapsim

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"

	"e4l2zimbra/internal/sim/bag"
)

func TestEveryFormServesAWholeItem(t *testing.T) {
	forms, random := Forms(), rand.New(rand.NewPCG(1, 2))
	for range 30 {
		forms = append(forms, RandomForm(random))
	}
	data := bag.Stream{Seed: 7, Size: 300_000}
	message := mail(strings.Repeat("ü", 200)).Set(0x1000001F, strings.Repeat("ä", inlineLimit)+"😀")
	message.Recipients = []*bag.Bag{bag.New().Set(tagDisplayName, "Bernd")}
	message.Attachments = []*bag.Bag{bag.New().Set(0x37010102, data), {Embedded: mail("inner")}}
	longID := strings.Repeat("x", maxIDLength)
	for _, form := range forms {
		store := NewMailbox("anna", English)
		store.Put(Inbox, longID, message)
		s := serve(form, store)
		if got := rowIDs(t, s, Inbox); !slices.Equal(got, []string{longID}) {
			t.Fatalf("%+v: rows %v", form, got)
		}
		item := values(t, ask(s, GetObject, longID, ""))
		if item["Title"][0] != strings.Repeat("ü", titleLimit) || !slices.Contains(append(item["announced"], item["PROPNames"]...), "PR_0x1000001F") {
			t.Fatalf("%+v: item %v", form, item)
		}
		if body := largeBytes(t, s, longID, "PR_0x1000001F"); string(body) != strings.Repeat("\xe4\x00", inlineLimit)+"\x3d\xd8\x00\xde" {
			t.Errorf("%+v: the body is not UTF-16", form)
		}
		children := item["ObjectId"][1:]
		if !slices.Equal(item["Type"], []string{"5", "6", "7", "7"}) || len(children[0]) > maxIDLength {
			t.Fatalf("%+v: children %v of types %v", form, children, item["Type"])
		}
		want, _ := io.ReadAll(data.Reader())
		if !bytes.Equal(largeBytes(t, s, children[1], form.keyName(bag.Tag(0x37010102), true)), want) {
			t.Errorf("%+v: the attachment differs", form)
		}
		if inner := values(t, ask(s, GetObject, rowIDs(t, s, children[2])[0], "")); inner["Title"][0] != "inner" {
			t.Errorf("%+v: embedded message %v", form, inner)
		}
	}
}

func TestFormsMakeEveryChoice(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		form := reflect.ValueOf(RandomForm(random))
		for i := 1; i < form.NumField(); i++ {
			if !slices.ContainsFunc(Forms(), func(f Form) bool { return reflect.ValueOf(f).Field(i).Equal(form.Field(i)) }) {
				t.Fatalf("no form has %s = %v", form.Type().Field(i).Name, form.Field(i))
			}
		}
	}
}

func TestWSDLDescribesTheServer(t *testing.T) {
	for _, form := range Forms() {
		wsdl := record(serve(form), httptest.NewRequest(http.MethodGet, "http://e4l.example.org"+WSDLPath, nil)).Body.String()
		operations := 0
		parse(t, wsdl).walk(func(n node) {
			if n.XMLName.Local == "portType" {
				operations = len(n.Children)
			}
		})
		if operations != 8 || strings.Contains(wsdl, "//localhost"+EndpointPath) != form.Localhost {
			t.Errorf("%s: %d operations in %s", form.Name, operations, wsdl)
		}
	}
}

func TestKeys(t *testing.T) {
	for want, key := range map[string]bag.Key{
		"PR_SUBJECT":                   bag.Tag(tagSubject),
		"PR_0x10800003":                bag.Tag(0x10800003),
		"MAPI_0000E6C1 340510x000B":    {Set: bag.Common, ID: 0x8503, Type: bag.Bool},
		"MAPI_000046E9 355840x0003":    {Set: bag.Note, ID: 0x8B00, Type: bag.Int32},
		"MAPI_00005328 Keywords0x101F": {Set: bag.PublicStrings, Name: "Keywords", Type: bag.Multi | bag.Unicode},
	} {
		if got := new(Form).keyName(key, false); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEightBitTextFollowsItsCodePage(t *testing.T) {
	store := NewMailbox("anna", English)
	id := store.Add(Inbox, bag.New().Set(0x0037001E, "\xc4\xe0").Set(tagCodePage, 1251))
	for style, want := range map[TextStyle]string{TextUTF8: ">Да<", TextRaw: ">\xc4\xe0<", TextBase64: ">\nxOA=\n<"} {
		if got := ask(serve(Form{Text: style}, store), GetObject, id, ""); !strings.Contains(got, want) {
			t.Errorf("no %q in %q", want, got)
		}
	}
}

func TestRequestsAreReadStrictly(t *testing.T) {
	s := serve(Form{}, NewMailbox("anna", English))
	good := envelope(s, GetObject, Inbox, "")
	cases := [][3]string{
		{envelopeNamespace, "http://www.w3.org/2003/05/soap-envelope", "not Envelope"},
		{"urn:Groupware", "urn:Other", "Element NS mismatch (got urn:Other wanted urn:Groupware)"},
		{"ns1:GetObject", "GetObject", "Element NS mismatch (got None"},
		{"<ns1:GetObject>", `<ns1:GetObject xmlns="urn:Groupware">`, "wanted None"},
		{"<options>" + testOptions + "</options>", "", `"options" missing`},
		{"<status></status>", "", `"status" missing`},
		{"</options>", "</options><more/>", "unexpected element"},
		{` xsi:type="xsd:string"`, "", "xsi:type"},
		{"xsd:string", "xsd:anyType", "xsi:type"},
		{"anna", "a & b", "not well-formed"},
		{"anna", "\xe4", "not well-formed"},
		{"anna", "&#0;", "not well-formed"},
		{"</storageId>", "</other>", "not well-formed"},
		{"</SOAP-ENV:Envelope>", "", "not well-formed"},
	}
	for _, c := range cases {
		if w := record(s, request("", strings.ReplaceAll(good, c[0], c[1]))); w.Code != 500 || !strings.Contains(w.Body.String(), c[2]) {
			t.Errorf("%q for %q: status %d, %s", c[1], c[0], w.Code, w.Body)
		}
	}
	chunked := request("", good)
	chunked.ContentLength = -1
	if got := record(s, chunked).Body.String(); !strings.Contains(got, "'content-length'") {
		t.Errorf("chunked: %s", got)
	}
	if got := record(s, request("", strings.Replace(good, "anna", "&#97;nn&#x61;", 1))); got.Code != 200 {
		t.Errorf("character references: %s", got.Body)
	}
	if got := ask(s, DeleteObjects, Inbox, ""); !strings.Contains(got, "does not write") {
		t.Errorf("write: %s", got)
	}
	if stats := s.Stats(); stats.Malformed != len(cases)+1 || stats.Writes != 1 || stats.Objects[FolderObject] != 1 || stats.Total() != 2 {
		t.Errorf("%+v", stats)
	}
}

func TestLogins(t *testing.T) {
	anna, bernd := NewMailbox("anna", English), NewMailbox("bernd", English)
	anna.Password, bernd.Password = "a", "b"
	s := New(Options{Stores: []*Store{anna, bernd}, Username: "manager", Password: "secret", ManagerRestricted: true})
	for login, want := range map[[2]string]int{
		{"anna", "a"}: 200, {"bernd", "b"}: 403, {"manager", "secret"}: 403, {"anna", "b"}: 401, {"nobody", ""}: 401,
	} {
		r := request("", envelope(s, GetObject, Inbox, ""))
		r.SetBasicAuth(login[0], login[1])
		if got := record(s, r).Code; got != want {
			t.Errorf("%v: status %d, want %d", login, got, want)
		}
	}
	if got := s.Stats().FailedLogins; got != 2 {
		t.Errorf("%d failed logins", got)
	}
}

func FuzzRequest(f *testing.F) {
	s := serve(Form{}, NewMailbox("anna", English))
	f.Add(envelope(s, GetObject, Inbox, ""))
	f.Add(envelope(s, GetLargeProperty, "g0-1~2", "a&amp;b"))
	f.Fuzz(func(t *testing.T, body string) {
		if got := record(s, request("", body)); !strings.HasSuffix(got.Body.String(), ">") && got.Code != http.StatusRequestEntityTooLarge {
			t.Errorf("no whole answer: %s", got.Body)
		}
	})
}
