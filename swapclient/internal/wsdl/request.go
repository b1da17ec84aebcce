package wsdl

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Arguments are the values of one call.
type Arguments struct{ Store, Object, Key string }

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
	for _, p := range o.pieces {
		body = append(body, p.text...)
		switch p.argument {
		case store:
			body = append(body, escaper.Replace(args.Store)...)
		case object:
			body = append(body, escaper.Replace(args.Object)...)
		case key:
			body = append(body, escaper.Replace(args.Key)...)
		}
	}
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
	var c compiler
	for _, f := range o.body {
		c.write(f)
	}
	c.text.WriteString("</SOAP-ENV:Body></SOAP-ENV:Envelope>")
	c.cut(constant)

	start := `<SOAP-ENV:Envelope xmlns:SOAP-ENC="http://schemas.xmlsoap.org/soap/encoding/" xmlns:SOAP-ENV="` + envelope +
		`" xmlns:xsd="http://www.w3.org/2001/XMLSchema" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">` +
		`<SOAP-ENV:Header></SOAP-ENV:Header><SOAP-ENV:Body`
	for i, space := range c.spaces {
		start += fmt.Sprintf(` xmlns:ns%d="%s"`, i+1, escaper.Replace(space))
	}
	o.pieces = append([]piece{{text: start + ">"}}, c.pieces...)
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
	if f.anyType {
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
