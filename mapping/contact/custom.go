package contact

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/model"
)

var (
	attrName = regexp.MustCompile(`^\pL[\pL\pN _.-]{0,49}$`)
	// Zimbra or the migration gives these attributes a meaning or a syntax.
	reservedAttr = regexp.MustCompile(`^(?i:type|fileAs|dlist|groupMember|image|vcardUID|vcardXProps|user\w*Certificate|attachment\d+)$`)
)

// CustomField tells where a property goes by an override, or as a field that
// a user has defined. Where it reports true, it outranks the mapping table.
func CustomField(id pid.ID, value any, ctx *model.Context) (attr string, ok bool) {
	if attr, ok := overrideOf(id, ctx); ok && takesText(attr) && model.HasTextForm(value) {
		return attr, true
	}
	if model.IsUserField(id, value) {
		return notes, true
	}
	return "", false
}

// overrideOf knows a user-defined field by its bare name too.
func overrideOf(id pid.ID, ctx *model.Context) (attr string, ok bool) {
	attr, ok = ctx.ContactFields.Lookup(id.String())
	if !ok && id.Name != "" {
		return ctx.ContactFields.Lookup(id.Name)
	}
	return attr, ok
}

func takesText(attr string) bool {
	return attrName.MatchString(attr) && !reservedAttr.MatchString(attr)
}

func (b *builder) applyOverrides() {
	if b.ctx.ContactFields.Len() == 0 {
		return
	}
	for _, id := range slices.SortedFunc(maps.Keys(b.props), pid.Compare) {
		switch attr, ok := overrideOf(id, b.ctx); {
		case !ok || !model.HasTextForm(b.props[id]):
		case takesText(attr):
			b.set(attr, labelOf(id), b.text(id))
			delete(b.props, id)
		default:
			b.found.Add(badOverride, "%s", attr)
		}
	}
}

func (b *builder) mapCustomFields() {
	for _, id := range slices.SortedFunc(maps.Keys(b.props), pid.Compare) {
		if model.IsUserField(id, b.props[id]) {
			b.note(labelOf(id), b.text(id))
		}
	}
}

func labelOf(id pid.ID) string { return clean(cmp.Or(id.Name, id.String())) }
