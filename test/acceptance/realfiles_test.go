package acceptance_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/shareddata"
	"e4l2zimbra/internal/testutil/testrig"
)

// sampleFiles gives the number of items in each real file that can be read, by its path.
func sampleFiles(t *testing.T) map[string]int {
	paths, err := filepath.Glob(filepath.Join(shareddata.Dir(t, "pst"), "*.pst"))
	assert.NoError(t, err)
	counts := map[string]int{}
	for _, path := range paths {
		var want struct{ Folders []struct{ Count int } }
		data, err := os.ReadFile(strings.TrimSuffix(path, ".pst") + ".want.json")
		assert.NoError(t, err, json.Unmarshal(data, &want))
		for _, folder := range want.Folders {
			counts[path] += folder.Count
		}
	}
	return counts
}

func TestProgramMigratesAllRealFilesIntoOneAccount(t *testing.T) {
	scale.FullOnly(t)
	files := sampleFiles(t)
	onEachZimbra(t, func(t *testing.T, s *site) {
		s.prepare(company.Zone, nil, []company.Mailbox{{Source: owner, Target: testrig.Address(owner)}})
		list, items := "source,target,into\n", 0
		for _, path := range slices.Sorted(maps.Keys(files)) {
			list += fmt.Sprintf("%s,%s,Archives/%s\n", path, s.accounts[owner], filepath.Base(path))
			items += files[path]
		}
		assert.NoError(t, os.WriteFile(filepath.Join(s.dir, "users.csv"), []byte(list), 0o600))
		s.run("check")
		var first, second report.Summary
		assert.NoError(t, json.Unmarshal(s.run("migrate", "--json"), &first))
		s.user(owner).turnOverCache()
		s.run("verify", "--deep")
		assert.NoError(t, json.Unmarshal(s.run("migrate", "--json"), &second))
		assert.Equal(t, "migrated", first.Migrated, items)
		assert.Equal(t, "the second pass", []int{second.Moved(), second.AlreadyMigrated}, []int{0, items})

		found := s.user(owner).readAccount()
		checkQuiet(t, found)
		assert.Equal(t, "items in Zimbra", len(found.byKey(t)), items)
	})
}
