package wsdl

import (
	"encoding/xml"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// role is what a field of a request holds.
type role string

const (
	group    role = ""
	constant role = "constant"
	unknown  role = "unknown"
	omitted  role = "omitted"
	options  role = "options"
	store    role = "store"
	object   role = "object"
	key      role = "key"

	offset      role = "offset"
	length      role = "length"
	number      role = "number"
	user        role = "user"
	password    role = "password"
	optionKey   role = "option key"
	optionValue role = "option value"
)

var roles = map[string]role{
	"storageid": store, "store": store, "storage": store, "storeid": store, "storename": store, "storagename": store,
	"objectid": object, "object": object, "objid": object, "oid": object, "id": object, "uid": object,
	"folderid": object, "entryid": object, "itemid": object,
	"options": options, "option": options, "opts": options,
}

var optionRoles = map[string]role{"key": optionKey, "value": optionValue}

// assignRoles finds GetLargeProperty's key, and refuses what is left without a role.
func (p *placer) assignRoles() error {
	p.findLogin(func(f *field) bool { return f.role == unknown })
	if p.operation == GetLargeProperty {
		p.findPaging()
		p.findKey()
	}
	placed := map[role]bool{}
	for _, f := range p.leaves {
		switch {
		case f.role == unknown && f.optional:
			f.role = omitted
		case f.role == unknown:
			return fmt.Errorf("has the part %q, whose meaning is unknown", f.name.Local)
		case f.role == object && placed[object]:
			return fmt.Errorf("has the part %q, a second one for the object id", f.name.Local)
		}
		placed[f.role] = true
	}
	needed := map[string][]role{GetFolderList: {store}, GetObject: {store, object}, GetLargeProperty: {store, object, key}}
	for _, need := range needed[p.operation] {
		if !placed[need] {
			return fmt.Errorf("has no part for the %s", need)
		}
	}
	return nil
}

// findKey takes the remaining string part, and among several the one that is named like a key.
func (p *placer) findKey() {
	isObjectID := func(f *field) bool { return strings.EqualFold(f.name.Local, "objectId") }
	hasObjectID := slices.ContainsFunc(p.leaves, isObjectID)
	remaining := slices.DeleteFunc(slices.Clone(p.leaves), func(f *field) bool {
		spare := f.role == unknown || f.role == object && hasObjectID && !isObjectID(f)
		return !spare || !f.isString
	})
	if len(remaining) > 1 {
		remaining = slices.DeleteFunc(remaining, func(f *field) bool {
			name := strings.ToLower(f.name.Local)
			return !strings.Contains(name, "key") && !strings.Contains(name, "prop") && !strings.Contains(name, "tag")
		})
	}
	if len(remaining) == 1 {
		remaining[0].role = key
	}
}

// pagingNames are tried in order on the name of a part of GetLargeProperty.
var pagingNames = []struct {
	name *regexp.Regexp
	role role
}{
	{regexp.MustCompile(`(length|len|size|count|bytes|limit)$|^(max|amount)$`), length},
	{regexp.MustCompile(`offset|^(start|begin|from|skip|seek)|pos(ition)?$`), offset},
	{regexp.MustCompile(`^(chunk|part|page|block|segment|seq|sequence)(no|nr|num|number|index|id)?$|^index$`), number},
}

// findPaging places the parts that say which piece of a large value is wanted.
func (p *placer) findPaging() {
	taken := map[role]bool{}
	for _, f := range p.leaves {
		for _, known := range pagingNames {
			if f.role == unknown && !taken[known.role] && known.name.MatchString(plainName(f)) {
				f.role = known.role
				taken[known.role] = true
			}
		}
	}
}

func (o *Operation) TakesOffset() bool { return o.has(offset) }

func (o *Operation) TakesNumber() bool { return o.has(number) }

// TakesOption reports whether the request's options have a key and a value.
func (o *Operation) TakesOption() bool { return o.has(optionKey) && o.has(optionValue) }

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
