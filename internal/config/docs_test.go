package config

import (
	"os"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func read(t *testing.T, path string) string {
	t.Helper()
	raw, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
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
	file, err := readFile(path, keys)
	if err != nil {
		t.Fatal(err)
	}
	for _, k := range keys {
		if file.lines[k.name] == 0 {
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
		names = append(names, k.name)
	}
	wantEqual(t, documented, append(names, columns...))

	dir := t.TempDir()
	stated, err := loadKeys(write(t, dir, "stated.yaml", defaults))
	wantEqual(t, err, nil)
	actual, err := loadKeys(write(t, dir, "empty.yaml", ""))
	wantEqual(t, err, nil)
	if diff := cmp.Diff(stated, actual, cmpopts.IgnoreUnexported(Filter{})); diff != "" {
		t.Errorf("(-documented +actual)\n%s", diff)
	}
}
