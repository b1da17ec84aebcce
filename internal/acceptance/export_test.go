package acceptance_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"e4l2zimbra/internal/export"
	"e4l2zimbra/internal/mapitest"
	"e4l2zimbra/internal/migrate"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/testrig"
)

func checkExport(t *testing.T, rig *testrig.Rig, samples []sample) {
	root, setup := t.TempDir(), rig.Setup()
	setup.Config.State = t.TempDir()
	pipeline, err := migrate.Connect(t.Context(), setup)
	must(t, err)
	dir, err := export.Create(root)
	must(t, err)
	defer dir.Close()
	result, err := pipeline.Run(t.Context(), setup.Report(report.Export), dir)
	must(t, err)
	checkCounts(t, result, samples)

	for _, s := range samples {
		t.Run(s.name, func(t *testing.T) {
			folder := os.DirFS(filepath.Join(root, owner, homes[s.want.Kind].name))
			read := func(extension string) []byte {
				data, err := fs.ReadFile(folder, s.id+extension)
				must(t, err)
				return data
			}
			switch s.want.Kind {
			case "contact", "distlist":
				mapitest.CheckVCard(t, read(".vcf"), s.want)
			case "appointment", "task":
				mapitest.CheckICS(t, read(".ics"), folder, s.want)
			default:
				checkMIME(t, read(".eml"), s)
			}
			if properties := read(".json"); !json.Valid(properties) || !strings.Contains(string(properties), `"`+s.want.Class+`"`) {
				t.Errorf("the properties are no JSON, or lack the class %s", s.want.Class)
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
