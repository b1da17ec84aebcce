// Package mapitest gives tests real Outlook items, with what a migration must
// preserve of each.
package mapitest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"
	"uuid"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/mapi/pid"
)

const defaultCodePage = 1252

// bag is a message, a recipient or an attachment as it is recorded.
type bag struct {
	Props map[string]json.RawMessage
	Named []struct {
		Set, Name, Type string
		ID              uint32
		Value           json.RawMessage
	}
	Recipients, Attachments []bag
	Embedded                *bag
	Storage                 map[string]binary
}

type binary struct{ Base64 []byte }

// Load reads a recorded property bag. The item's id is the file's base name.
func Load(t testing.TB, path string) *mapi.Item {
	t.Helper()
	var recorded bag
	readJSON(t, path, &recorded)
	item := loader{t, defaultCodePage}.item(recorded)
	item.ID = baseName(path)
	return item
}

func readJSON(t testing.TB, path string, into any) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields() // such a key would go unchecked
	if err := decoder.Decode(into); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
}

type loader struct {
	t        testing.TB
	codePage int
}

func (l loader) item(recorded bag) *mapi.Item {
	number := func(id pid.ID) int {
		if raw, ok := recorded.Props[fmt.Sprintf("0x%04X0003", id.Number)]; ok {
			return decode[int](l.t, raw)
		}
		return 0
	}
	labels := codepage.Labels{
		Message: number(pid.MessageCodePage), Internet: number(pid.InternetCodePage), Locale: number(pid.MessageLocaleID), Site: l.codePage,
	}
	l.codePage, _ = labels.Text()
	item := &mapi.Item{Props: l.props(recorded), CodePage: l.codePage, SiteCodePage: labels.Site}
	for _, recipient := range recorded.Recipients {
		item.Recipients = append(item.Recipients, l.props(recipient))
	}
	for _, attachment := range recorded.Attachments {
		item.Attachments = append(item.Attachments, l.attachment(attachment))
	}
	return item
}

func (l loader) attachment(recorded bag) mapi.Attachment {
	attachment := mapi.Attachment{Props: l.props(recorded)}
	if recorded.Embedded != nil {
		attachment.Embedded = l.item(*recorded.Embedded)
	}
	if recorded.Storage != nil {
		streams := map[string][]byte{}
		for name, stream := range recorded.Storage {
			streams[name] = stream.Base64
		}
		attachment.Props[pid.AttachData] = mapi.BlobOf(CompoundFile(l.t, streams))
	}
	return attachment
}

func (l loader) props(recorded bag) mapi.Props {
	props := mapi.Props{}
	for _, key := range slices.Sorted(maps.Keys(recorded.Props)) {
		tag := l.hex(key)
		props[pid.ID{Number: tag >> 16}] = l.value(pid.Type(tag), recorded.Props[key])
	}
	for _, named := range recorded.Named {
		id := pid.ID{Set: pid.SetOf(uuid.MustParse(named.Set)), Number: named.ID, Name: named.Name}
		props[id] = l.value(pid.Type(l.hex(named.Type)), named.Value)
	}
	return props
}

func (l loader) hex(text string) uint32 {
	number, err := strconv.ParseUint(text, 0, 32)
	if err != nil {
		l.t.Fatal(err)
	}
	return uint32(number)
}

func (l loader) value(dataType pid.Type, raw json.RawMessage) any {
	if dataType&pid.Multi != 0 {
		values := []any{}
		for _, member := range decode[[]json.RawMessage](l.t, raw) {
			values = append(values, l.value(dataType&^pid.Multi, member))
		}
		return values
	}
	switch dataType {
	case pid.Bool:
		return decode[bool](l.t, raw)
	case pid.Float32, pid.Float64, pid.FloatTime:
		return decode[float64](l.t, raw)
	case pid.String, pid.GUID:
		return decode[string](l.t, raw)
	case pid.String8:
		return l.text(decode[binary](l.t, raw).Base64)
	case pid.Binary, pid.Object:
		return mapi.BlobOf(decode[binary](l.t, raw).Base64)
	case pid.Time:
		return decode[time.Time](l.t, raw)
	default:
		return decode[int64](l.t, raw)
	}
}

func (l loader) text(raw []byte) string {
	encoding, ok := codepage.Encoding(l.codePage)
	if !ok {
		l.t.Fatalf("unknown code page %d", l.codePage)
	}
	text, err := encoding.NewDecoder().Bytes(raw)
	if err != nil {
		l.t.Fatal(err)
	}
	return string(text)
}

func decode[T any](t testing.TB, raw json.RawMessage) (value T) {
	if err := json.Unmarshal(raw, &value); err != nil {
		t.Fatalf("property value %.40s: %v", raw, err)
	}
	return value
}
