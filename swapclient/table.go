package swapclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/dialect"
	"e4l2zimbra/swapclient/internal/pyrepr"
	"e4l2zimbra/swapclient/internal/soap"
	"e4l2zimbra/swapclient/wire"
)

// tableKind gives the type of the objects in a table, or unknownType for any other key.
func tableKind(key string) ObjectType {
	switch {
	case len(key) < len("Recipients"), key[0] == 'M', !mayEndTableKey(key[len(key)-1]), !soap.IsTable(key):
		return unknownType
	case strings.Contains(strings.ToLower(key), "recipient"), strings.Contains(strings.ToUpper(key), "0E12"):
		return recipientType
	}
	return attachmentType
}

// mayEndTableKey spares nearly every key the pattern.
func mayEndTableKey(c byte) bool { return strings.IndexByte("SsEeTtDdL", c) >= 0 }

// takeTables turns a message's tables of recipients and attachments into rows.
func (r *itemReader) takeTables(message *object) error {
	for i := 0; i < len(message.entries); i++ {
		entry := message.entries[i]
		if entry.Value.Kind == wire.Int || entry.Large == nil && isEmpty(entry.Value) { // MAPI's own stand-in for a table
			continue
		}
		kind := tableKind(entry.Key)
		if kind == unknownType {
			continue
		}
		rows, err := r.rowsOf(entry, kind, message.isLiteral)
		if err != nil {
			return err
		}
		r.children += len(rows)
		if r.children > mapi.MaxChildren {
			return mapi.ErrTooManyChildren
		}
		message.entries = slices.Delete(message.entries, i, i+1)
		message.rows = mergeRows(message.rows, rows)
		i--
	}
	return nil
}

// mergeRows adds a table's rows, unless the answer has listed the same objects.
func mergeRows(listed, table []object) []object {
	known := map[string]bool{}
	alike := 0
	for _, row := range listed {
		known[row.id] = true
		if len(table) > 0 && row.kind == table[0].kind {
			alike++
		}
	}
	for _, row := range table {
		if row.id != "" && !known[row.id] || row.id == "" && alike < len(table) {
			listed = append(listed, row)
		}
	}
	if alike > 0 && alike < len(table) && table[0].id == "" {
		return slices.DeleteFunc(listed, func(row object) bool { return row.kind == table[0].kind && row.id != "" })
	}
	return listed
}

// structureOf gives a value that is a list or a map, as elements or as Python prints it.
func (r *itemReader) structureOf(entry wire.Entry, isLiteral bool) (_ wire.Value, literal bool, err error) {
	text := entry.Value.Text
	switch {
	case entry.Value.Kind == wire.List:
		return entry.Value, isLiteral, nil
	case entry.Large != nil:
		r.size += entry.Large.Size()
		if entry.Large.Size() > soap.MaxInlineValue || r.size > maxInlineSize {
			return wire.Value{}, false, errInlineSize
		}
		data, err := io.ReadAll(entry.Large.Open())
		text = string(data)
		if err != nil {
			return wire.Value{}, false, spoolError{err}
		}
	}
	if text == "None" || text == "" {
		return wire.Value{Kind: wire.List}, false, nil
	}
	if structure, ok := pyrepr.ParseList(text); ok {
		return structure, true, nil
	}
	return wire.Value{}, false, nil
}

func (r *itemReader) rowsOf(entry wire.Entry, kind ObjectType, isLiteral bool) ([]object, error) {
	table, isLiteral, err := r.structureOf(entry, isLiteral)
	if err != nil {
		return nil, err
	}
	if table.Kind != wire.List {
		return nil, mapi.UnreadableChild.With("%s is no list", printable(entry.Key))
	}
	if first := table.Members; len(first) > 0 && first[0].Members == nil && strings.HasPrefix(first[0].Name, "PR_") {
		table.Members = []wire.Value{table} // a single row, with no list around it
	}
	rows := make([]object, len(table.Members))
	for i, member := range table.Members {
		rows[i] = r.objectIn(member, kind, isLiteral)
		if rows[i].id == "" && rows[i].entries == nil {
			return nil, mapi.UnreadableChild.With("row %d of %s has neither an id nor properties", i+1, printable(entry.Key))
		}
	}
	return rows, nil
}

