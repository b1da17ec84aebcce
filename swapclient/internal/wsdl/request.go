package wsdl

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// Arguments are the values of one call.
type Arguments struct {
	Store, Object, Key string
	// Position is an offset or a part's number. It also goes into the option that Option names.
	Position, Length int64
	Option           string
	User, Password   string
	LoginHeader      bool // send the header that holds the login, if the WSDL has one
}

// noOption is a placeholder: ZSI faults on a missing part.
const noOption = "OPKey"

func (a *Arguments) text(of role) string {
	switch of {
	case store:
		return a.Store
	case object:
		return a.Object
	case key:
		return a.Key
	case offset, number:
		return strconv.FormatInt(a.Position, 10)
	case length:
		return strconv.FormatInt(a.Length, 10)
	case user:
		return a.User
	case password:
		return a.Password
	case optionKey:
		return cmp.Or(a.Option, noOption)
	case optionValue:
		if a.Option != "" {
			return a.text(offset)
		}
	}
	return ""
}

// piece is fixed text, followed by an argument.
type piece struct {
	text     string
	argument role
}

// Other control characters go as they came: they may be part of a key, and
// XML has no way to write them.
var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "\r", "&#xD;")

// Request gives the body of a call.
func (o *Operation) Request(args Arguments) []byte {
	body := make([]byte, 0, 768)
	add := func(pieces []piece) {
		for _, p := range pieces {
			body = append(append(body, p.text...), escaper.Replace(args.text(p.argument))...)
		}
	}
	add(o.start)
	if args.LoginHeader && o.header != nil {
		add(o.headerPieces)
	} else {
		body = append(body, "<SOAP-ENV:Header></SOAP-ENV:Header>"...)
	}
	add(o.bodyPieces)
	return body
}

// SetHeaders names the action in the way of the operation's SOAP version.
func (o *Operation) SetHeaders(header http.Header) {
	if o.soap12 {
		header.Set("Content-Type", `application/soap+xml; charset=utf-8; action="`+o.Action+`"`)
		return
	}
	header.Set("Content-Type", "text/xml; charset=utf-8")
	header["SOAPAction"] = []string{`"` + o.Action + `"`}
}

// compiler writes all that is the same in every call.
type compiler struct {
	text   strings.Builder
	pieces []piece
	spaces []string
}

func (o *Operation) compile() {
	envelope := "http://schemas.xmlsoap.org/soap/envelope/"
	if o.soap12 {
		envelope = "http://www.w3.org/2003/05/soap-envelope"
	}
	o.start = []piece{{text: `<SOAP-ENV:Envelope xmlns:SOAP-ENC="http://schemas.xmlsoap.org/soap/encoding/" xmlns:SOAP-ENV="` + envelope +
		`" xmlns:xsd="http://www.w3.org/2001/XMLSchema" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">`}}
	o.headerPieces = section("SOAP-ENV:Header", o.header)
	o.bodyPieces = append(section("SOAP-ENV:Body", o.body), piece{text: "</SOAP-ENV:Envelope>"})
}

func section(name string, fields []*field) []piece {
	var c compiler
	for _, f := range fields {
		c.write(f)
	}
	c.text.WriteString("</" + name + ">")
	c.cut(constant)
	start := "<" + name
	for i, space := range c.spaces {
		start += fmt.Sprintf(` xmlns:ns%d="%s"`, i+1, escaper.Replace(space))
	}
	return append([]piece{{text: start + ">"}}, c.pieces...)
}

func (c *compiler) cut(argument role) {
	c.pieces = append(c.pieces, piece{c.text.String(), argument})
	c.text.Reset()
}

func (c *compiler) prefix(space string) string {
	if space == "" {
		return ""
	}
	if !slices.Contains(c.spaces, space) {
		c.spaces = append(c.spaces, space)
	}
	return fmt.Sprintf("ns%d:", slices.Index(c.spaces, space)+1)
}

func (c *compiler) write(f *field) {
	if f.role == omitted {
		return
	}
	name := c.prefix(f.name.Space) + escaper.Replace(f.name.Local)
	c.text.WriteString("<" + name)
	if f.anyType && (f.role == offset || f.role == length || f.role == number) {
		c.text.WriteString(` xsi:type="xsd:int"`)
	} else if f.anyType {
		c.text.WriteString(` xsi:type="xsd:string"`)
	}
	if f.arrayOf.Local != "" {
		fmt.Fprintf(&c.text, ` xsi:type="SOAP-ENC:Array" SOAP-ENC:arrayType="%s%s[1]"`, c.prefix(f.arrayOf.Space), escaper.Replace(f.arrayOf.Local))
	}
	c.text.WriteString(">" + f.text)
	if f.role != group && f.role != constant {
		c.cut(f.role)
	}
	for _, child := range f.children {
		c.write(child)
	}
	c.text.WriteString("</" + name + ">")
}
