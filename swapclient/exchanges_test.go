package swapclient

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"e4l2zimbra/internal/testutil/shareddata"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/wire"
)

// soapRequest has the parts of any request that the recorded WSDLs describe.
type soapRequest struct {
	User     string `xml:"Header>Login>user"`
	Password string `xml:"Header>Login>password"`
	Body     struct {
		Call soapCall `xml:",any"`
	}
}

type soapCall struct {
	XMLName xml.Name
	Store   string `xml:"storageId"`
	Object  string `xml:"objectId"`
	Key     string `xml:"propertyName"`
	Offset  *int   `xml:"offset"`
	Length  *int   `xml:"length"`
	Option  string `xml:"options>key"`
}

type wantedValue struct {
	Key, Type string
	Value     json.RawMessage
}

// recording is one exchange with ZSI, and what it stands for.
type recording struct {
	WSDL, Data string
	Rows       [][]wantedValue
	Result     struct{ Message string }

	dir, answer string
	call        soapCall
}

func mustRead(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func loadRecording(t *testing.T, dir, name string) *recording {
	r := &recording{dir: dir, answer: string(mustRead(t, dir, name+".xml"))}
	var request soapRequest
	jsonErr := json.Unmarshal(mustRead(t, dir, name+".want.json"), r)
	data, hexErr := hex.DecodeString(r.Data)
	if err := errors.Join(jsonErr, hexErr, xml.Unmarshal(mustRead(t, dir, name+".request.xml"), &request)); err != nil {
		t.Fatal(err)
	}
	r.call, r.Data = request.Body.Call, string(data)
	if value := r.wantedValue(0); value.Key == "PR_BODY" {
		_ = json.Unmarshal(value.Value, &r.Data) // it is a string
	}
	return r
}

func (r *recording) wantedValue(i int) wantedValue {
	if len(r.Rows) == 0 {
		return wantedValue{}
	}
	return r.Rows[0][i]
}

// store gives the recorded answer to the recorded request, and makes up the answers around it.
func (r *recording) store(t *testing.T) *Store {
	document, hasBegun := mustRead(t, r.dir, r.WSDL), false
	return dial(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var got soapRequest
		if request.Method == http.MethodGet {
			fmt.Fprint(w, string(document))
			return
		}
		if err := xml.NewDecoder(request.Body).Decode(&got); err != nil {
			t.Error(err)
		}
		call := got.Body.Call
		isRecorded := call.XMLName == r.call.XMLName && call.Object == r.call.Object && call.Key == r.call.Key && (call.Offset == nil || *call.Offset == 0)
		w.Header().Set("Content-Type", "text/xml")
		switch {
		case r.WSDL == "login-header.wsdl" && (Login{got.User, got.Password}) != manager:
			fmt.Fprint(w, faultEnvelope("authentication failed"))
		case call.Option != "OPKey":
			fmt.Fprint(w, faultEnvelope("unknown option"))
		case isRecorded && hasBegun: // the WSDL has no position, so the server has to remember it
			hasBegun = false
			fmt.Fprint(w, envelope(typedData(r.Data[2048:])))
		case isRecorded:
			hasBegun = strings.Contains(r.answer, ">MORE<")
			fmt.Fprint(w, r.answer)
		default:
			fmt.Fprint(w, r.madeUp(call))
		}
	}), Options{}).Store("u1252", manager)
}

func typedData(data string) string {
	return `<data xsi:type="SOAP-ENC:base64">` + base64.StdEncoding.EncodeToString([]byte(data)) + "</data>"
}

func (r *recording) madeUp(call soapCall) string {
	switch isLarge := call.Key == "PR_ATTACH_DATA_BIN" || call.Key == "PR_BODY" && r.Data != ""; {
	case isLarge && strings.Contains(r.WSDL, "required") && (call.Offset == nil || call.Length == nil):
		return faultEnvelope("a part is missing")
	case isLarge && call.Offset != nil:
		rest := r.Data[min(*call.Offset, len(r.Data)):]
		return envelope(typedData(rest[:min(len(rest), *call.Length, 2048)]))
	case isLarge:
		return envelope(typedData(r.Data))
	case call.Key != "":
		return faultEnvelope("KeyError: " + call.Key)
	case call.Object == "i0" && r.call.Key == "PR_BODY":
		return envelope(entries("Type", 5, "PR_BODY!", ""))
	case call.Object == "i0":
		return envelope(entries("Type", 5, "ObjectId", "i0-a0"))
	case call.Object == "i0-a0":
		return envelope(entries("Type", 7, "PR_ATTACH_SIZE", 3100, "PR_ATTACH_DATA_BIN!", ""))
	}
	return faultEnvelope("no such object")
}

func (r *recording) item(t *testing.T) (*mapi.Item, error) {
	return r.store(t).Item(t.Context(), strings.TrimSuffix(r.call.Object, "-a0"), mapi.MemorySpool{})
}

