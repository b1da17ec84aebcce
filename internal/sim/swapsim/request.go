package swapsim

import (
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strings"
)

var entryFields = []part{{Name: "key"}, {Name: "value"}, {Name: "status"}}

// parseCall accepts only what ZSI's generated typecodes would, and wants the parts in the WSDL's order.
func (s *Server) parseCall(body []byte, action string) (Call, error) {
	envelope, err := parseXML(body)
	if err != nil {
		return Call{}, fmt.Errorf("not well-formed: %w", err)
	}
	if envelope.local != "Envelope" || envelope.space != envelopeNamespace {
		return Call{}, fmt.Errorf("document has %q element, not Envelope", envelope.local)
	}
	sections, header := envelope.children, &element{}
	if len(sections) > 0 && sections[0].local == "Header" && sections[0].space == envelopeNamespace {
		header, sections = sections[0], sections[1:]
	}
	if len(sections) == 0 || sections[0].local != "Body" || sections[0].space != envelopeNamespace || len(sections[0].children) != 1 {
		return Call{}, errors.New("the envelope needs a Body with one operation")
	}
	request := sections[0].children[0]
	i := slices.IndexFunc(s.operations, func(op operation) bool { return op.Name == request.local })
	if i < 0 {
		return Call{}, errors.New("unknown method " + request.local)
	}
	if wanted := s.options.Form.namespace(); request.space != wanted {
		return Call{}, namespaceMismatch(request.space, wanted)
	}
	action = strings.Trim(action, `"`)
	if action != "" && action != s.operations[i].Action {
		return Call{}, errors.New("unknown SOAPAction " + action)
	}
	call, err := s.operations[i].call(request)
	if err == nil && s.options.Form.LoginHeader {
		err = s.readLogin(header, &call)
	}
	return call, err
}

func (s *Server) readLogin(header *element, call *Call) error {
	if len(header.children) != 1 || header.children[0].local != "Login" || header.children[0].space != s.options.Form.namespace() {
		return errors.New("the header needs a Login")
	}
	login := header.children[0]
	if err := checkChildren(login, []part{{Name: "user"}, {Name: "password"}}); err != nil {
		return err
	}
	call.User, call.password = login.children[0].text, login.children[1].text
	return nil
}

func namespaceMismatch(got, wanted string) error {
	const zsiText = "Element NS mismatch"
	return fmt.Errorf("%s (got %s wanted %s)", zsiText, orNone(got), orNone(wanted))
}

func orNone(namespace string) string {
	if namespace == "" {
		return "None"
	}
	return namespace
}

func (op *operation) call(request *element) (Call, error) {
	call := Call{Operation: op.Name}
	if isWrite(op.Name) { // counted, however it is written
		return call, nil
	}
	if err := checkChildren(request, op.Request); err != nil {
		return call, err
	}
	for i, p := range op.Request {
		child := request.children[i]
		if p.role != partOptions && len(child.children) > 0 {
			return call, errors.New("sub-elements in value " + p.Name)
		}
		var err error
		switch p.role {
		case partOffset:
			call.Offset, err = parsePosition(child.text)
		case partLength:
			call.Length, err = parsePosition(child.text)
		case partStore:
			call.Store = child.text
		case partObject:
			call.Object = child.text
		case partKey:
			call.Key = child.text
		case partOptions:
			err = checkOptions(child)
			if err == nil && op.takesOffsetOption && child.children[0].text == "position" {
				call.Offset, err = parsePosition(child.children[1].text)
			}
		}
		if err != nil {
			return call, err
		}
	}
	return call, nil
}

func checkChildren(parent *element, parts []part) error {
	for i, p := range parts {
		if i >= len(parent.children) || parent.children[i].local != p.Name {
			return fmt.Errorf("element %q missing from complexType", p.Name)
		}
		if space := parent.children[i].space; space != "" {
			return namespaceMismatch(space, "")
		}
	}
	if len(parent.children) > len(parts) {
		return fmt.Errorf("unexpected element %q", parent.children[len(parts)].local)
	}
	return nil
}

func checkOptions(options *element) error {
	if err := checkChildren(options, entryFields); err != nil {
		return err
	}
	value := options.children[1]
	for _, a := range value.attributes {
		if a.Name != (xml.Name{Space: instanceNamespace, Local: "type"}) {
			continue
		}
		prefix, local, qualified := strings.Cut(a.Value, ":")
		if !qualified {
			prefix, local = "", a.Value
		}
		if value.namespaceOf(prefix) != "" && local != "anyType" {
			return nil
		}
	}
	return errors.New("cannot parse untyped element: an anyType value needs a concrete xsi:type")
}
