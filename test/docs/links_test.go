// Package docs checks that the manual's links, and the code's mentions of its
// pages, lead somewhere.
package docs

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

var (
	repository = os.DirFS("../..")

	codeBlock   = regexp.MustCompile("(?ms)^```.*?^```")
	link        = regexp.MustCompile(`\]\(([^):]+)\)`) // a URL has a colon
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
	pagePath    = regexp.MustCompile(`docs/[\w/-]+\.md`)
)

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	for _, page := range filesEndingIn(t, ".md") {
		for _, target := range brokenLinks(t, repository, page) {
			t.Errorf("%s links to %s, which does not exist", page, target)
		}
	}
}

func TestCodeNamesOnlyPagesThatExist(t *testing.T) {
	for _, file := range filesEndingIn(t, ".go", ".pml", ".txtar", ".yaml") {
		for _, page := range pagePath.FindAllString(read(t, repository, file), -1) {
			if _, err := fs.Stat(repository, page); err != nil {
				t.Errorf("%s names %s, which does not exist", file, page)
			}
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	files := fstest.MapFS{
		"top.md": {Data: []byte("## 1. The user's `list`\n```sh\n# comment\n```\n")},
		"sub/page.md": {Data: []byte("# Here\n[a](#here) [b](../top.md#1-the-users-list) [c](https://example.org)\n" +
			"[d](top.md) [e](#there) [f](../top.md#comment) ![g](picture.png)\n")},
	}
	want := []string{"top.md", "#there", "../top.md#comment", "picture.png"}
	if diff := cmp.Diff(want, brokenLinks(t, files, "sub/page.md")); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

// brokenLinks gives the page's relative links whose file or heading is missing.
func brokenLinks(t *testing.T, files fs.FS, page string) (broken []string) {
	for _, match := range link.FindAllStringSubmatch(prose(t, files, page), -1) {
		relative, anchor, _ := strings.Cut(match[1], "#")
		file := page
		if relative != "" {
			file = path.Join(path.Dir(page), relative)
		}
		_, err := fs.Stat(files, file)
		if err != nil || anchor != "" && !slices.Contains(anchors(prose(t, files, file)), anchor) {
			broken = append(broken, match[1])
		}
	}
	return broken
}

// anchors names a text's headings as GitHub does.
func anchors(text string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(match[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func prose(t *testing.T, files fs.FS, page string) string {
	return codeBlock.ReplaceAllString(read(t, files, page), "")
}

func read(t *testing.T, files fs.FS, name string) string {
	t.Helper()
	raw, err := fs.ReadFile(files, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(raw)
}

func filesEndingIn(t *testing.T, extensions ...string) (names []string) {
	t.Helper()
	err := fs.WalkDir(repository, ".", func(name string, _ fs.DirEntry, err error) error {
		if slices.Contains(extensions, path.Ext(name)) {
			names = append(names, name)
		}
		return err
	})
	if err != nil || len(names) == 0 {
		t.Fatalf("found %d files: %v", len(names), err)
	}
	return names
}
