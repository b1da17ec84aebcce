package model

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/names"
)

// Tags gives an item's categories as legal tag names, in their order. A category
// has the same name on every item, and no two names fold together.
func Tags(item *mapi.Item, found *finding.List) (tags []string) {
	categories := map[string]string{} // by folded tag name
	for _, category := range item.Props.Texts(pid.Keywords) {
		category = strings.TrimSpace(category)
		tag := tagName(category, found)
		if tag == "" {
			continue
		}
		key := names.Fold(tag)
		if first, taken := categories[key]; !taken {
			categories[key] = category
			tags = append(tags, tag)
		} else if !strings.EqualFold(first, category) {
			found.Add(tagsMerged, "")
		}
	}
	return tags
}

func tagName(category string, found *finding.List) string {
	tag, repairs := names.Tag(category)
	for _, reason := range repairs {
		found.Add(tagRenamed, "%s", reason)
	}
	// These repairs can lose all that tells two categories apart.
	if slices.Contains(repairs, names.Emoji) || slices.Contains(repairs, names.TooLong) {
		digest := sha256.Sum256([]byte(names.Fold(category)))
		return names.WithSuffix(tag, fmt.Sprintf(" (%x)", digest[:2]))
	}
	return tag
}

var (
	tagRenamed = finding.Rule{Code: "category-renamed", Severity: finding.Changed,
		Summary: "A category became a tag with a slightly different name.",
		Remedy:  "Nothing is needed. The user can rename the tag in Zimbra."}
	tagsMerged = finding.Rule{Code: "categories-merged", Severity: finding.Changed,
		Summary: "Two categories of an item became one tag, because Zimbra takes their names for the same.",
		Remedy:  "If the difference matters, rename one of the categories in Outlook before the migration."}
)
