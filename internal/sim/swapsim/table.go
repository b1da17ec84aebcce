package swapsim

import (
	"slices"

	"e4l2zimbra/internal/sim/bag"
)

var tableKeys = []struct {
	key  string
	kind ObjectType
}{{"PR_MESSAGE_RECIPIENTS", RecipientObject}, {"PR_MESSAGE_ATTACHMENTS", AttachmentObject}}

// tables gives a message's recipients and attachments as lists of dicts.
func (r *response) tables(it *item, index int, above []int) (tables []member) {
	for _, table := range tableKeys {
		var rows []any
		for _, child := range it.objects[index].children {
			if it.objects[child].kind == table.kind && (table.kind != AttachmentObject || r.failure.Do != MissingAttachment) {
				rows = append(rows, r.tableRow(it, child, append(slices.Clip(above), index)))
			}
		}
		if rows != nil {
			tables = append(tables, member{name: table.key, value: rows})
		}
	}
	return tables
}

// tableRow has no status, so a large value in it always has a placeholder.
func (r *response) tableRow(it *item, index int, above []int) []member {
	o := &it.objects[index]
	row := []member{{name: "ObjectId", value: it.objectID(index)}}
	if slices.Contains(above, index) {
		return row
	}
	for _, p := range o.Props {
		large := isLarge(p.Value)
		switch {
		case r.form.Children == ChildShortTables && p.ID != tagDisplayName>>16:
		case len(o.children) > 0 && p.ID == tagAttachObject>>16:
		case large:
			row = append(row, member{r.keyName(p.Key, true), r.form.placeholder(p.Value), p.Type})
		default:
			row = append(row, member{r.keyName(p.Key, false), inCodePage(it, index, p), p.Type})
		}
	}
	switch {
	case r.form.Children == ChildShortTables:
	case o.kind == MessageObject:
		row = append(row, r.tables(it, index, above)...)
	case len(o.children) > 0:
		row = append(row, member{name: "PR_ATTACH_DATA_OBJ", value: r.tableRow(it, o.children[0], append(slices.Clip(above), index))})
	}
	return row
}

// inCodePage decodes the 8-bit text of an object whose code page may not be that of the answer.
func inCodePage(it *item, index int, p bag.Prop) any {
	if text, ok := p.Value.([]byte); ok && p.Type == bag.String8 && it.codePage(index) != it.codePage(0) {
		decoded, _ := it.codePage(index).NewDecoder().Bytes(text) // replaces what it cannot decode
		return string(decoded)
	}
	return p.Value
}
