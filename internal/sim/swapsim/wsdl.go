package swapsim

import (
	_ "embed"
	"net/http"
	"slices"
	"strings"
	"text/template"
)

// The operations.
const (
	GetWorkgroupStorage = "GetWorkgroupStorage"
	GetFolderList       = "GetFolderList"
	GetObject           = "GetObject"
	GetLargeProperty    = "GetLargeProperty"
	CreateFolder        = "CreateFolder"
	CreateObject        = "CreateObject"
	UpdateObject        = "UpdateObject"
	DeleteObjects       = "DeleteObjects"

	// GetWSDL stands for a request for the WSDL in a Call. Stats leave it out.
	GetWSDL = "GetWSDL"
)

func isWrite(operation string) bool { return !strings.HasPrefix(operation, "Get") }

type partRole int

const (
	partIgnored partRole = iota
	partStore
	partObject
	partKey
	partOptions
	partOffset
	partLength
)

type part struct {
	Name, Type string
	role       partRole
}

type operation struct {
	Name, Action    string
	Request, Answer []part

	takesOffsetOption bool
}

func (f *Form) operations() []operation {
	text := func(name, otherName string, role partRole) part {
		if f.OtherParts {
			name = otherName
		}
		return part{name, "xsd:string", role}
	}
	store, storage := text("store", "Store", partIgnored), text("storageId", "StorageID", partStore)
	object, key := text("objectId", "ObjectID", partObject), text("key", "PropertyName", partKey)
	options, entries := part{"options", "tns:Entry", partOptions}, part{Name: "entries", Type: "tns:Entries"}
	names := f.wrappers()
	objectAnswer := map[RowStyle][]part{
		RowsFlat:   {{Name: names.object, Type: "tns:Entries"}},
		RowsNested: {{Name: names.object, Type: "tns:Rows"}},
		RowsBeside: {{Name: names.object, Type: "tns:Entries"}, {Name: names.rows, Type: "tns:Rows"}},
	}[f.Rows]
	list := []operation{
		{Name: GetWorkgroupStorage, Request: []part{store, options}, Answer: []part{{Name: names.storage, Type: "tns:Entries"}}},
		{Name: GetFolderList, Request: []part{storage, object, options}, Answer: []part{{Name: "folders", Type: "tns:Folders"}}},
		{Name: GetObject, Request: []part{storage, object, options}, Answer: objectAnswer},
		{Name: GetLargeProperty, Request: []part{storage, object, key, options}, Answer: []part{{Name: names.data, Type: "xsd:base64Binary"}}},
		{Name: CreateFolder, Request: []part{storage, object, entries, options}},
		{Name: CreateObject, Request: []part{storage, object, entries, options}},
		{Name: UpdateObject, Request: []part{storage, object, entries, options}},
		{Name: DeleteObjects, Request: []part{storage, object, options}},
	}
	large := &list[3]
	switch f.Parts {
	case PartsByOffset:
		large.Request = slices.Insert(large.Request, 3, text("offset", "StartPos", partOffset), text("length", "MaxBytes", partLength))
	case PartsByNumber:
		large.Request = slices.Insert(large.Request, 3, text("chunk", "ChunkNo", partOffset))
	case PartsByOption:
		large.takesOffsetOption = true
	}
	if f.LargeEntry || f.Parts >= PartsByOption {
		large.Answer = []part{{Name: "property", Type: "tns:Entry"}}
	} else if f.LargeText != LargeTextStored || f.StringBinary != StringNever {
		large.Answer[0].Type = "xsd:anyType"
	}
	if f.ShortParts {
		list[0].Request, list[1].Request = []part{options}, []part{storage, store}
	}
	for i := range list {
		op := &list[i]
		op.Action = f.namespace() + "#" + op.Name
		op.Answer = slices.Insert(op.Answer, 0, part{Name: "result", Type: "tns:Result"})
		if f.ReverseParts {
			slices.Reverse(op.Request)
		}
	}
	return list
}

func (s *Server) serveWSDL(r *response, request *http.Request) {
	call := Call{Operation: GetWSDL}
	if s.options.ProtectWSDL {
		var ok bool
		call.User, ok = s.login(r, request)
		if !ok {
			return
		}
	}
	if s.intercept(r, call) {
		return
	}
	scheme, host := "http://", request.Host
	if request.TLS != nil {
		scheme = "https://"
	}
	if r.form.Localhost {
		host = "localhost"
	}
	var document strings.Builder
	err := wsdlTemplate.Execute(&document, map[string]any{
		"Namespace": r.form.namespace(), "Address": scheme + host + EndpointPath, "Operations": s.operations,
		"Entry": r.names.entry, "Row": r.names.row, "LoginHeader": r.form.LoginHeader,
		"RPC": r.form.WSDL == WSDLParts, "NamedTypes": r.form.WSDL == WSDLComplexType,
	})
	if err != nil {
		panic(err) // the template and its data are both fixed
	}
	r.put(document.String())
	r.finish(http.StatusOK)
}

//go:embed Groupware.wsdl.tmpl
var wsdlText string

var wsdlTemplate = template.Must(template.New("wsdl").Parse(wsdlText))
