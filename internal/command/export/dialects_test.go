package export_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/testrig"
)

func exportIn(t *testing.T, form swapsim.Form) (files map[string]string, findings []string) {
	t.Helper()
	stores := []*swapsim.Store{company.Mixed(1, 20)}
	if scale.Full() {
		stores, _ = company.Demo(1)
	}
	root := testrig.TempDir(t)
	result := run(t, testrig.New(t, swapsim.Options{Stores: stores, Form: form}, zimbrasim.Options{}), root)
	for _, group := range result.Findings {
		findings = append(findings, fmt.Sprint(group.Code, " ", group.Count))
	}
	slices.Sort(findings)
	return filesOf(t, root), findings
}

func TestEveryDialectExportsTheSameBytes(t *testing.T) {
	want, wantFindings := exportIn(t, swapsim.Form{})
	if len(want) < scale.Count(20, 100) {
		t.Fatalf("only %d files", len(want))
	}
	forms := scale.Cases(1, swapsim.Dialects())
	for seed := range uint64(scale.Count(0, 5)) {
		forms = append(forms, swapsim.Form{Name: fmt.Sprint("random ", seed), Dialect: swapsim.RandomDialect(rand.New(rand.NewPCG(seed, 1)))})
	}
	for _, form := range forms {
		t.Run(form.Name, func(t *testing.T) {
			t.Parallel()
			got, findings := exportIn(t, form)
			differing := slices.DeleteFunc(slices.Sorted(maps.Keys(want)), func(name string) bool { return got[name] == want[name] })
			if len(differing) > 0 || len(got) != len(want) || !slices.Equal(findings, wantFindings) {
				t.Errorf("%+v\n%d files for %d, and %d differ: %.300q\nfindings %v, want %v",
					form.Dialect, len(got), len(want), len(differing), fmt.Sprint(differing), findings, wantFindings)
			}
		})
	}
}
