package entryid

import (
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	noFlags     = "\x00\x00\x00\x00"
	oneOff      = noFlags + oneOffProvider + "\x00\x00\x01\x00J\xF6\x00SMTP\x00j@example.org\x00"
	wideOneOff  = noFlags + oneOffProvider + "\x00\x00\x01\x90\x16\x04\x00\x01\x00\x00E\x00X\x00\x00\x00a\x00\x00\x00"
	addressBook = noFlags + addressBookProvider + "\x01\x00\x00\x00\x01\x00\x00\x00/o=Org/cn=Sales\x00"
	contact     = noFlags + contactProvider + "\x03\x00\x00\x00\x04\x00\x00\x00\x01\x00\x00\x00\x03\x00\x00\x00abc"
	wrapped     = noFlags + wrappedProvider
)

var cases = map[string]EntryID{
	oneOff:                    {Kind: OneOff, Name: "J\xF6", AddressType: "SMTP", Address: "j@example.org"},
	wideOneOff:                {Kind: OneOff, Name: "ЖĀ", AddressType: "EX", Address: "a", Unicode: true},
	addressBook:               {Kind: AddressBook, AddressType: "EX", Address: "/o=Org/cn=Sales", DistList: true},
	contact:                   {Kind: Message, Object: []byte("abc"), Email: 2},
	"SEID::17":                {Kind: Message, Object: []byte("SEID::17")},
	wrapped + "\x00" + oneOff: {Kind: OneOff, Name: "J\xF6", AddressType: "SMTP", Address: "j@example.org"},
	wrapped + "\xC3id":        {Kind: Message, Object: []byte("id"), Email: 1},
	wrapped + "\xE3id":        {Kind: Message, Object: []byte("id"), Email: 3},
	wrapped + "\x83id":        {Kind: Message, Object: []byte("id")},
	wrapped + "\xB4id":        {Kind: Message, Object: []byte("id"), DistList: true},
}

func TestParse(t *testing.T) {
	for raw, want := range cases {
		got, err := Parse([]byte(raw))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v %s", raw, err, diff)
		}
	}
}

func TestCutIDsAreRefused(t *testing.T) {
	for _, raw := range []string{oneOff, wideOneOff, addressBook, contact, wrapped + "x"} {
		for size := headerSize; size < len(raw); size++ {
			if id, err := Parse([]byte(raw[:size])); err == nil {
				t.Errorf("%q gives %+v", raw[:size], id)
			}
		}
	}
}

func TestList(t *testing.T) {
	const members = "\x00\x00\x00\x00" + "\x01\x00\x00\x00a\x00\x00\x00" + "\x02\x00\x00\x00bc"
	for count, damaged := range map[string]bool{"\x02\x00\x00\x00": false, "\xFF\xFF\xFF\xFF": true} {
		ids, err := List([]byte(count + members))
		if string(bytes.Join(ids, []byte(","))) != "a,bc" || (err != nil) != damaged {
			t.Errorf("count %q: %q, %v", count, ids, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for raw := range cases {
		f.Add([]byte(raw))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		if id, err := Parse(raw); (err == nil) != (id.Kind != 0) || id.Email > 3 || !bytes.Contains(raw, id.Object) {
			t.Errorf("%+v, %v", id, err)
		}
		if ids, _ := List(raw); len(bytes.Join(ids, nil))+4*len(ids) > len(raw) {
			t.Errorf("%d members in %d bytes", len(ids), len(raw))
		}
	})
}
