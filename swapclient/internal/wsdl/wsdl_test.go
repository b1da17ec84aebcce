package wsdl

import (
	"encoding/xml"
	"errors"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"e4l2zimbra/internal/testutil/shareddata"
)

const (
	entryType  = `<x:complexType name="Entry"><x:sequence><x:element name="key" type="x:string"/><x:element name="value" type="x:anyType"/><x:element name="status" type="x:string"/></x:sequence></x:complexType>`
	usualParts = `<part name="storageId" type="x:string"/><part name="objectId" type="x:string"/>KEY<part name="options" type="t:Entry"/>`
	usualSent  = `<options><key>OPKey</key><value xsi:type="xsd:string"></value><status></status></options>`
	wrapper    = `<x:element name="OP"><x:complexType><x:sequence><x:element name="StorageID" type="x:string"/><x:element name="object_id" type="x:string"/>ELEMENT` +
		`<x:element name="locale" type="x:int" minOccurs="0"/></x:sequence></x:complexType></x:element>`
)

// site describes a WSDL. Its texts are repeated for each operation, with OP for its name.
type site struct{ schemaAttrs, types, elements, parts, order, style, soap string }

func (s site) document() string {
	each := func(text string) (all string) {
		for _, name := range Operations[1:] {
			key, element := "", ""
			if name == GetLargeProperty {
				key, element = `<part name="prop" type="x:string"/>`, `<x:element name="prop" type="x:string"/>`
			}
			all += strings.NewReplacer("OP", name, "KEY", key, "ELEMENT", element).Replace(text)
		}
		return all
	}
	return `<definitions xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:s="http://schemas.xmlsoap.org/wsdl/soap` + s.soap + `/" ` +
		`xmlns:x="http://www.w3.org/2001/XMLSchema" xmlns:t="urn:types" targetNamespace="urn:site"><documentation>für</documentation>` +
		`<types><x:schema targetNamespace="urn:types" ` + s.schemaAttrs + `>` + s.types + each(s.elements) + `</x:schema></types>` +
		each(`<message name="OPIn">`+s.parts+`</message>`) +
		`<portType name="P">` + each(`<operation name="OP" parameterOrder="`+s.order+`"><input message="OPIn"/></operation>`) + `</portType>` +
		`<binding name="B` + s.soap + `" type="P"><s:binding style="` + s.style + `"/>` +
		each(`<operation name="OP"><s:operation soapAction="do#OP"/><input><s:body namespace="urn:Groupware"/></input></operation>`) + `</binding>` +
		`<service><port binding="B` + s.soap + `"><s:address location="http://localhost/` + s.soap + `"/></port></service></definitions>`
}

var usual = site{types: entryType, parts: usualParts, style: "rpc"}

func parse(document string, imports map[string]string) ([]Port, error) {
	return Parse([]byte(document), &url.URL{Path: "/site.wsdl"}, func(location *url.URL) ([]byte, error) {
		if imported, ok := imports[location.Path]; ok {
			return []byte(imported), nil
		}
		return nil, errors.New("gone")
	})
}

func body(request []byte) string {
	_, rest, _ := strings.Cut(string(request), "<SOAP-ENV:Body ")
	return strings.TrimSuffix(strings.TrimSpace(rest), "</SOAP-ENV:Body></SOAP-ENV:Envelope>")
}

