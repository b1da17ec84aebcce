package acceptance_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"e4l2zimbra/internal/command/export"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/internal/testutil/testrig"
)

func exportAll(t *testing.T, rig *testrig.Rig, samples []sample) sampleCheck {
	root := testrig.TempDir(t)
	setup := rig.Setup()
	setup.Config.State = testrig.TempDir(t)
	result, err := export.Run(t.Context(), setup, root)
	assert.NoError(t, err)
	checkCounts(t, result, samples)

	return func(t testing.TB, s sample) {
		folder := os.DirFS(filepath.Join(root, owner, homes[s.want.Kind].name))
		read := func(extension string) []byte {
			data, err := fs.ReadFile(folder, s.id+extension)
			assert.NoError(t, err)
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
		checkProperties(t, read(".json"), s.want)
	}
}

// checkProperties checks what only the properties tell of every kind of item.
func checkProperties(t testing.TB, raw []byte, want mapitest.Want) {
	var item struct {
		Properties []struct {
			Name  string
			Value any
		}
	}
	assert.NoError(t, json.Unmarshal(raw, &item))
	values := map[string]any{}
	for _, property := range item.Properties {
		values[property.Name] = property.Value
	}
	if class := values["PR_MESSAGE_CLASS"]; class != want.Class {
		t.Errorf("the class is %v, want %s", class, want.Class)
	}
	const unsent = 8
	if flags, _ := values["PR_MESSAGE_FLAGS"].(float64); want.Draft != nil && *want.Draft != (int(flags)&unsent != 0) {
		t.Errorf("the flags are %v, want a draft: %v", flags, *want.Draft)
	}
}
