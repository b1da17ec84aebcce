package bag

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

const tagAttachObject = 0x3701000D

type jsonBag struct {
	Props map[string]json.RawMessage
	Named []struct {
		Set, Name, Type string
		ID              uint32
		Value           json.RawMessage
	}
	Recipients, Attachments []jsonBag
	Embedded                *jsonBag
	Storage                 map[string]jsonBytes
}

type jsonBytes struct{ Base64 []byte }

// Load reads a bag from a JSON file.
func Load(path string) (*Bag, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	b, err := Parse(text)
	if err != nil {
		return nil, fmt.Errorf("property bag %s: %w", path, err)
	}
	return b, nil
}

// Parse reads a bag from JSON. An OLE attachment's streams become one compound file.
func Parse(text []byte) (*Bag, error) {
	var source jsonBag
	if err := json.Unmarshal(text, &source); err != nil {
		return nil, err
	}
	if source.Props == nil {
		return nil, fmt.Errorf("no %q object", "props")
	}
	return source.bag()
}

func (j *jsonBag) bag() (b *Bag, err error) {
	b = New()
	err = j.readProps(b)
	if err != nil {
		return nil, err
	}
	b.Recipients, err = bags(j.Recipients)
	if err != nil {
		return nil, err
	}
	b.Attachments, err = bags(j.Attachments)
	if err != nil {
		return nil, err
	}
	if j.Embedded != nil {
		b.Embedded, err = j.Embedded.bag()
		if err != nil {
			return nil, err
		}
	}
	if j.Storage != nil {
		streams := map[string][]byte{}
		for path, content := range j.Storage {
			streams[path] = content.Base64
		}
		file, err := CompoundFile(streams)
		if err != nil {
			return nil, err
		}
		b.Set(tagAttachObject, file)
	}
	return b, nil
}

func bags(sources []jsonBag) (list []*Bag, _ error) {
	for _, source := range sources {
		b, err := source.bag()
		if err != nil {
			return nil, err
		}
		list = append(list, b)
	}
	return list, nil
}

func (j *jsonBag) readProps(b *Bag) error {
	for _, name := range slices.Sorted(maps.Keys(j.Props)) {
		tag, err := strconv.ParseUint(name, 0, 32)
		if err != nil {
			return fmt.Errorf("property tag: %w", err)
		}
		value, err := parseValue(Type(tag), j.Props[name])
		if err != nil {
			return fmt.Errorf("property %s: %w", name, err)
		}
		b.Set(uint32(tag), value)
	}
	for i, named := range j.Named {
		typ, err := strconv.ParseUint(named.Type, 0, 16)
		if err != nil {
			return fmt.Errorf("type of named property %d: %w", i, err)
		}
		value, err := parseValue(Type(typ), named.Value)
		if err != nil {
			return fmt.Errorf("named property %d: %w", i, err)
		}
		set := strings.ToUpper(strings.Trim(named.Set, "{}"))
		b.Put(Key{Set: set, ID: named.ID, Name: named.Name, Type: Type(typ)}, value)
	}
	return nil
}

func parseValue(typ Type, raw json.RawMessage) (any, error) {
	if typ&Multi != 0 {
		return parseList(typ&^Multi, raw)
	}
	switch typ {
	case Int16, Int32, Int64, 0x0006, 0x000A: // also currency and error code
		return decode[int64](raw)
	case Float, 0x0004, 0x0007: // also single precision and floating time
		return decode[float64](raw)
	case Bool:
		return decode[bool](raw)
	case Unicode:
		return decode[string](raw)
	case Time:
		return decode[time.Time](raw)
	case GUID:
		text, err := decode[string](raw)
		if err != nil {
			return nil, err
		}
		return GUIDBytes(text)
	}
	content, err := decode[jsonBytes](raw)
	return content.Base64, err
}

func parseList(typ Type, raw json.RawMessage) ([]any, error) {
	members, err := decode[[]json.RawMessage](raw)
	list := make([]any, len(members))
	for i := 0; i < len(members) && err == nil; i++ {
		list[i], err = parseValue(typ, members[i])
	}
	return list, err
}

func decode[T any](raw json.RawMessage) (value T, err error) {
	err = json.Unmarshal(raw, &value)
	return value, err
}
