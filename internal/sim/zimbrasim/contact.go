package zimbrasim

import (
	"cmp"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

const (
	maxFieldName  = 100
	maxFieldValue = 10_000_000
	maxFields     = 1000
)

var hiddenFields = []string{"dn", "vcardUID", "vcardURL", "vcardXProps", "member"}

// contact is never altered, so that copies can share it.
type contact struct {
	fields  []attribute // a name may repeat
	files   []contactFile
	members []Member
	fileAs  string
}

type contactFile struct {
	field, filename, mediaType string
	content                    blob
}

// Member of a contact group.
type Member struct {
	Type  string // I for an address, C for a contact's id, G for a directory entry
	Value string
}

func (k *contact) value(name string) string {
	for _, field := range k.fields {
		if field.name == name {
			return field.value
		}
	}
	return ""
}

func (k *contact) file(partNumber string) contactFile {
	n, _ := strconv.Atoi(partNumber)
	if n < 1 || n > len(k.files) {
		throw(fault("mail.NO_SUCH_PART", "no such part: %s", partNumber))
	}
	return k.files[n-1]
}

func (k *contact) size() (size int64) {
	for _, file := range k.files {
		size += file.content.size
	}
	return size
}

func (k *contact) drop(name string) {
	k.fields = slices.DeleteFunc(k.fields, func(f attribute) bool { return f.name == name })
	k.files = slices.DeleteFunc(k.files, func(f contactFile) bool { return f.field == name })
}

// editContact applies <cn> to a copy of base. An attribute replaces the old
// values of its name, unless its op adds or removes one.
func (c *call) editContact(base contact, cn *element, old *contact) *contact {
	k := &contact{fields: slices.Clone(base.fields), files: slices.Clone(base.files), members: slices.Clone(base.members)}
	replaced := map[string]bool{}
	for _, a := range cn.all("a") {
		field, op := attribute{strings.TrimSpace(a.need("n")), a.text()}, a.get("op")
		if op == "" && !replaced[field.name] {
			k.drop(field.name)
			replaced[field.name] = true
		}
		switch {
		case field.name == "groupMember":
			throw(invalid("groupMember cannot be specified as an attribute"))
		case a.has("aid"):
			u := c.upload(a.get("aid"))
			if field.name == "image" && !isImage(u.blob()) {
				throw(fault("mail.INVALID_IMAGE", "invalid image: Attached image is not a valid image file"))
			}
			k.files = append(k.files, contactFile{field.name, u.Filename, u.MediaType, c.blobs.keep(u.blob())})
		case a.has("part") && old != nil:
			k.files = append(k.files, old.file(a.get("part")))
		case op == "-":
			k.fields = slices.DeleteFunc(k.fields, func(f attribute) bool { return f == field })
		case field.value != "":
			k.fields = append(k.fields, field)
		}
	}
	k.editMembers(cn.all("m"))
	k.validate()
	return k
}

// isImage goes by the bytes, whatever type the upload claims.
func isImage(content blob) bool {
	head, _ := io.ReadAll(io.LimitReader(content.open(), 512))
	return strings.HasPrefix(http.DetectContentType(head), "image/")
}

func (k *contact) editMembers(edits []*element) {
	if len(edits) > 0 && k.value("type") != "group" {
		throw(invalid("m is only allowed for contact group"))
	}
	present := map[Member]bool{}
	for _, member := range k.members {
		present[member] = true
	}
	for _, m := range edits {
		if m.get("op") == "reset" {
			k.members, present = nil, map[Member]bool{}
			continue
		}
		switch member := (Member{m.need("type"), m.need("value")}); {
		case !slices.Contains([]string{"I", "C", "G"}, member.Type):
			throw(invalid("Unrecognized member type: %s", member.Type))
		case m.get("op") == "-":
			k.members, present[member] = slices.DeleteFunc(k.members, func(other Member) bool { return other == member }), false
		case present[member]:
			throw(invalid("member already exists: (%s) %s", member.Type, member.Value))
		default:
			k.members, present[member] = append(k.members, member), true
		}
	}
}

func (k *contact) validate() {
	if len(k.fields) == 0 {
		throw(invalid("contact must have fields"))
	}
	if len(k.fields) > maxFields {
		throw(invalid("too many fields"))
	}
	for _, field := range k.fields {
		if javaLength(field.name) > maxFieldName {
			throw(invalid("too big field name"))
		}
		if javaLength(field.value) > maxFieldValue {
			throw(fault("mail.CONTACT_TOO_BIG", "contact field %s is too big", field.name))
		}
	}
	k.fileAs = strings.TrimSpace(k.fileAsText())
}

func (k *contact) fileAsText() string {
	join := func(separator string, parts ...string) string {
		return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
	}
	bracketed := func(main, aside string) string {
		if aside == "" {
			return main
		}
		return main + " (" + aside + ")"
	}
	first := k.value("firstName")
	last := k.value("lastName")
	company := k.value("company")
	lastFirst, firstLast := join(", ", last, first), join(" ", first, last)
	style, explicit, _ := strings.Cut(cmp.Or(k.value("fileAs"), "1"), ":")
	text, known := map[string]string{
		"0": lastFirst, "1": lastFirst, "2": firstLast, "3": company,
		"4": bracketed(lastFirst, company), "5": bracketed(firstLast, company),
		"6": bracketed(company, lastFirst), "7": bracketed(company, firstLast), "8": explicit,
	}[style]
	if !known || style == "8" && strings.TrimSpace(explicit) == "" {
		throw(invalid("invalid fileAs value: %s", k.value("fileAs")))
	}
	return text
}

func (c *call) consumeFiles(cn *element) {
	for _, a := range cn.all("a") {
		if u := c.uploads[a.get("aid")]; u != nil {
			c.consume(u)
		}
	}
}

func (c *call) createContact(request, response *element) {
	cn, verbose := request.needChild("cn"), request.boolean("verbose", true)
	it := &item{kind: contactKind, date: c.now().Unix(), parent: c.newItemFolder(cmp.Or(cn.get("l"), strconv.Itoa(contactsID)))}
	it.contact = c.editContact(contact{}, cn, nil)
	it.size = it.contact.size()
	it.flags = it.flags.with('a', len(it.contact.files) > 0)
	it.tags = c.tagsOf(cn)
	c.box.insert(it)
	c.consumeFiles(cn)
	if verbose {
		response.add(c.encodeContact(it, contactView{}))
	} else {
		response.addNew("cn", "id", c.formatID(it.id))
	}
}

// modifyContact with replace keeps nothing that the request does not name.
func (c *call) modifyContact(request, response *element) {
	cn, verbose := request.needChild("cn"), request.boolean("verbose", true)
	it := c.needItem(cn.need("id"), contactKind, "w")
	c.guard.check(it)
	base, tags := *it.contact, it.tags
	if request.is("replace") {
		base = contact{}
	} else {
		for _, m := range cn.all("m") {
			m.need("op")
		}
	}
	edited := c.editContact(base, cn, it.contact)
	if cn.has("tn") {
		tags = c.tagsOf(cn)
	}
	c.box.checkRoom(edited.size() - it.size)
	c.box.alter(it, func() {
		it.contact = edited
		it.size = edited.size()
		it.tags = tags
		it.date = c.now().Unix()
		it.flags = it.flags.with('a', len(edited.files) > 0)
	})
	c.box.touchContent(it)
	c.consumeFiles(cn)
	e := newElement("cn", "id", c.formatID(it.id))
	if verbose {
		e = c.encodeContact(it, contactView{emptyToo: true}).set("i4uid", it.id)
	}
	if request.is("wantModSeq") {
		e.set("ms", it.modified)
	}
	response.add(e)
}
