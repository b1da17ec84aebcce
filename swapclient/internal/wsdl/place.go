package wsdl

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// field is an element of a request.
type field struct {
	name     xml.Name
	role     role
	text     string // of a constant
	anyType  bool   // needs a concrete xsi:type
	isString bool
	optional bool
	arrayOf  xml.Name // set for a SOAP-encoded array
	children []*field
}

// maxFields also ends types that contain themselves.
const maxFields = 64

// placer gives each part of one operation its role, by name.
type placer struct {
	*definitions
	operation string
	leaves    []*field
	steps     int
}

func (p *placer) step() error {
	p.steps++
	if p.steps > maxFields {
		return errors.New("has parts that are too many or contain themselves")
	}
	return nil
}

func (p *placer) parts(parts []*node) (fields []*field, err error) {
	for _, part := range parts {
		declaration := part
		if part.attr("element") != "" {
			declaration = p.find("element", part.qname("element"))
			if declaration == nil {
				return nil, fmt.Errorf("has the part %q, whose element is not defined", part.attr("name"))
			}
		}
		f, err := p.field(declaration, false)
		if err != nil {
			return nil, err
		}
		fields = append(fields, f)
	}
	return fields, nil
}

// field places a part or a schema's element.
func (p *placer) field(declaration *node, inOptions bool) (*field, error) {
	if err := p.step(); err != nil {
		return nil, err
	}
	f := &field{optional: declaration.attr("minOccurs") == "0"}
	if declaration.attr("ref") != "" {
		reference := declaration.qname("ref")
		declaration = p.find("element", reference)
		if declaration == nil {
			return nil, fmt.Errorf("refers to the element %q, which is not defined", reference.Local)
		}
	}
	f.name = nameOf(declaration)
	typeName := declaration.qname("type")
	complexType := cmp.Or(declaration.child("complexType"), p.complexType(typeName))
	simpleType := cmp.Or(declaration.child("simpleType"), p.find("simpleType", typeName))
	if simpleType != nil {
		typeName = simpleType.child("restriction").qname("base")
	}
	f.anyType = complexType == nil && slices.Contains([]string{"", "anyType", "anySimpleType", "ur-type"}, typeName.Local)
	f.isString = f.anyType || slices.Contains([]string{"string", "normalizedString", "token"}, typeName.Local)

	named := roles[plainName(f)]
	switch {
	case complexType != nil:
		return f, p.members(f, complexType, inOptions || named == options)
	case inOptions:
		f.role, f.text = constant, optionText(f)
		if f.isString {
			f.role = cmp.Or(optionRoles[strings.ToLower(f.name.Local)], constant)
		}
	case named == options && typeName.Local == "string":
		f.role = constant
	case named == options:
		f.anyType, f.children = false, usualOptions()
	default:
		f.role = cmp.Or(named, unknown)
		p.leaves = append(p.leaves, f)
	}
	return f, nil
}

func plainName(f *field) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(f.name.Local))
}

func (p *placer) complexType(name xml.Name) *node {
	if strings.HasSuffix(name.Space, "/XMLSchema") {
		return nil
	}
	return p.find("complexType", name)
}

func nameOf(declaration *node) xml.Name {
	name := xml.Name{Local: declaration.attr("name")}
	form := cmp.Or(declaration.attr("form"), declaration.inherited("elementFormDefault"))
	if declaration.name.Local == "element" && (form == "qualified" || declaration.parent.name.Local == "schema") {
		name.Space = declaration.inherited("targetNamespace")
	}
	return name
}

// members places the elements of a complex type, in its own order.
func (p *placer) members(f *field, content *node, inOptions bool) error {
	if err := p.step(); err != nil {
		return err
	}
	if base := p.complexType(content.qname("base")); base != nil && content.name.Local == "extension" {
		if err := p.members(f, base, inOptions); err != nil {
			return err
		}
	}
	for _, n := range content.children {
		var err error
		switch n.name.Local {
		case "element":
			var member *field
			member, err = p.field(n, inOptions)
			f.children = append(f.children, member)
		case "sequence", "all", "choice", "complexContent", "extension", "restriction":
			err = p.members(f, n, inOptions)
		case "attribute":
			err = p.array(f, n, inOptions)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// array gives a SOAP-encoded array of options its one member.
func (p *placer) array(f *field, attribute *node, inOptions bool) error {
	if attribute.attr("arrayType") == "" {
		return nil
	}
	if !inOptions {
		return fmt.Errorf("has the list %q, whose meaning is unknown", f.name.Local)
	}
	f.arrayOf = attribute.qname("arrayType")
	f.arrayOf.Local = strings.TrimRight(f.arrayOf.Local, "[]")
	if f.children != nil {
		return nil
	}
	member := &field{name: xml.Name{Local: "item"}}
	f.children = []*field{member}
	if memberType := p.complexType(f.arrayOf); memberType != nil {
		return p.members(member, memberType, true)
	}
	member.children = usualOptions()
	return nil
}

func optionText(f *field) string {
	if f.isString {
		return ""
	}
	return "0"
}

func usualOptions() []*field {
	return []*field{
		{name: xml.Name{Local: "key"}, role: optionKey},
		{name: xml.Name{Local: "value"}, role: optionValue, anyType: true},
		{name: xml.Name{Local: "status"}, role: constant},
	}
}
