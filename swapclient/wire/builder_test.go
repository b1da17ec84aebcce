package wire

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
)

func plain(text string) Value  { return Value{Kind: Untyped, Text: text} }
func stored(data string) Value { return Value{Kind: Binary, Text: data} }

func listOf(texts ...string) Value {
	list := Value{Kind: List}
	for _, text := range texts {
		list.Members = append(list.Members, plain(text))
	}
	return list
}

func utf16Of(text string) string {
	data, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(text)
	return data
}

func build(t *testing.T, entries ...Entry) *mapi.Item {
	t.Helper()
	item, err := (&Builder{Spool: mapi.MemorySpool{}, Zone: time.FixedZone("", 3600)}).Item("m", entries)
	if err != nil {
		t.Fatal(err)
	}
	return item
}

func entry(key string, value Value) Entry { return Entry{Key: key, Value: value} }

func TestAValueTakesItsKeysType(t *testing.T) {
	moment := time.Date(2006, 11, 30, 13, 14, 56, 0, time.UTC)
	for _, c := range []struct {
		key  string
		want any // nil where the value is unreadable
		raws []Value
	}{
		{"PR_0x60000006", 12.5, []Value{plain("125000"), stored("\x48\xe8\x01\x00\x00\x00\x00\x00")}},
		{"PR_0x60000003", int64(-2147221233), []Value{plain("2147746063"), plain(" -2147221233\n"), plain("0x8004010F"), stored("\x0f\x01\x04\x80")}},
		{"PR_0x60000003", nil, []Value{plain("1099511627776"), plain("many"), plain("1.5"), listOf("1", "2")}},
		{"PR_HASATTACH", true, []Value{plain("1"), plain("True"), plain("-1")}},
		{"PR_HASATTACH", false, []Value{plain("0"), plain("false")}},
		{"PR_0x60000005", 0.5, []Value{plain("0.500000")}},
		{"PR_CREATION_TIME", moment, []Value{plain("1164892496"), plain("1164892496.5"), plain("128093660960000000"), stored("\x00\xa8\x0f\x88\x81\x14\xc7\x01"),
			plain("2006-11-30T13:14:56.003Z"), plain("2006-11-30T14:14:56+01:00"), plain("2006-11-30 13:14:56"), listOf("2006", "11", "30", "13", "14", "56", "3", "334", "0")}},
		{"PR_CREATION_TIME", time.Date(1960, 1, 1, 0, 0, 0, 0, time.UTC), []Value{plain("-315619200")}},
		{"PR_CREATION_TIME", noDate, []Value{plain("0"), plain("-1"), plain("2147483647"), stored(string(make([]byte, 8)))}},
		{"PR_CREATION_TIME", nil, []Value{plain("1164892496123"), plain("yesterday"), listOf("2006", "13", "1", "0", "0", "0")}},
		{"PR_SUBJECT", "Grüße", []Value{plain("Grüße\x00"), plain("Gr\xfc\xdfe"), plain("Grü\xdfe"), stored("Gr\xfc\xdfe\x00"), stored("Grüße"), stored(utf16Of("Grüße\x00"))}},
		{"PR_SUBJECT", "„Gruß“", []Value{plain("\x84Gru\xdf\x93")}},
		{"PR_SUBJECT", "Anna", []Value{stored("Anna"), stored("Anna\x00\x00"), stored(utf16Of("Anna"))}},
		{"PR_SUBJECT", "Привет", []Value{stored(utf16Of("Привет"))}},
		{"PR_HASATTACH", true, []Value{plain("t")}},
		{"PR_0x6000101F", []any{"a", "bü"}, []Value{stored(utf16Of("a\x00bü\x00")), stored("a\x00bü\x00")}},
		{"PR_SUBJECT_W", "中文", []Value{stored(utf16Of("中文"))}},
		{"PR_SUBJECT", "42", []Value{{Kind: Int, Text: "42"}}},
		{"PR_0x6000101E", []any{"a"}, []Value{plain("a"), listOf("a")}},
		{"PR_0x60001102", []any{mapi.BlobOfString("A"), mapi.BlobOfString("")}, []Value{listOf("A", "")}},
		{"PR_HTML", mapi.BlobOfString("<p>\xfc"), []Value{stored("<p>\xfc")}},
		{"PR_HTML", "<p>ü", []Value{plain("<p>ü"), stored(utf16Of("<p>ü"))}},
		{"Unheard of", int64(7), []Value{{Kind: Int, Text: "7"}}},
	} {
		for _, raw := range c.raws {
			item := build(t, entry(c.key, raw))
			got := item.Props[ParseKey(c.key).ID]
			if !sameValue(got, c.want) || item.Findings.Has(UnreadableValue) != (c.want == nil) || len(item.Props) != 1 {
				t.Errorf("%s %#v: got %#v, %v", c.key, raw, got, item.Findings)
			}
		}
	}
}

