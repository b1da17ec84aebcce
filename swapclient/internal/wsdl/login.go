package wsdl

import (
	"encoding/xml"
	"slices"
)

var loginRoles = map[string]role{
	"user": user, "username": user, "userid": user, "login": user, "loginname": user, "account": user, "name": user, "uid": user,
	"password": password, "passwd": password, "pass": password, "pwd": password, "secret": password, "userpassword": password,
}

// findLogin gives two parts their roles, if one is named like a password. Alone, a "user" may be anything.
func (p *placer) findLogin(isFree func(*field) bool) bool {
	find := func(wanted role) int {
		return slices.IndexFunc(p.leaves, func(f *field) bool { return isFree(f) && loginRoles[plainName(f)] == wanted })
	}
	name, secret := find(user), find(password)
	if name < 0 || secret < 0 {
		return false
	}
	p.leaves[name].role, p.leaves[secret].role = user, password
	return true
}

// loginHeader places an operation's soap:header parts, if they hold a login.
func (d *definitions) loginHeader(input *node) ([]*field, error) {
	p := &placer{definitions: d}
	var fields []*field
	for _, header := range input.all("header") {
		parts := slices.DeleteFunc(d.find("message", header.qname("message")).all("part"), func(part *node) bool {
			return part.attr("name") != header.attr("part")
		})
		placed, err := p.parts(parts)
		if err != nil || len(placed) == 0 {
			continue // a header that cannot be placed is not sent
		}
		if parts[0].attr("element") == "" {
			placed[0].name = xml.Name{Space: header.attr("namespace"), Local: header.attr("part")}
		}
		fields = append(fields, placed...)
	}
	if !p.findLogin(func(*field) bool { return true }) {
		return nil, nil
	}
	for _, f := range p.leaves {
		switch {
		case f.role == unknown && f.optional:
			f.role = omitted
		case f.role == unknown:
			f.role, f.text = constant, optionText(f)
		}
	}
	return fields, checkNames(fields)
}