func TestRequestsFollowTheWSDL(t *testing.T) {
	const ids = `<storageId>anna</storageId><objectId>a&lt;&amp;</objectId><prop>K</prop>`
	rpc := func(parts string) string {
		return `xmlns:ns1="urn:Groupware"><ns1:GetLargeProperty>` + parts + `</ns1:GetLargeProperty>`
	}
	for name, c := range map[string]struct {
		site site
		want string
	}{
		"rpc":            {usual, rpc(ids + usualSent)},
		"undefined type": {site{parts: usualParts}, rpc(ids + usualSent)},
		"imported type":  {site{types: `<x:import schemaLocation="gone.xsd"/><x:include schemaLocation="types.xsd"/>`, parts: usualParts}, rpc(ids + `<options><status>0</status><key>OPKey</key></options>`)},
		"parameter order": {site{types: entryType, parts: usualParts, order: "options prop objectId storageId"},
			rpc(usualSent + `<prop>K</prop><objectId>a&lt;&amp;</objectId><storageId>anna</storageId>`)},
		"array of options": {site{parts: strings.Replace(usualParts, "t:Entry", "t:List", 1), types: entryType +
			`<x:complexType name="List"><x:complexContent><x:restriction base="Array"><x:attribute arrayType="t:Entry[]"/></x:restriction></x:complexContent></x:complexType>`},
			strings.Replace(rpc(ids+`<options xsi:type="SOAP-ENC:Array" SOAP-ENC:arrayType="ns2:Entry[1]">`+strings.ReplaceAll(usualSent, "options", "item")+`</options>`), ">", ` xmlns:ns2="urn:types">`, 1)},
		"document": {site{elements: wrapper, parts: `<part name="parameters" element="t:OP"/>`, style: "document"},
			`xmlns:ns1="urn:types"><ns1:GetLargeProperty><StorageID>anna</StorageID><object_id>a&lt;&amp;</object_id><prop>K</prop></ns1:GetLargeProperty>`},
		"qualified": {site{schemaAttrs: `elementFormDefault="qualified"`, elements: wrapper, parts: `<part name="parameters" element="t:OP"/>`},
			`xmlns:ns1="urn:types"><ns1:GetLargeProperty><ns1:StorageID>anna</ns1:StorageID><ns1:object_id>a&lt;&amp;</ns1:object_id><ns1:prop>K</ns1:prop></ns1:GetLargeProperty>`},
	} {
		ports, err := parse(c.site.document(), map[string]string{"/types.xsd": `<schema><include schemaLocation="types.xsd"/>` +
			`<complexType name="Entry"><all><element name="status" type="int"/><element name="key" type="string"/></all></complexType></schema>`})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := body(ports[0].Operations[GetLargeProperty].Request(Arguments{Store: "anna", Object: "a<&", Key: "K"})); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestRequestsAreShapedLikeZSIs(t *testing.T) {
	dir := shareddata.Dir(t, "zsi")
	storage := strings.NewReplacer("GetFolderList", GetWorkgroupStorage, `<part name="storageId" type="x:string"/><part name="objectId" type="x:string"/>`, `<part name="store" type="x:string"/>`)
	for file, c := range map[string]struct{ operation, document string }{
		"request-folders.xml": {GetFolderList, usual.document()},
		"request-storage.xml": {GetWorkgroupStorage, storage.Replace(usual.document())},
	} {
		d := &definitions{named: map[component][]*node{}}
		sample, err := os.ReadFile(filepath.Join(dir, file))
		if err := errors.Join(err, d.read([]byte(c.document), &url.URL{})); err != nil {
			t.Fatal(err)
		}
		want := regexp.MustCompile(` id="\w+"( xsi:type="xsd:string">)x?`).ReplaceAllString(body(sample), "$1")
		if got := body(d.ports()[0].Operations[c.operation].Request(Arguments{Store: "anna"})); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

func TestSOAPVersions(t *testing.T) {
	newer := usual
	newer.soap = "12"
	both := strings.Replace(newer.document(), "</definitions>", `<import location="older.wsdl"/></definitions>`, 1)
	ports, err := parse(both, map[string]string{"/older.wsdl": usual.document()})
	if err != nil || len(ports) != 2 {
		t.Fatal(ports, err)
	}
	older, latest := http.Header{}, http.Header{}
	ports[0].Operations[GetObject].SetHeaders(older)
	ports[1].Operations[GetObject].SetHeaders(latest)
	if ports[0].Address != "http://localhost/" || older["SOAPAction"][0] != `"do#GetObject"` || //nolint:staticcheck // old servers want this spelling
		latest.Get("Content-Type") != `application/soap+xml; charset=utf-8; action="do#GetObject"` ||
		!strings.Contains(string(ports[1].Operations[GetObject].Request(Arguments{})), "2003/05/soap-envelope") {
		t.Errorf("got %v and %v", older, latest)
	}
}

func TestCharsets(t *testing.T) {
	latin := strings.Replace(usual.document(), "ü", "\xfc", 1)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`<?xml version="1.0" encoding="UTF-16"?>` + usual.document())
	for _, document := range []string{latin, `<?xml version="1.0" encoding="ISO-8859-15"?>` + latin, "\uFEFF" + usual.document(), wide} {
		if _, err := parse(document, nil); err != nil {
			t.Errorf("%.50q: %v", document, err)
		}
	}
}

func TestWhatCannotBePlacedIsNamed(t *testing.T) {
	for want, document := range map[string]string{
		`GetObject has the part "session"`:     site{parts: usualParts + `<part name="session" type="x:int"/>`}.document(),
		"GetObject has no part for the object": site{parts: `<part name="store" type="x:string"/>KEY`}.document(),
		"GetLargeProperty is not offered":      strings.ReplaceAll(usual.document(), GetLargeProperty, "Other"),
		"contain themselves":                   site{parts: usualParts, types: strings.Replace(entryType, "x:anyType", "t:Entry", 1)}.document(),
		"its import /part.wsdl: gone":          `<definitions><import location="part.wsdl"/></definitions>`,
		"cannot name an element":               strings.Replace(usual.document(), `name="status"`, `name="a b"`, 1),
		"starts with <html>":                   "<html>",
	} {
		if _, err := parse(document, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(usual.document())
	f.Add(site{elements: wrapper, parts: `<part name="parameters" element="t:OP"/>`}.document())
	f.Fuzz(func(t *testing.T, document string) {
		ports, _ := parse(document, nil)
		for _, port := range ports {
			for _, operation := range port.Operations {
				if err := xml.Unmarshal(operation.Request(Arguments{Store: "<", Object: "&", Key: "]]>", Password: "<", LoginHeader: true}), new(struct{})); err != nil {
					t.Errorf("%s: %v", operation, err)
				}
			}
		}
	})
}