func TestCopiesFillInOnlyWhereThePropertyIsAbsent(t *testing.T) {
	item := build(t, entry("Title", plain("cut")), entry("PR_SUBJECT", plain("whole")), entry("Class", plain("")), entry("itemclass", plain("IPM.StickyNote")),
		entry("Delivered", plain("0")), entry("SERIAL", plain("9")), entry("Class", plain("")), entry("comment", plain(strings.Repeat("c", 64))))
	want := mapi.Props{pid.Subject: "whole", pid.MessageClass: "IPM.StickyNote", pid.Comment: strings.Repeat("c", 64)}
	if !reflect.DeepEqual(item.Props, want) || !item.Findings.Has(CutCopy) {
		t.Errorf("got %v, %v", item.Props, item.Findings)
	}
	if len(item.Folded) != 6 || item.Folded[0].Fate != finding.Duplicate || item.Folded[4] != (finding.PropertyFate{Property: "SERIAL", Fate: finding.Bookkeeping}) {
		t.Errorf("folded %v", item.Folded)
	}
}

func TestOnePropertyUnderTwoKeys(t *testing.T) {
	item := build(t, entry("PR_SUBJECT_A", plain("?")), entry("PR_0x0037001F", plain("Ж")), entry("PR_0x1000000A", plain("-2147221233")),
		entry("PR_IMPORTANCE", plain("2")), entry("PR_0x00170003", plain("1")))
	want := mapi.Props{pid.Subject: "Ж", pid.Importance: int64(2), {Name: "PR_0x00170003"}: int64(1)}
	if !reflect.DeepEqual(item.Props, want) || len(item.Findings) != 1 || !item.Findings.Has(ConflictingValues) {
		t.Errorf("got %v, %v", item.Props, item.Findings)
	}
}

func TestTheCodePageMayComeLast(t *testing.T) {
	for key, value := range map[string]string{"PR_MESSAGE_CODEPAGE": "1251", "PR_INTERNET_CPID": "20866", "PR_MESSAGE_LOCALE_ID": "1049"} {
		var builder Builder
		item, _ := builder.Item("m", []Entry{entry("PR_SUBJECT", plain("\xc4\xe0")), entry(key, plain(value))})
		recipient, _ := builder.Part([]Entry{entry("PR_0x3001001E", stored("\xc4\xb8"))})
		if item.Props.Text(pid.Subject) != "Да" || recipient.Text(pid.DisplayName) != "Дё" || item.CodePage != 1251 {
			t.Errorf("%s: %v, %v", key, item.Props, recipient)
		}
	}
}

func TestOtherValuesSettleDoubts(t *testing.T) {
	item := build(t, entry("PR_SUBJECT", stored(utf16Of("你好"))), entry("PR_MESSAGE_CLASS", stored(utf16Of("IPM.Note"))),
		entry("PR_CREATION_TIME", plain("2006-11-30T14:14:56")), entry("created", plain("1164892496")))
	if item.Props.Text(pid.Subject) != "你好" || item.Props.Time(pid.CreationTime).Unix() != 1164892496 {
		t.Errorf("got %v", item.Props)
	}
}

