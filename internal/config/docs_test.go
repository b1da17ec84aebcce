package config

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/swapclient/dialect"
)

func read(t *testing.T, path string) string {
	t.Helper()
	raw, err := os.ReadFile(path)
	assert.NoError(t, err)
	return string(raw)
}

func TestExampleLoadsAndShowsEveryKey(t *testing.T) {
	example := read(t, "../../config.example.yaml")
	wantEqual(t, mustLoad(t, example, "").RequireTarget(), nil)

	dir := t.TempDir()
	list := regexp.MustCompile("(?s)```csv\n(.*?)```").FindStringSubmatch(read(t, "../../docs/configuration.md"))[1]
	write(t, dir, "users.csv", regexp.MustCompile("PUB::.*").ReplaceAllString(list, "")) // the example excludes it
	path := write(t, dir, "config.yaml", regexp.MustCompile(`(?m)^( *)# ([a-z_]+:|  - )`).ReplaceAllString(example, "$1$2"))
	if _, err := Load(path); err != nil {
		t.Fatal(err)
	}
	keys := new(Config).keys()
	file, err := readYAML(path, keys)
	assert.NoError(t, err)
	for _, k := range keys {
		if file.lines[k.name] == 0 && !strings.HasPrefix(k.name, "source.dialect.") {
			t.Errorf("the example lacks %s", k.name)
		}
	}
}

func TestDocsListEveryKeyAndColumnWithItsDefault(t *testing.T) {
	var documented, names []string
	var defaults string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z_.]+)` \\|(?: `(.*?)` \\|)?").FindAllStringSubmatch(read(t, "../../docs/configuration.md"), -1) {
		documented = append(documented, row[1])
		if row[2] != "" {
			defaults += row[1] + ": " + row[2] + "\n"
		}
	}
	for _, k := range new(Config).keys() {
		if !strings.HasPrefix(k.name, "source.dialect.") {
			names = append(names, k.name)
		}
	}
	wantEqual(t, documented, slices.Concat(names, []string{"source.dialect"}, columns))

	dir := t.TempDir()
	stated, err := loadKeys(write(t, dir, "stated.yaml", defaults))
	wantEqual(t, err, nil)
	actual, err := loadKeys(write(t, dir, "empty.yaml", ""))
	wantEqual(t, err, nil)
	if diff := cmp.Diff(stated, actual, cmpopts.IgnoreUnexported(Filter{})); diff != "" {
		t.Errorf("(-documented +actual)\n%s", diff)
	}
}

func TestDocsListEveryDialectSettingWithItsDefault(t *testing.T) {
	page := read(t, "../../docs/internals/swap.md")
	for _, setting := range dialect.Settings() {
		row := "\n| `" + setting.String() + "` | "
		if setting.Default() != "" {
			row += "`" + setting.Default() + "`"
		}
		if !strings.Contains(page, row) {
			t.Errorf("no row begins with %q", row)
		}
	}
}
