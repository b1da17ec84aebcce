package rawheader

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParse(t *testing.T) {
	for block, want := range map[string]Fields{
		"A: 1\r\n\t2\r\nB:\n 3\n": {{"A", " 1\r\n\t2"}, {"B", "\n 3"}},
		"Microsoft Mail Internet Headers Version 2.0\r\nA: 1\r\n\r\nB: 2": {{"A", " 1"}},
		"\r\n stray\r\nFrom cy Mon 12:00\r\nA : 1\x00":                    {{"A", " 1"}},
		"A: 1\r\nno field\r\n its rest\r\n--b:c\r\nÄ: 2\r\nB: 3":          {{"A", " 1"}, {"B", " 3"}},
	} {
		if diff := cmp.Diff(want, Parse(block)); diff != "" {
			t.Errorf("%q: %s", block, diff)
		}
	}
}

func TestDecodeWords(t *testing.T) {
	for text, want := range map[string]string{"=?koi8-r?Q?=F6?= x": "Ж x", "=?none?Q?a?=": "=?none?Q?a?="} {
		if got := DecodeWords(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
