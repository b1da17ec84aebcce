package zimbrasim

import (
	"slices"
	"strings"
)

// contactView says how much of a contact an answer shows.
type contactView struct {
	only           []string // attribute names; nil for all
	hiddenToo      bool
	sync           bool
	emptyToo       bool
	resolveMembers bool
}

func (v contactView) shows(name string) bool {
	if v.only != nil {
		return slices.Contains(v.only, name)
	}
	return v.hiddenToo || !slices.Contains(hiddenFields, name)
}

func (c *call) encodeContact(it *item, view contactView) *element {
	k := it.contact
	e := c.encodeItem("cn", it, view.sync).set("fileAsStr", k.fileAs)
	c.setFlagsAndTags(e, it, view.emptyToo)
	addSections(e, it, view.sync || view.emptyToo)
	for _, field := range k.fields {
		if view.shows(field.name) {
			e.addNew("a", "n", field.name).setText(field.value)
		}
	}
	for i, file := range k.files {
		if view.shows(file.field) {
			e.addNew("a", "n", file.field, "part", i+1, "ct", file.mediaType, "s", file.content.size, "filename", file.filename)
		}
	}
	if !view.shows("groupMember") && !view.resolveMembers {
		return e
	}
	for _, member := range k.members {
		m := e.addNew("m", "type", member.Type, "value", member.Value)
		id, _ := c.localID(member.Value)
		if linked := c.box.find(id, contactKind); view.resolveMembers && member.Type == "C" && linked != nil && c.may(linked.parent, "r") {
			m.add(c.encodeContact(linked, contactView{}))
		}
	}
	return e
}

// getContacts covers every folder, Trash too, unless it is given one.
func (c *call) getContacts(request, response *element) {
	view := contactView{sync: request.is("sync"), hiddenToo: request.is("returnHiddenAttrs")}
	for _, a := range request.all("a") {
		view.only = append(view.only, a.need("n"))
	}
	var in *folder
	if request.has("l") {
		in = c.needItem(request.get("l"), folderKind, "r").folder
	}
	var found []*item
	for _, cn := range request.all("cn") {
		view.resolveMembers = request.is("derefGroupMember")
		for id := range strings.SplitSeq(cn.need("id"), ",") {
			found = append(found, c.needItem(id, contactKind, "r"))
		}
	}
	if found == nil {
		found = slices.Collect(c.box.all(contactKind))
	}
	for _, it := range found {
		if (in == nil || it.parent == in) && c.may(it.parent, "r") {
			response.add(c.encodeContact(it, view))
		}
	}
}