func (r *recording) wantItem(t *testing.T) {
	item, err := r.item(t)
	if err != nil || len(item.Findings) > 0 {
		t.Fatalf("got %+v, %v", item, err)
	}
	content := item.Props.Text(pid.Body)
	if len(item.Attachments) == 1 {
		content = string(item.Attachments[0].Props.Bytes(pid.AttachData))
	}
	if r.Data == "" && r.Rows == nil || r.Data != "" && content != r.Data {
		t.Errorf("got %d bytes, want %d: %.40q", len(content), len(r.Data), content)
	}
	for _, want := range slices.Concat(r.Rows...) {
		got := item.Props[wire.ParseKey(want.Key).ID]
		if want.Key == "PR_MESSAGE_RECIPIENTS" {
			var rows []any
			for _, recipient := range item.Recipients {
				rows = append(rows, recipient)
			}
			got = rows
		}
		if !want.matches(got) {
			t.Errorf("%s is %v, want %s", want.Key, show(got), want.Value)
		}
	}
}

func (w wantedValue) matches(got any) bool {
	var text string
	var list []wantedValue
	var fields map[string]wantedValue
	switch got := got.(type) {
	case string:
		return w.Type == "string" && json.Unmarshal(w.Value, &text) == nil && got == text
	case mapi.Blob:
		return w.Type == "binary" && json.Unmarshal(w.Value, &text) == nil && fmt.Sprintf("%x", headOf(got, int(got.Size()))) == text
	case []any:
		return json.Unmarshal(w.Value, &list) == nil && slices.EqualFunc(list, got, wantedValue.matches)
	case mapi.Props:
		matches := json.Unmarshal(w.Value, &fields) == nil
		for key, field := range fields {
			matches = matches && field.matches(got[wire.ParseKey(key).ID])
		}
		return matches
	}
	return false
}

func TestEveryRecordedExchangeGivesItsWant(t *testing.T) {
	dir := filepath.Join(shareddata.Dir(t, "zsi"), "exchanges")
	wants, _ := filepath.Glob(filepath.Join(dir, "*.want.json"))
	if len(wants) == 0 {
		t.Fatal("no exchanges")
	}
	for _, path := range wants {
		name := strings.TrimSuffix(filepath.Base(path), ".want.json")
		t.Run(name, func(t *testing.T) {
			switch r := loadRecording(t, dir, name); {
			case name == "values-tilde-binary":
				if _, err := r.item(t); !errors.Is(err, mapi.ErrDialect) || !strings.Contains(err.Error(), "~0") {
					t.Errorf("got %v", err)
				}
			case r.call.XMLName.Local == "GetFolderList":
				if _, err := r.store(t).Outline(t.Context()); !errors.Is(err, mapi.ErrRefused) || !strings.Contains(err.Error(), r.Result.Message) {
					t.Errorf("got %v", err)
				}
			case r.call.XMLName.Local == "GetWorkgroupStorage":
				if got, err := r.store(t).client.Workgroup(t.Context(), manager); err != nil || !slices.Equal(got.Users, []string{"u1252"}) {
					t.Errorf("got %+v, %v", got, err)
				}
			default:
				r.wantItem(t)
			}
		})
	}
}

func TestTheRecordedWSDLsThatHaveNoExchange(t *testing.T) {
	dir := filepath.Join(shareddata.Dir(t, "zsi"), "exchanges")
	for _, name := range []string{"login-header.wsdl", "largeproperty-offset-required.wsdl"} {
		r := &recording{dir: dir, WSDL: name, Data: noise(5000), call: soapCall{Object: "i0"}}
		t.Run(name, r.wantItem)
	}
}

func TestALargeListInPartsEnds(t *testing.T) {
	document := mustRead(t, shareddata.Dir(t, "zsi"), "exchanges", "largeproperty-offset-required.wsdl")
	list := "['" + strings.Repeat("Anna', '", 600) + "Karl']"
	client := dial(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var got soapRequest
		switch err := xml.NewDecoder(request.Body).Decode(&got); {
		case err != nil:
			fmt.Fprint(w, string(document))
		case got.Body.Call.Offset == nil:
			fmt.Fprint(w, envelope(entries("PR_CHILDRENS_NAMES!", "")))
		default:
			rest := list[min(*got.Body.Call.Offset, len(list)):]
			fmt.Fprint(w, envelope(strings.ReplaceAll(typedData(rest[:min(len(rest), 2048)]), "data", "Eo7f01")))
		}
	}), Options{})
	item, err := client.Store("anna", manager).Item(t.Context(), "m", mapi.MemorySpool{})
	if err != nil || len(item.Props.Texts(pid.ChildrensNames)) != 601 {
		t.Errorf("got %+v, %v", item, err)
	}
}
