package bag

import (
	"bytes"
	"crypto/sha256"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestParse(t *testing.T) {
	got, err := Parse([]byte(`{
		"props": {"0x0037001E": {"base64": "/A=="}, "0x0E060040": "2006-05-01T10:00:00.0000001Z",
			"0x60000014": 9007199254740993, "0x60010048": "00062008-0000-0000-C000-000000000046"},
		"named": [{"set": "00020329-0000-0000-c000-000000000046", "name": "Keywords", "type": "0x101F", "value": ["a"]}],
		"recipients": [{"props": {"0x0E0F000B": true}}],
		"attachments": [{"props": {}, "embedded": {"props": {"0x0037001F": "inner"}}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	want := New().Set(0x0037001E, "\xfc").Set(0x0E060040, time.Date(2006, 5, 1, 10, 0, 0, 100, time.UTC)).
		Set(0x60000014, int64(1<<53+1)).Set(0x60010048, []byte("\x08\x20\x06\x00\x00\x00\x00\x00\xc0\x00\x00\x00\x00\x00\x00\x46")).
		Put(Key{Set: PublicStrings, Name: "Keywords", Type: Multi | Unicode}, []string{"a"})
	want.Recipients = []*Bag{New().Set(0x0E0F000B, true)}
	want.Attachments = []*Bag{{Embedded: New().Set(0x0037001F, "inner")}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestParseNamesWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		`{}`:                             "props",
		`{"props": {"subject": "x"}}`:    "subject",
		`{"props": {"0x0E070003": "x"}}`: "0x0E070003",
		`{"props": {}, "storage": {"a": {"base64": ""}, "a/b": {"base64": ""}}}`: "a/b",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestACloneIsIndependent(t *testing.T) {
	original := New().Set(0x0037001F, "old").Set(0x0E070003, 1)
	original.Attachments = []*Bag{{Embedded: original}}
	clone := original.Clone().Set(0x0037001E, "new").Delete(0x0E070003)
	if original.Text(0x0037001F) != "old" || original.Int(0x0E070003) != 1 {
		t.Errorf("the original changed: %v", original.Props)
	}
	if len(clone.Props) != 1 || clone.Text(0x0037001F) != "new" || clone.Attachments[0].Embedded != clone {
		t.Errorf("the clone is %v", clone.Props)
	}
}

func TestAStreamIsTheSameHoweverItIsRead(t *testing.T) {
	stream := Stream{Seed: 1, Size: 20_000}
	content, _ := io.ReadAll(iotest.OneByteReader(stream.Reader()))
	if len(content) != 20_000 || sha256.Sum256(content) != stream.SHA256() {
		t.Errorf("%d bytes that do not match the digest", len(content))
	}
	if (Stream{Seed: 2, Size: stream.Size}).SHA256() == stream.SHA256() {
		t.Error("the seed makes no difference")
	}
}

// readCompound reads back a file whose FAT is one sector.
func readCompound(file []byte) map[string][]byte {
	chain := func(space, table []byte, unit, sector uint32) (out []byte) {
		for ; sector != endOfChain; sector = le.Uint32(table[4*sector:]) {
			out = append(out, space[sector*unit:][:unit]...)
		}
		return out
	}
	read := func(start []byte) []byte {
		return chain(file[512:], file[512+512*le.Uint32(file[76:]):], 512, le.Uint32(start))
	}
	entries, streams := read(file[48:]), map[string][]byte{}
	var visit func(link []byte, path string)
	visit = func(link []byte, path string) {
		if le.Uint32(link) == unused {
			return
		}
		entry := entries[128*le.Uint32(link):]
		name, size := path+string(bytes.ReplaceAll(entry[:le.Uint16(entry[64:])], []byte{0}, nil)), le.Uint32(entry[120:])
		visit(entry[68:], path)
		visit(entry[72:], path)
		visit(entry[76:], name+"/")
		if size >= 4096 {
			streams[name] = read(entry[116:])[:size]
		} else if entry[66] == streamObject {
			streams[name] = chain(read(entries[116:]), read(file[60:]), 64, le.Uint32(entry[116:]))[:size]
		}
	}
	visit(entries[76:], "")
	return streams
}

func TestCompoundFile(t *testing.T) {
	streams := map[string][]byte{"empty": nil}
	for path, size := range map[string]int64{"\x01Ole": 20, "Contents": 4096, "Pool/a": 4095, "Pool/Deep/b": 9000} {
		streams[path], _ = io.ReadAll(Stream{Seed: uint64(size), Size: size}.Reader())
	}
	file, err := CompoundFile(streams)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(streams, readCompound(file)); diff != "" {
		t.Error(diff)
	}
}
