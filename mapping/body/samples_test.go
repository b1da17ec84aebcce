package body

import (
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/mapi"
)

func checkPhrases(t *testing.T, label string, item *mapi.Item, phrases []string) Body {
	t.Helper()
	var found finding.List
	b := Read(item, Figures{}, &found)
	if found.Has(damagedRTF) {
		t.Errorf("%s: %v", label, found)
	}
	if !utf8.ValidString(contents(t, b.Text) + contents(t, b.HTML)) {
		t.Errorf("%s: not UTF-8", label)
	}
	views := []Body{b}
	if b.HTML.Write != nil {
		views = append(views, Body{HTML: b.HTML})
	}
	for i, view := range views {
		text, _, err := view.PlainText(math.MaxInt)
		for _, phrase := range phrases {
			if err != nil || !mapitest.HasPhrase(text, phrase) {
				t.Errorf("%s, view %d: %q is not in %.300q (%v)", label, i, phrase, text, err)
			}
		}
	}
	return b
}

func checkSample(t *testing.T, item *mapi.Item, want mapitest.Want) {
	whole := checkPhrases(t, "whole", item, want.BodyPhrases)
	for _, form := range want.BodyForms {
		b := checkPhrases(t, form, mapitest.WithBodyForm(item, form), want.BodyPhrases)
		if form != "rtf" && (b.RTF.Write != nil || (b.HTML.Write != nil) != strings.HasPrefix(form, "html")) {
			t.Errorf("%s gave HTML: %t, RTF: %t", form, b.HTML.Write != nil, b.RTF.Write != nil)
		}
	}
	references, err := whole.References()
	for _, attachment := range want.Attachments {
		if id := attachment.ContentID; err != nil || id != "" && !references.HasContentID(id) {
			t.Errorf("no reference to %q (%v)", id, err)
		}
	}
}

func TestSamplesInEveryForm(t *testing.T) { mapitest.Each(t, checkSample) }

func BenchmarkReadSamples(b *testing.B) {
	for _, form := range []string{"html-in-rtf", "rtf", "html"} {
		var items []*mapi.Item
		for _, sample := range mapitest.Samples(b) {
			if slices.Contains(sample.Want.BodyForms, form) {
				items = append(items, mapitest.Load(b, sample.Path))
			}
		}
		b.Run(form, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if html := Read(items[i%len(items)], Figures{}, new(finding.List)).HTML; html.Write != nil {
					if err := html.Write(io.Discard); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
