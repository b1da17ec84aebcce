package wsdl

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Operation is the shape of one request.
type Operation struct {
	Action string
	soap12 bool
	header []*field // only one that holds a login
	body   []*field
	// The request is its start, perhaps the header, and the rest.
	start, headerPieces, bodyPieces []piece
}

func operationNamed(parent *node, name string) *node {
	for _, operation := range parent.all("operation") {
		if strings.EqualFold(operation.attr("name"), name) {
			return operation
		}
	}
	return nil
}

func (d *definitions) operation(binding *node, name string, soap12 bool) (*Operation, error) {
	bound := operationNamed(binding, name)
	abstract := operationNamed(d.find("portType", binding.qname("type")), name)
	if bound == nil || abstract == nil {
		return nil, errors.New("is not offered")
	}
	message := d.find("message", abstract.child("input").qname("message"))
	if message == nil {
		return nil, errors.New("has no input message")
	}
	input := bound.child("input")
	parts := bodyParts(message, input, strings.Fields(abstract.attr("parameterOrder")))
	p := &placer{definitions: d, operation: name}
	body, err := p.parts(parts)
	if err != nil {
		return nil, err
	}
	style := cmp.Or(bound.child("operation").attr("style"), binding.child("binding").attr("style"))
	byElement := len(parts) > 0 && parts[0].attr("element") != ""
	wrapped := byElement && len(body) == 1 && body[0].role == group
	if !wrapped && (style == "rpc" || !byElement) {
		for i, part := range body {
			part.name = xml.Name{Local: parts[i].attr("name")}
		}
		space := cmp.Or(input.child("body").attr("namespace"), binding.inherited("targetNamespace"))
		body = []*field{{name: xml.Name{Space: space, Local: bound.attr("name")}, children: body}}
	}
	if err := cmp.Or(p.assignRoles(), checkNames(body)); err != nil {
		return nil, err
	}
	header, err := d.loginHeader(input)
	if err != nil {
		return nil, err
	}
	operation := &Operation{Action: bound.child("operation").attr("soapAction"), soap12: soap12, header: header, body: body}
	operation.compile()
	return operation, nil
}

var elementName = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)

func checkNames(fields []*field) error {
	for _, f := range fields {
		if f.role != omitted && !elementName.MatchString(f.name.Local) {
			return fmt.Errorf("has the part %q, which cannot name an element", f.name.Local)
		}
		if err := checkNames(f.children); err != nil {
			return err
		}
	}
	return nil
}

// bodyParts gives the parts that go into the body, in the order of the call.
func bodyParts(message, input *node, order []string) []*node {
	listed := strings.Fields(input.child("body").attr("parts"))
	parts := slices.DeleteFunc(message.all("part"), func(part *node) bool {
		name := part.attr("name")
		inHeader := slices.ContainsFunc(input.all("header"), func(header *node) bool {
			return header.attr("part") == name && header.qname("message").Local == message.attr("name")
		})
		return inHeader || len(listed) > 0 && !slices.Contains(listed, name)
	})
	position := func(part *node) uint { return uint(slices.Index(order, part.attr("name"))) } // unlisted parts last
	if len(parts) <= maxFields {
		slices.SortStableFunc(parts, func(a, b *node) int { return cmp.Compare(position(a), position(b)) })
	}
	return parts
}

func (o *Operation) HasLoginHeader() bool { return o.header != nil }

func (o *Operation) has(wanted role) bool {
	return slices.ContainsFunc(o.bodyPieces, func(p piece) bool { return p.argument == wanted })
}

// String describes the request as it was placed.
func (o *Operation) String() string {
	version := "1.1"
	if o.soap12 {
		version = "1.2"
	}
	return fmt.Sprintf("%s, namespace %q, SOAP %s, action %q", describe(slices.Concat(o.body, o.header)), o.body[0].name.Space, version, o.Action)
}

func describe(fields []*field) string {
	words := make([]string, len(fields))
	for i, f := range fields {
		words[i] = f.name.Local
		switch f.role {
		case group:
			words[i] += "(" + describe(f.children) + ")"
		case store, object, key, offset, length, number, user, password:
			words[i] += "=" + string(f.role)
		}
	}
	return strings.Join(words, ", ")
}
