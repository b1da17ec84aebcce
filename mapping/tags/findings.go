package tags

import "e4l2zimbra/finding"

var (
	tagRenamed = finding.Rule{
		Code: "category-renamed", Severity: finding.Changed,
		Summary: "A category became a tag with a slightly different name.",
		Remedy:  "Nothing is needed. The user can rename the tag in Zimbra.",
	}
	tagsMerged = finding.Rule{
		Code: "categories-merged", Severity: finding.Changed,
		Summary: "Two categories of an item became one tag, because Zimbra takes their names for the same.",
		Remedy:  "If the difference matters, rename one of the categories in Outlook before the migration.",
	}
)
