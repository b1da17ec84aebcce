// Package style_test holds the source to the rules of docs/internals/architecture.md.
package style_test

import (
	"go/build"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"e4l2zimbra/internal/testutil/assert"
)

// layers lists the product's packages from the top down. Each may import its own layer and those below.
var layers = []string{
	`cmd/e4l2zimbra`,
	`internal/command`,
	`internal/engine`,
	`internal/(config|report|console|atomicfile)`,
	`mapping|checkpoint`,
	`swapclient|pst|zimbraclient`,
	`mapi`,
	`finding|stream`,
}

// onlyImporters names all who may import a package, beside its own subpackages. The first match counts.
var onlyImporters = []struct{ imported, importers string }{
	{`internal/command`, `cmd/e4l2zimbra`},
	{`internal/engine/deliver`, `internal/command/migrate`},
	{`internal/engine/pipeline`, `cmd/e4l2zimbra|internal/command`},
	// The table of the settings under source.dialect has no protocol in it.
	{`swapclient/dialect`, `swapclient|internal/(config|engine/source/open|engine/probe|command/inspect)`},
	{`swapclient`, `swapclient|internal/(engine/source/open|engine/probe|command/inspect)`},
	{`pst`, `pst|internal/engine/(source/open|probe)`},
	{`internal/sim`, `internal/sim|cmd/e4l2zimbra|internal/command/simulate`},
}

// neverImports names what a package must not import, whatever the layers allow.
var neverImports = map[string]string{
	`internal/sim`:             `cmd|internal/(command|engine|config|report|console)|mapping|checkpoint|swapclient|pst|zimbraclient|mapi|finding|stream`,
	`mapping`:                  `checkpoint`,
	`mapping/(mimewrite|body)`: `zimbraclient`,
	`swapclient|pst`:           `zimbraclient`,
}

const toolsAndTests = `cmd/(bench|soak|release)|test|internal/testutil`

func within(pattern, name string) bool {
	return regexp.MustCompile(`^(` + pattern + `)(/|$)`).MatchString(name)
}

func layerOf(name string) int {
	return slices.IndexFunc(layers, func(pattern string) bool { return within(pattern, name) })
}

func mayImport(importer, imported string) bool {
	for pattern, forbidden := range neverImports {
		if within(pattern, importer) && within(forbidden, imported) {
			return false
		}
	}
	for _, rule := range onlyImporters {
		if within(rule.imported, imported) {
			return within(rule.importers, importer)
		}
	}
	return layerOf(importer) >= 0 && layerOf(importer) <= layerOf(imported)
}

func TestImportsPointOneWay(t *testing.T) {
	const root = "../.."
	checked := 0
	assert.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if within(`\.\w+|`+toolsAndTests, dir) {
			return fs.SkipDir
		}
		found, _ := build.ImportDir(path.Join(root, dir), 0) // a folder without Go files imports nothing
		for _, imported := range found.Imports {
			if imported, isOurs := strings.CutPrefix(imported, "e4l2zimbra/"); isOurs {
				checked++
				if !mayImport(dir, imported) {
					t.Errorf("%s must not import %s", dir, imported)
				}
			}
		}
		return nil
	}))
	if checked == 0 {
		t.Error("no import was found")
	}
}

func TestTheRulesRefuseWhatTheyShould(t *testing.T) {
	for _, pair := range [][2]string{
		{"internal/command/undo", "internal/command/migrate"},
		{"internal/command/verify", "internal/engine/deliver"},
		{"internal/engine/deliver", "internal/engine/pipeline"},
		{"internal/engine/triage", "swapclient"},
		{"mapi", "swapclient/wire"},
		{"mapping", "internal/config"},
		{"mapping/mimewrite", "zimbraclient"},
		{"internal/sim/swapsim", "mapi/pid"},
		{"internal/engine/deliver", "internal/testutil/scale"},
	} {
		assert.Equal(t, pair[0]+" importing "+pair[1], mayImport(pair[0], pair[1]), false)
	}
}
