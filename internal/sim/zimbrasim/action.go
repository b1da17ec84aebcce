package zimbrasim

import (
	"maps"
	"slices"
	"strings"
)

// itemsOfAction fails on the first id that is missing, unless it is to skip those.
func (c *call) itemsOfAction(action *element, wanted kind, skipMissing bool) (items []*item) {
	seen := map[int]bool{}
	for text := range strings.SplitSeq(action.need("id"), ",") {
		id := c.parseID(text)
		if !seen[id] && (!skipMissing || c.box.find(id, wanted) != nil) {
			items = append(items, c.box.need(id, wanted))
		}
		seen[id] = true
	}
	return items
}

func (c *call) echoIDs(action *element) string {
	ids := strings.Split(action.need("id"), ",")
	for i, id := range ids {
		ids[i] = c.formatID(c.parseID(id))
	}
	return strings.Join(ids, ",")
}

func actionOn(wanted kind) func(c *call, request, response *element) {
	return func(c *call, request, response *element) {
		action := request.needChild("action")
		op := strings.ToLower(action.need("op"))
		var leaves []*item
		for _, it := range c.itemsOfAction(action, wanted, op == "delete") {
			switch {
			case it.kind == folderKind:
				c.actOnFolder(it.folder, op, action)
			case it.kind == tagKind && op == "delete":
				c.needOwner()
				c.deleteTag(it.tag)
			case it.kind == tagKind:
				throw(invalid("invalid operation on tag: %s", op))
			default:
				leaves = append(leaves, it)
			}
		}
		if len(leaves) > 0 {
			c.actOnLeaves(leaves, op, action)
		}
		response.addNew("action", "op", op, "id", c.echoIDs(action))
	}
}

func (c *call) actOnLeaves(items []*item, op string, action *element) {
	verb, negated := strings.CutPrefix(op, "!")
	rights, change := c.operation(verb, !negated, action)
	for _, it := range items {
		c.needRights(it.parent, rights)
	}
	c.guard.checkModified(items...)
	for _, it := range items {
		change(it)
	}
}

// operation gives the rights that it needs on an item's folder, and what it does to the item.
func (c *call) operation(verb string, on bool, action *element) (rights string, change func(*item)) {
	box := c.box
	switch verb {
	case "delete":
		return "d", box.remove
	case "trash":
		return "d", func(it *item) { box.move(it, box.folder(trashID)) }
	case "move":
		to := c.destination(action.need("l"))
		return "d", func(it *item) { box.move(it, to) }
	case "copy":
		to := c.destination(action.need("l"))
		return "r", func(it *item) { box.copy(it, to) }
	case "read":
		return "w", func(it *item) { box.setFlags(it, it.flags.with('u', !on && it.kind == messageKind)) }
	case "flag":
		return "w", func(it *item) { box.setFlags(it, it.flags.with('f', on)) }
	case "tag":
		tags := c.tagsToAlter(action, on)
		return "w", func(it *item) {
			for _, t := range tags {
				box.setTag(it, t, on)
			}
		}
	case "update":
		return "w", c.update(action)
	}
	panic(invalid("unknown operation: %s", verb))
}

func (c *call) destination(id string) *folder {
	to := c.needItem(id, folderKind, "i").folder
	if to.link != nil {
		throw(cannotContain())
	}
	return to
}

// newItemFolder differs from destination in its fault for a folder that is gone.
func (c *call) newItemFolder(id string) *folder {
	c.box.need(c.parseID(id), anyKind)
	return c.destination(id)
}

func (c *call) tagsToAlter(action *element, on bool) []*tag {
	if action.has("tag") {
		return []*tag{c.box.need(c.parseID(action.get("tag")), tagKind).tag}
	}
	name := action.need("tn")
	if !on && c.box.tagNamed(name) == nil {
		return nil
	}
	return c.box.resolveTags(name)
}

// update takes f as the whole set of flags, the unread mark included.
func (c *call) update(action *element) func(*item) {
	var to *folder
	if action.has("l") {
		to = c.destination(action.get("l"))
	}
	tags := c.tagsOf(action)
	return func(it *item) {
		if to != nil {
			c.box.move(it, to)
		}
		if letters, ok := action.lookup("f"); ok {
			c.box.setFlags(it, it.flags&fixedFlags|parseFlags(letters)&^fixedFlags&^folderFlags)
		}
		if (action.has("tn") || action.has("t")) && !slices.Equal(it.tags, tags) {
			c.box.alter(it, func() { it.tags = tags })
		}
	}
}

func (b *mailbox) setFlags(it *item, wanted flags) {
	if it.flags != wanted {
		b.alter(it, func() { it.flags = wanted })
	}
}

// move marks what goes into Trash as read.
func (b *mailbox) move(it *item, to *folder) {
	if it.parent == to {
		return
	}
	b.alter(it, func() {
		if to.within(trashID) && !it.parent.within(trashID) {
			it.flags = it.flags.with('u', false)
		}
		it.parent = to
	})
}

func (b *mailbox) copy(original *item, to *folder) {
	if original.calendar != nil {
		throw(fault("mail.CANNOT_COPY", "cannot copy object: %d", original.id).arg("itemId", "IID", original.id))
	}
	twin := *original
	twin.id = 0
	twin.parent = to
	twin.custom = maps.Clone(original.custom)
	if original.message != nil {
		content := *original.message
		twin.message = &content
	}
	b.insert(&twin)
}
