// Package scale sizes random schedules, sweeps and large tables of cases. A
// plain run of the tests takes a few cases, always the same. A full run, which
// .ci/run asks for with E4L2ZIMBRA_TEST_FULL=1, takes them all.
package scale

import (
	"maps"
	"os"
	"slices"
	"testing"
)

// Variable asks for a full run when it is 1.
const Variable = "E4L2ZIMBRA_TEST_FULL"

// Full reports whether this is a full run.
func Full() bool { return os.Getenv(Variable) == "1" }

// Count gives the number for this kind of run.
func Count(quick, full int) int {
	if Full() {
		return full
	}
	return quick
}

// Cases gives all cases in a full run, and otherwise that many, evenly spread from the first on.
func Cases[T any](quick int, all []T) []T {
	cases := make([]T, min(Count(quick, len(all)), len(all)))
	for i := range cases {
		cases[i] = all[i*len(all)/len(cases)]
	}
	return cases
}

// Table is Cases for a table of named cases, in the order of their names.
func Table[T any](quick int, all map[string]T) map[string]T {
	table := map[string]T{}
	for _, name := range Cases(quick, slices.Sorted(maps.Keys(all))) {
		table[name] = all[name]
	}
	return table
}

// FullOnly skips a slow test in a plain run. Another test has to cover its feature there.
func FullOnly(t testing.TB) {
	t.Helper()
	if !Full() {
		t.Skip("runs with " + Variable + "=1")
	}
}
