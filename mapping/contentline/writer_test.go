package contentline

import (
	"errors"
	"flag"
	"io"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/emersion/go-ical"
	"github.com/emersion/go-vcard"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func written(write func(*Writer)) string {
	var out strings.Builder
	w := NewWriter(&out)
	write(w)
	if err := w.Flush(); err != nil {
		return err.Error()
	}
	return out.String()
}

func byteByByte(text string) func(io.Writer) error {
	return func(w io.Writer) error {
		for _, b := range []byte(text) {
			if _, err := w.Write([]byte{b}); err != nil {
				return err
			}
		}
		return nil
	}
}

func TestLines(t *testing.T) {
	for want, write := range map[string]func(*Writer){
		`N:a\;b;;c\,d`:                            func(w *Writer) { w.Structured("N", []string{"a;b", "", "c,d"}) },
		`CATEGORIES:a\,b,c`:                       func(w *Writer) { w.List("CATEGORIES", []string{"a,b", "c"}) },
		"NOTE:a\\nb\\nc\t\uFFFD":                  func(w *Writer) { w.Text("NOTE", "a\r\nb\rc\x00\t\xff") },
		"URL:a;b,cEND:VCARD":                      func(w *Writer) { w.Raw("URL", "a;b,c\r\nEND:VCARD") },
		`X;CN="^'a^';R=^^^n":v`:                   func(w *Writer) { w.Raw("X", "v", Param{"CN", "\"a\";R=^\n"}, Param{"E", ""}) },
		"PHOTO;ENCODING=b:YWJjZA==":               func(w *Writer) { w.StreamBase64("PHOTO", byteByByte("abcd"), Param{"ENCODING", "b"}) },
		"X:" + strings.Repeat("a", 72) + "\r\n é": func(w *Writer) { w.Text("X", strings.Repeat("a", 72)+"é") },
	} {
		if got := written(write); got != want+"\r\n" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestFlushReturnsTheErrorOfAStream(t *testing.T) {
	broken := errors.New("broken")
	w := NewWriter(io.Discard)
	w.StreamText("X", func(io.Writer) error { return broken })
	w.End("VCARD")
	if err := w.Flush(); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

func drawText(t *rapid.T, label string) string {
	pieces := []string{"a", "n", " ", "\r\n", "\n", "\r", ";", ",", ":", `\`, `"`, "^", "'", "é", "語", "😀", "END:VCARD", strings.Repeat("x", 30)}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 60).Draw(t, label), "")
}

var toLF = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func TestICalendarRoundTrip(t *testing.T) {
	fromCarets := strings.NewReplacer("^^", "^", "^n", "\n", "^'", `"`)
	rapid.Check(t, func(t *rapid.T) {
		text, param := drawText(t, "text"), drawText(t, "param")
		out := written(func(w *Writer) {
			w.Begin("VCALENDAR")
			w.Text("SUMMARY", text, Param{"CN", param})
			w.StreamText("DESCRIPTION", byteByByte(text))
			w.End("VCALENDAR")
		})
		for line := range strings.SplitSeq(out, "\r\n") {
			if len(line) > maxLine || !utf8.ValidString(line) {
				t.Fatalf("bad line %q", line)
			}
		}
		calendar, err := ical.NewDecoder(strings.NewReader(out)).Decode()
		if err != nil || len(calendar.Props) != 2 {
			t.Fatalf("%q: %v", out, err)
		}
		for name := range calendar.Props {
			if got, err := calendar.Props.Text(name); err != nil || got != toLF.Replace(text) {
				t.Fatalf("%s is %q (%v)", name, got, err)
			}
		}
		if params := calendar.Props.Get("SUMMARY").Params; len(params) != 1 || fromCarets.Replace(params.Get("CN")) != toLF.Replace(param) {
			t.Fatalf("parameters are %q", params)
		}
	})
}

func TestVCardRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// go-vcard leaves an escaped semicolon as it is; TestLines covers those.
		text := strings.ReplaceAll(drawText(t, "text"), ";", "")
		out := written(func(w *Writer) {
			w.Begin("VCARD")
			w.Text("NOTE", text)
			w.End("VCARD")
		})
		card, err := vcard.NewDecoder(strings.NewReader(out)).Decode()
		if err != nil || len(card) != 1 || card.Value("NOTE") != toLF.Replace(text) {
			t.Fatalf("%q gave %q (%v)", out, card.Value("NOTE"), err)
		}
	})
}