func TestShortUTF16FollowsTheItemsOtherStrings(t *testing.T) {
	for _, text := range []string{"अइउ", "नमस्ते", "ਪੰਜਾਬ", "മലയാളം", "€", "→", "丰一"} {
		props := build(t, entry("PR_SUBJECT", stored(utf16Of(text))), entry("PR_CHILDRENS_NAMES", stored(utf16Of(text))),
			entry("PR_MESSAGE_CLASS", stored(utf16Of("IPM.Note")))).Props
		if props.Text(pid.Subject) != text || !reflect.DeepEqual(props.Texts(pid.ChildrensNames), []string{text}) {
			t.Errorf("%s: got %q", text, props)
		}
	}
	capitals := strings.Repeat("\xc4\xc0 ", 12)
	if item, _ := (&Builder{CodePage: 1251}).Item("m", []Entry{entry("PR_SUBJECT", stored(capitals))}); item.Props.Text(pid.Subject) != strings.Repeat("ДА ", 12) {
		t.Errorf("got %q", item.Props)
	}
	if got := build(t, entry("PR_SUBJECT", stored("1\t2\t"))).Props.Text(pid.Subject); got != "1\t2\t" {
		t.Errorf("got %q", got)
	}
}

func TestTheWidthOfAShortLargeValue(t *testing.T) {
	large := func(key, data string) Entry {
		blob := mapi.BlobOfString(data)
		return Entry{Key: key, Large: &blob}
	}
	unicodeKey, eightBitKey := entry("PR_0x6000001F", plain("x")), entry("PR_0x6000001E", plain("x"))
	for _, c := range []struct {
		data     string
		other    Entry
		want     string
		doubtful bool
	}{
		{utf16Of("你好"), large("PR_COMMENT", utf16Of("Hello")), "你好", false},
		{utf16Of("अइउ"), entry("PR_COMMENT", stored(utf16Of("Hello"))), "अइउ", false},
		{utf16Of("コム"), unicodeKey, "コム", false},
		{"test", large("PR_COMMENT", "two words"), "test", false},
		{"Gr\xfc\xdf", eightBitKey, "Grüß", false},
		{"", unicodeKey, "", false},
		{"test", unicodeKey, "test", true},
		{"Gr\xfc\xdf", entry("PR_COMMENT", plain("x")), "Grüß", true},
	} {
		item := build(t, large("PR_BODY", c.data), c.other)
		if got := item.Props.Text(pid.Body); got != c.want || item.Findings.Has(MaybeUnicode) != c.doubtful {
			t.Errorf("%q beside %s: got %q, %v", c.data, c.other.Key, got, item.Findings)
		}
	}
}

