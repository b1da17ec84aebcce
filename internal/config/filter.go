package config

import (
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"e4l2zimbra/finding"
)

// Filter narrows a run. The zero Filter lets everything pass. It is safe for
// concurrent use.
type Filter struct {
	Folders, ExcludeFolders []string // source paths, such as Inbox/Projects
	Kinds                   []finding.Kind
	Since                   time.Time // the first moment that passes
	Until                   time.Time // the first moment that no longer does

	matched *sync.Map // the patterns that have named a folder
}

// Folder reports whether a folder's items pass. A pattern names a folder with
// its subtree, by any of its paths, and exclusion wins.
func (f Filter) Folder(paths ...[]string) bool {
	included := len(f.Folders) == 0
	excluded := false
	for _, path := range paths {
		included = f.match(f.Folders, path) || included
		excluded = f.match(f.ExcludeFolders, path) || excluded
	}
	return included && !excluded
}

// match compares whole ancestors, so that "A" does not name a sibling "A/B".
func (f Filter) match(patterns, path []string) (found bool) {
	if len(patterns) == 0 {
		return false
	}
	ancestors := make([]string, len(path))
	for i := range path {
		ancestors[i] = folderKey(strings.Join(path[:i+1], "/"))
	}
	for _, pattern := range patterns {
		if slices.Contains(ancestors, folderKey(pattern)) {
			found = true
			if f.matched != nil {
				f.matched.Store(pattern, true)
			}
		}
	}
	return found
}

func folderKey(path string) string {
	return norm.NFC.String(cases.Fold().String(strings.Join(split(path, "/"), "/")))
}

// Unmatched lists the folder patterns of a loaded configuration that have
// named no folder so far.
func (f Filter) Unmatched() []string {
	if f.matched == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(f.Folders, f.ExcludeFolders), func(pattern string) bool {
		_, matched := f.matched.Load(pattern)
		return matched
	})
}

// Kind reports whether both the filter and the mailbox's row allow a kind.
func (f Filter) Kind(kind finding.Kind, m Mailbox) bool {
	allows := func(kinds []finding.Kind) bool { return len(kinds) == 0 || slices.Contains(kinds, kind) }
	return allows(f.Kinds) && allows(m.Kinds)
}

// Date reports whether an item of that date passes. One with no date does.
func (f Filter) Date(t time.Time) bool {
	return t.IsZero() || (f.Since.IsZero() || !t.Before(f.Since)) && (f.Until.IsZero() || t.Before(f.Until))
}
