package human

import (
	"testing"
	"time"
)

func TestText(t *testing.T) {
	for _, test := range [][2]string{
		{Safe("Entwürfe 日本 👩‍💻"), "Entwürfe 日本 👩‍💻"},
		{Safe("a\x1b[2J\r\n\u009b\u202e\x9b"), `a\x1b[2J\r\n\u009b\u202e` + "\uFFFD"},
		{Clip("äöüß", 4), "äöüß"}, {Clip("äöüß", 3), "äö…"},
		{Count(999), "999"}, {Count(1234567), "1,234,567"}, {Count(-123), "-123"},
		{Plural(1, "item"), "1 item"}, {Plural(0, "mailbox"), "0 mailboxes"}, {Plural(2, "property"), "2 properties"},
		{Bytes(1023), "1023 B"}, {Bytes(1536), "1.5 KiB"}, {Bytes(1<<20 - 1), "1.0 MiB"}, {Bytes(300 << 30), "300 GiB"},
		{Duration(0), "under 1 s"}, {Duration(59600 * time.Millisecond), "1 min"}, {Duration(95 * time.Second), "1 min 35 s"},
		{Duration(3599 * time.Second), "1 h"}, {Duration(135 * time.Minute), "2 h 15 min"}, {Duration(3010 * time.Minute), "50 h"},
	} {
		if test[0] != test[1] {
			t.Errorf("got %q, want %q", test[0], test[1])
		}
	}
}

func TestList(t *testing.T) {
	for most, want := range map[int]string{1: "a and 2 more", 3: "a, b, c", 4: "a, b, c"} {
		if got := List([]string{"a", "b", "c"}, most); got != want {
			t.Errorf("at most %d: %q, want %q", most, got, want)
		}
	}
}