func TestTheStoredBytesOfALargeList(t *testing.T) {
	texts, blobs := []any{"Grün", "Да"}, []any{mapi.BlobOfString("\x00A"), mapi.BlobOfString("")}
	for _, c := range []struct {
		key, data string
		want      any // nil where the layout is unknown
	}{
		{"PR_0x6000101F", utf16Of("Grün\x00Да\x00"), texts},
		{"PR_0x6000101F", utf16Of("Grün\x00Да"), texts},
		{"PR_0x6000101F", "\x02\x00\x00\x00" + utf16Of("Grün\x00Да\x00"), texts},
		{"PR_0x6000101F", "Grün\x00Да\x00\x00", texts},
		{"PR_0x6000101F", "ab\x00cde\x00\x00", []any{"ab", "cde"}},
		{"PR_0x6000101F", utf16Of("日本\x00中文\x00"), []any{"日本", "中文"}},
		{"PR_0x6000101E", "Gr\xfcn\x00b\x00", []any{"Grün", "b"}},
		{"PR_0x60001102", "\x02\x00\x00\x00\x02\x00\x00\x00\x00A\x00\x00\x00\x00", blobs},
		{"PR_0x60001102", "\x02\x00\x00\x00\x02\x00\x00A\x00\x00", blobs},
		{"PR_0x60001102", "", []any{}},
		{"PR_0x60001102", "\xff\xff\xff\xff\x02\x00\x00A", nil},
		{"PR_0x6000101F", "['a', 'b']", nil},
		{"PR_0x6000101F", "\x80\x02]q\x00(X\x02\x00\x00\x00abq\x01e.\x00", nil},
		{"PR_0x6000101F", "\x02\x00\x00\x00\x02\x00\x00\x00a\x00\x02\x00\x00\x00b\x00", nil},
	} {
		data := mapi.BlobOfString(c.data)
		item := build(t, Entry{Key: c.key, Large: &data})
		if got := item.Props[ParseKey(c.key).ID]; !sameValue(got, c.want) || item.Findings.Has(UnreadableValue) != (c.want == nil) {
			t.Errorf("%s %q: got %q, %v", c.key, c.data, got, item.Findings)
		}
	}
}

func TestTextAndListsAreBounded(t *testing.T) {
	huge := mapi.NewBlob(strings.NewReader(strings.Repeat("a", sniffSize)), 0, mapi.MaxStructureSize+1)
	for _, key := range []string{"PR_SUBJECT", "PR_CHILDRENS_NAMES"} {
		_, err := new(Builder).Item("m", []Entry{{Key: key, Large: &huge}})
		if found, _ := errors.AsType[finding.Finding](err); found.Code != mapi.TextTooLong.Code {
			t.Errorf("%s: %v", key, err)
		}
	}
}

func TestARowKeepsNothingOfTheLast(t *testing.T) {
	var builder Builder
	first := builder.Row("a", []Entry{entry("Title", plain("\xc4\xe0")), entry("PR_MESSAGE_CODEPAGE", plain("1251")), entry("Flags", plain("1"))})
	second := builder.Row("b", []Entry{entry("PR_SUBJECT", plain("\xc4"))})
	if first != (mapi.Row{ID: "a", Subject: "Да", Flags: 1, HasFlags: true}) || second != (mapi.Row{ID: "b", Subject: "Ä"}) {
		t.Errorf("got %+v, %+v", first, second)
	}
}

func TestLargeTextBecomesUTF8(t *testing.T) {
	line := strings.Repeat("①日本※", 5) + "\r\n"
	for _, c := range []struct{ key, data, want string }{
		{"PR_BODY", "Gr\xfc\xdfe ", "Grüße "},
		{"PR_BODY", "日本語", "日本語"},
		{"PR_BODY", "plain", "plain"},
		{"PR_BODY", utf16Of("Grüße "), "Grüße "},
		{"PR_BODY", utf16Of("日本語です。"), "日本語です。"},
		{"PR_BODY", utf16Of(line), line},
		{"PR_BODY", utf16Of("สวัสดี"), "สวัสดี"},
		{"PR_0x1000001F", utf16Of("你好"), "你好"},
		{"PR_0x1000001F", utf16Of("→😀"), "→😀"},
		{"PR_0x1013001E", "<p>\x80", "<p>€"},
	} {
		for _, repeats := range []int{1000, 100_000} {
			data := mapi.BlobOfString(strings.Repeat(c.data, repeats) + "\x00\x00")
			props, id := build(t, Entry{Key: c.key, Large: &data}).Props, ParseKey(c.key).ID
			blob, _ := props.TextBlob(id)
			_, isLong := props[id].(mapi.LongText)
			if got, _ := readText(blob, int(blob.Size())); got != strings.Repeat(c.want, repeats) || isLong != mapi.IsLongText(id, data) {
				t.Errorf("%s, %d times %q: got %.12q, long: %v", c.key, repeats, c.want, got, isLong)
			}
		}
	}
}