// objectIn reads a row that is an id, a map, a list of entries, or a list of pairs.
func (r *itemReader) objectIn(row wire.Value, kind ObjectType, isLiteral bool) object {
	o := object{kind: kind, isInTable: true, isLiteral: isLiteral, id: r.client.word(row)}
	for len(row.Members) == 1 && len(row.Members[0].Members) > 0 && len(row.Members[0].Members[0].Members) > 0 && soap.IsListMember(row.Members[0].Name) {
		row = row.Members[0]
	}
	for _, member := range row.Members {
		entry := wire.Entry{Key: unescapeName(member.Name), Value: member}
		key, hasKey := member.Member("key")
		value, hasValue := member.Member("value")
		switch {
		case hasKey && hasValue:
			status, _ := member.Member("status")
			entry = wire.Entry{Key: key.Word(), Value: value, Status: status.Word()}
		case soap.IsListMember(member.Name) && len(member.Members) == 2:
			entry = wire.Entry{Key: member.Members[0].Word(), Value: member.Members[1]}
		case soap.IsListMember(member.Name):
			return object{}
		}
		if tag, err := strconv.ParseInt(entry.Key, 10, 64); err == nil {
			entry.Key = fmt.Sprintf("PR_0x%08X", uint32(tag))
		}
		entry.Key = r.client.word(wire.Value{Text: entry.Key})
		if soap.IsObjectID(entry.Key) {
			o.id = r.client.word(entry.Value)
		}
		o.entries = append(o.entries, entry)
	}
	if !slices.ContainsFunc(o.entries, isProperty) {
		o.entries = nil
	}
	return o
}

func isProperty(entry wire.Entry) bool { return !wire.IsColumn(entry.Key) }

// takeEmbedded turns a message that stands inside an attachment's value into the attachment's row.
func (r *itemReader) takeEmbedded(attachment *object) error {
	if propertyOf(attachment.entries, pid.AttachMethod).Number() != mapi.AttachEmbeddedMessage || len(attachment.rows) > 0 {
		return nil
	}
	for i, entry := range attachment.entries {
		if key := wire.ParseKey(entry.Key); key.ID != pid.AttachData && key.Type != pid.Unspecified || wire.IsColumn(entry.Key) {
			continue
		}
		if entry.Large != nil && !pyrepr.StartsAsList(headOf(*entry.Large, 1)) {
			continue
		}
		structure, isLiteral, err := r.structureOf(entry, attachment.isLiteral)
		if err != nil {
			return err
		}
		if message := r.objectIn(structure, MessageType, isLiteral); len(structure.Members) > 0 && (message.entries != nil || message.id != "") {
			attachment.entries[i] = wire.Entry{Key: entry.Key}
			attachment.rows = []object{message}
			return nil
		}
	}
	return nil
}

// child reads the object behind a row. Its absence must not pass for that of the item.
func (r *itemReader) child(ctx context.Context, row object) (object, error) {
	if row.id == "" {
		return row, nil
	}
	if slices.Contains(r.path, row.id) {
		return row, mapi.OverLimit.With("the item contains itself")
	}
	d := r.dialect
	setting := dialect.Attachments
	if row.kind == recipientType || row.kind == distListType {
		setting = dialect.Recipients
	}
	mayServe := row.mayBeWhole()
	if (mayServe || setting == dialect.Recipients && row.entries != nil) && d.Value(setting) == dialect.Table {
		return row, nil
	}
	child, err := r.object(ctx, row.id, partEntries)
	switch {
	case err == nil:
		if row.kind != unknownType {
			d.Observe(setting, dialect.Objects, "GetObject gave one")
		}
	case mayServe && d.IsOpen(setting) && errors.Is(err, mapi.ErrNotFound):
		d.Observe(setting, dialect.Table, "GetObject does not know the rows of their table")
		return row, nil
	case mayServe && d.IsOpen(setting) && isUnreadable(err) && !errors.Is(err, mapi.ErrRefused):
		d.Weigh(setting, dialect.Hint{Value: dialect.Table, Evidence: "GetObject fails on the rows of their table", Object: row.id, Doubted: true})
		if _, again := r.object(ctx, row.id, partEntries); isUnreadable(again) {
			return row, nil
		}
		return row, err
	case errors.Is(err, mapi.ErrNotFound):
		return child, mapi.UnreadableChild.With("object %s was not found", printable(row.id))
	}
	child.kind = cmp.Or(child.kind, row.kind)
	return child, err
}

// mayBeWhole reports whether a row has what makes its object worth having.
func (o *object) mayBeWhole() bool {
	return slices.ContainsFunc(o.entries, func(entry wire.Entry) bool {
		id := entry.Property()
		switch o.kind {
		case recipientType, distListType:
			return id == pid.EmailAddress || id == pid.SMTPAddress || id == pid.RecipientType && o.isInTable
		case attachmentType:
			return id == pid.AttachData || entry.Value.Members != nil || id == pid.AttachMethod && mapi.IsLink(entry.Value.Number())
		}
		return o.kind == MessageType && isProperty(entry)
	})
}
