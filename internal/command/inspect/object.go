package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/engine/source"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/swapclient"
	"e4l2zimbra/swapclient/wire"
)

const (
	valueLength = 48
	maxChildren = 50
)

var messageType = swapclient.MessageType.String()

// Object is an object as the source sends it, and what becomes of it.
type Object struct {
	ID       string       `json:"id"`
	Type     string       `json:"type"`
	Kind     finding.Kind `json:"kind,omitempty"`
	Keys     []Key        `json:"keys"`
	Children []*Object    `json:"children,omitempty"`
	// LeftOff counts the children that were not read.
	LeftOff  int          `json:"children_left_off,omitempty"`
	Rows     []Row        `json:"rows,omitempty"` // of a folder
	Findings finding.List `json:"findings,omitempty"`
}

// Key is one entry of an object.
type Key struct {
	Key      string       `json:"key"`
	Property string       `json:"property,omitempty"` // its usual name, where that differs
	WireType string       `json:"wire_type"`
	Status   string       `json:"status,omitempty"`
	Value    string       `json:"value"`             // shortened
	ReadAs   string       `json:"read_as,omitempty"` // where the value does not show it
	Fate     finding.Fate `json:"fate,omitempty"`
	Field    string       `json:"field,omitempty"`
}

// Row is what a folder's listing tells of an object in it.
type Row struct {
	ID      string    `json:"id"`
	Class   string    `json:"class,omitempty"`
	Date    time.Time `json:"date,omitzero"`
	Subject string    `json:"subject,omitempty"`
}

// Clean reports whether a migration could read and map the object.
func (o *Object) Clean() bool {
	return !slices.ContainsFunc(o.Findings, func(f finding.Finding) bool { return f.Severity == finding.Failed })
}

// Object reads an object. What keeps it from being migrated is among its findings.
func (s *Store) Object(ctx context.Context, id string) (*Object, error) {
	if s.row.File != "" {
		return s.fileObject(ctx, id)
	}
	done := s.waitingFor("the object")
	raw, err := s.raw(ctx, id)
	done()
	if err != nil {
		return nil, withOwnRemedy(err)
	}
	r := &objectReader{Store: s, room: maxChildren}
	kind := swapclient.TypeOf(raw.Entries)
	object := &Object{ID: id, Type: kind.String()}
	if kind == swapclient.FolderType || kind == swapclient.StoreType {
		props, _ := r.builder().Folder(raw.Entries) // only a large value can fail
		object.Keys = r.keys(raw.Entries, props, nil)
		object.Rows = r.rows(raw.Rows)
		return object, nil
	}
	var fates []finding.PropertyFate
	var props mapi.Props
	if object.Type == messageType {
		item, itemFates := r.migrate(ctx, object)
		props, fates = item.Props, itemFates
	}
	r.fill(ctx, object, raw, props, fates)
	return object, context.Cause(ctx)
}

func (s *Store) raw(ctx context.Context, id string) (*swapclient.RawObject, error) {
	return s.source.Backend().(*swapclient.Store).Raw(ctx, id)
}

type objectReader struct {
	*Store
	room int // for more children
}

func (r *objectReader) builder() *wire.Builder {
	return &wire.Builder{CodePage: r.config.Source.CodePage, Zone: r.config.Source.Zone}
}

// migrate fetches and maps an item as a migration does.
func (r *objectReader) migrate(ctx context.Context, object *Object) (mapi.Item, []finding.PropertyFate) {
	var item source.Item
	fetched := make(chan error, 1)
	err := r.source.Fetch(ctx, object.ID, func(got source.Item, err error) {
		item = got
		fetched <- err
	})
	if err == nil {
		err = <-fetched
	}
	if err != nil {
		object.Findings = append(object.Findings, triage.Sort(err).Finding)
		return mapi.Item{}, nil
	}
	defer item.Release()
	about := r.context(object.ID)
	object.Kind = model.KindOf(item.Props.Text(pid.MessageClass))
	if mapped, err := mapping.Map(item.Item, about); err == nil {
		object.Findings = mapped.Findings
	} else {
		object.Findings = slices.Concat(item.Findings, finding.List{triage.Sort(err).Finding})
	}
	return *item.Item, mapping.Fates(item.Item, object.Kind, about)
}

