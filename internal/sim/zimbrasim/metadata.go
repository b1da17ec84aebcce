package zimbrasim

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	maxSectionName = 36
	maxCustomData  = 10_000
)

func (c *call) setCustomMetadata(request, response *element) {
	meta := request.needChild("meta")
	section := strings.TrimSpace(meta.need("section"))
	if section == "" || javaLength(section) > maxSectionName {
		throw(invalid("invalid length for custom metadata section name"))
	}
	values := map[string]string{}
	for _, a := range meta.all("a") {
		values[a.need("n")] = a.text()
	}
	it := c.needItem(request.need("id"), anyKind, "w")
	c.guard.check(it)
	custom := map[string]map[string]string{}
	maps.Copy(custom, it.custom)
	custom[section] = values
	if len(values) == 0 {
		delete(custom, section)
	} else if encodedSize(custom) > maxCustomData {
		throw(fault("mail.TOO_MUCH_METADATA", "exceeded limit of %d bytes of metadata", maxCustomData).arg("limit", "NUM", maxCustomData))
	}
	it.custom = custom
	c.box.touch(it)
	response.set("id", c.formatID(it.id))
}

// encodedSize measures the sections as Zimbra stores them: bencoded, each with a version entry.
func encodedSize(custom map[string]map[string]string) (size int) {
	bencoded := func(text string) int { return len(strconv.Itoa(javaLength(text))) + len(":") + javaLength(text) }
	for section, values := range custom {
		size += javaLength(section) + len("d1:vi10ee")
		for name, value := range values {
			size += bencoded(name) + bencoded(value)
		}
	}
	return size
}

func (c *call) getCustomMetadata(request, response *element) {
	section := request.needChild("meta").need("section")
	it := c.needItem(request.need("id"), anyKind, "r")
	response.set("id", c.formatID(it.id))
	if values := it.custom[section]; values != nil {
		addSection(response, section, values)
	}
}

func addSection(parent *element, section string, values map[string]string) {
	meta := parent.addNew("meta", "section", section)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		meta.addNew("a", "n", name).setText(values[name])
	}
}

// addSections writes an empty <meta> for an item with none, if always is set.
func addSections(parent *element, it *item, always bool) {
	if always && len(it.custom) == 0 {
		parent.addNew("meta")
	}
	for _, section := range slices.Sorted(maps.Keys(it.custom)) {
		addSection(parent, section, it.custom[section])
	}
}

// encodeItem has what every kind of item starts with. Only a client that syncs gets ms and md.
func (c *call) encodeItem(name string, it *item, sync bool) *element {
	e := newElement(name, "id", c.formatID(it.id), "l", c.formatID(it.parent.id), "rev", it.rev, "d", it.date*1000)
	if it.kind != contactKind {
		e.set("s", it.size)
	}
	c.setFlagsAndTags(e, it, sync)
	if sync {
		e.set("ms", it.modified).set("md", it.changed)
	}
	return e
}
