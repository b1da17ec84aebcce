package model

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
)

func tagsOf(categories ...any) (tags []string, found finding.List) {
	tags = Tags(&mapi.Item{Props: mapi.Props{pid.Keywords: categories}}, &found)
	return tags, found
}

func TestCategories(t *testing.T) {
	for _, c := range []struct {
		categories []any
		want       []string
		rule       *finding.Rule
	}{
		{nil, nil, nil},
		{[]any{"Red", " Sales, EU ", "", "  ", "RED"}, []string{"Red", "Sales, EU"}, nil},
		{[]any{`A:B\C`}, []string{"A-B-C"}, &tagRenamed},
		{[]any{"Grün", "Grun"}, []string{"Grün"}, &tagsMerged},
	} {
		got, found := tagsOf(c.categories...)
		if !slices.Equal(got, c.want) || (c.rule == nil) != (len(found) == 0) || c.rule != nil && !found.Has(*c.rule) {
			t.Errorf("%q gives %q with %v", c.categories, got, found)
		}
	}
}

func TestLossyRepairsKeepCategoriesApartOnEveryItem(t *testing.T) {
	long := strings.Repeat("ä", 200)
	categories := []any{"🔴", "🟢", long + "1", long + "2"}
	together, _ := tagsOf(categories...)
	if len(together) != len(categories) {
		t.Fatalf("got %q", together)
	}
	for i, category := range categories {
		if alone, _ := tagsOf(category); alone[0] != together[i] || utf8.RuneCountInString(alone[0]) > 128 {
			t.Errorf("%q alone is %q, and among others %q", category, alone, together[i])
		}
	}
}
