package zimbrasim

import (
	"slices"
	"strconv"
	"strings"
)

type tag struct {
	*item
	totals
	name   string
	color  int
	rgb    string
	listed bool // a tag that only an item's tn brought about is not
}

func (b *mailbox) tagNamed(name string) *tag {
	if t := b.tags[collationKey(name)]; t != nil && sameInJava(t.name, name) {
		return t
	}
	return nil
}

// addTag gives nil if the database holds a name that it takes for this one.
func (b *mailbox) addTag(name string) *tag {
	id := b.nextID()
	if !fitsColumn(name, tagColumnWidth) {
		throw(systemFailure("Failed to create tag id=%d,name=%s", id, name))
	}
	if b.tags[collationKey(name)] != nil {
		return nil
	}
	t := &tag{item: &item{id: id, kind: tagKind}, name: name}
	t.tag = t
	b.insert(t.item)
	b.tags[collationKey(name)] = t
	return t
}

// resolveTags creates the tags that are missing, and silently drops those that collide.
func (b *mailbox) resolveTags(names ...string) (tags []*tag) {
	for _, name := range names {
		name = validTagName(name)
		t := b.tagNamed(name)
		if t == nil {
			t = b.addTag(name)
		}
		if t != nil && !slices.Contains(tags, t) {
			tags = append(tags, t)
		}
	}
	return tags
}

// tagsOf reads tn, or the older t with its ids.
func (c *call) tagsOf(e *element) []*tag {
	names := splitEscaped(e.get("tn"))
	if !e.has("tn") {
		for _, id := range splitEscaped(e.get("t")) {
			names = append(names, c.box.need(c.parseID(id), tagKind).tag.name)
		}
	}
	return c.box.resolveTags(names...)
}

// splitEscaped splits at commas that no backslash escapes, and drops empty values.
func splitEscaped(list string) (values []string) {
	var value []rune
	escaped := false
	for _, r := range list + "," {
		switch {
		case escaped || r != '\\' && r != ',':
			value, escaped = append(value, r), false
		case r == '\\':
			escaped = true
		case len(value) > 0:
			values, value = append(values, string(value)), nil
		}
	}
	return values
}

func (it *item) tagNames() (names []string) {
	for _, t := range it.tags {
		names = append(names, t.name)
	}
	return names
}

// setFlagsAndTags leaves out what is empty, unless always is set.
func (c *call) setFlagsAndTags(e *element, it *item, always bool) {
	var ids, names []string
	for _, t := range it.tags {
		ids = append(ids, strconv.Itoa(t.id))
		names = append(names, strings.ReplaceAll(t.name, ",", `\,`))
	}
	slices.Sort(ids)
	set := e.setSome
	if always {
		set = e.set
	}
	set("f", it.flags.String())
	if c.isOwner() {
		set("t", strings.Join(ids, ","))
	}
	set("tn", strings.Join(names, ","))
}

func (c *call) encodeTag(t *tag) *element {
	return newElement("tag", "id", c.formatID(t.id), "name", t.name).
		setSome("color", t.color).setSome("rgb", t.rgb).setSome("n", t.count).setSome("u", t.unread)
}

func (c *call) getTag(_, response *element) {
	c.needOwner()
	for _, t := range c.box.sortedTags() {
		if t.listed {
			response.add(c.withRetention(c.encodeTag(t), t.id))
		}
	}
}

func (b *mailbox) sortedTags() (tags []*tag) {
	for _, t := range b.tags {
		tags = append(tags, t)
	}
	slices.SortFunc(tags, func(a, b *tag) int { return a.id - b.id })
	return tags
}

func (c *call) createTag(request, response *element) {
	c.needOwner()
	described := request.needChild("tag")
	name, color := validTagName(described.need("name")), described.count("color", 0)
	t := c.box.tagNamed(name)
	if t == nil {
		t = c.box.addTag(name)
		if t == nil {
			throw(rowRefused(len(c.box.items) - 1))
		}
	} else if t.listed {
		throw(nameTaken(name))
	}
	t.name = name
	t.listed = true
	t.color = color
	t.rgb = described.get("rgb")
	c.box.touch(t.item)
	response.add(c.encodeTag(t))
}

func (c *call) tagAction(request, response *element) {
	c.needOwner()
	action := request.needChild("action")
	var tags []*tag
	for _, name := range splitEscaped(action.get("tn")) {
		if c.box.tagNamed(name) == nil {
			throw(fault("mail.NO_SUCH_TAG", "no such tag: %s", name).arg("name", "STR", name))
		}
		tags = append(tags, c.box.tagNamed(name))
	}
	op := action.need("op")
	if len(tags) == 0 {
		for _, it := range c.itemsOfAction(action, tagKind, op == "delete") {
			tags = append(tags, it.tag)
		}
	}
	for _, t := range tags {
		switch op {
		case "delete":
			c.deleteTag(t)
		case "color":
			t.color, t.rgb = action.count("color", 0), action.get("rgb")
			c.box.touch(t.item)
		default:
			throw(invalid("unknown operation: %s", op))
		}
	}
	response.addNew("action", "op", op, "id", action.get("id")).setSome("tn", action.get("tn"))
}

func (c *call) deleteTag(t *tag) {
	c.guard.check(t.item)
	if t.count > 0 {
		for it := range c.box.all(leafKinds) {
			c.box.setTag(it, t, false)
		}
	}
	c.box.remove(t.item)
}

func (b *mailbox) setTag(it *item, t *tag, on bool) {
	if slices.Contains(it.tags, t) == on {
		return
	}
	tags := slices.DeleteFunc(slices.Clone(it.tags), func(other *tag) bool { return other == t })
	if on {
		tags = append(tags, t)
	}
	b.alter(it, func() { it.tags = tags })
}