func (r *objectReader) fill(ctx context.Context, object *Object, raw *swapclient.RawObject, props mapi.Props, fates []finding.PropertyFate) {
	if props == nil {
		item, _ := r.builder().Item(object.ID, raw.Entries) // only a large value can fail
		props = item.Props
	}
	prefix := ""
	if object.Type != messageType {
		prefix = object.Type + " "
	}
	byName := map[string]finding.PropertyFate{}
	for _, fate := range fates {
		if name, ok := strings.CutPrefix(fate.Property, prefix); ok || wire.IsColumn(name) {
			byName[name] = fate
		}
	}
	object.Keys = r.keys(raw.Entries, props, byName)
	if object.Type != messageType {
		fates = nil // they do not cover an embedded message
	}
	for _, row := range raw.Rows {
		r.room--
		if r.room < 0 {
			object.LeftOff++
		} else {
			object.Children = append(object.Children, r.child(ctx, row, fates))
		}
	}
}

func (r *objectReader) child(ctx context.Context, row []wire.Entry, fates []finding.PropertyFate) *Object {
	child := &Object{ID: r.idOf(row)}
	raw := &swapclient.RawObject{Entries: row}
	if child.ID != "" {
		if whole, err := r.raw(ctx, child.ID); err == nil {
			raw = whole
		} else {
			child.Findings = finding.List{triage.Sort(err).Finding}
		}
	}
	child.Type = swapclient.TypeOf(slices.Concat(raw.Entries, row)).String()
	r.fill(ctx, child, raw, nil, fates)
	return child
}

func (r *objectReader) idOf(entries []wire.Entry) string {
	return wire.DecodeText(wire.ValueOf(entries, "ObjectId").Word(), r.config.Source.CodePage)
}

func (r *objectReader) keys(entries []wire.Entry, props mapi.Props, fates map[string]finding.PropertyFate) []Key {
	keys := make([]Key, len(entries))
	for i, entry := range entries {
		key := Key{Key: entry.Key, WireType: entry.Value.Kind.String(), Status: entry.Status, Value: human.Clip(r.show(entry.Value), valueLength)}
		name := entry.Key
		if !wire.IsColumn(entry.Key) {
			id := entry.Property()
			name = id.String()
			key.ReadAs = readAs(entry.Value, props[id])
			if !strings.HasPrefix(entry.Key, name) {
				key.Property = name
			}
		}
		key.Fate, key.Field = fates[name].Fate, fates[name].Field
		keys[i] = key
	}
	return keys
}

func (r *objectReader) show(value wire.Value) string {
	switch value.Kind {
	case wire.Binary:
		return fmt.Sprintf("%s: %X", human.Bytes(int64(len(value.Text))), value.Text[:min(len(value.Text), valueLength)])
	case wire.List:
		var members []string
		for _, member := range value.Members[:min(len(value.Members), valueLength)] {
			members = append(members, human.Clip(r.show(member), valueLength))
		}
		return "[" + strings.Join(members, ", ") + "]"
	}
	return wire.DecodeText(value.Text, r.config.Source.CodePage)
}

// readAs shows the readings that rest on an assumption: times, text in binary, and large values.
func readAs(raw wire.Value, value any) string {
	isLarge := raw.Text == "" && len(raw.Members) == 0
	switch value := value.(type) {
	case time.Time:
		return value.Format(time.RFC3339)
	case string:
		if raw.Kind == wire.Binary || isLarge {
			return human.Clip(value, valueLength)
		}
	case interface{ Size() int64 }:
		if isLarge && value.Size() > 0 {
			return human.Bytes(value.Size())
		}
	}
	return ""
}

func (r *objectReader) rows(raw [][]wire.Entry) []Row {
	rows := make([]Row, len(raw))
	for i, entries := range raw {
		item, _ := r.builder().Item("", entries) // only a large value can fail
		props := item.Props
		rows[i] = Row{
			ID: r.idOf(entries), Class: props.Text(pid.MessageClass), Date: props.Time(pid.MessageDeliveryTime),
			Subject: human.Clip(cmp.Or(props.Text(pid.Subject), props.Text(pid.DisplayName)), valueLength),
		}
	}
	return rows
}
