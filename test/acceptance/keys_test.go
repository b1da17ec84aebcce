package acceptance_test

import (
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/internal/testutil/scale"
)

// aboutTheSource matches the keys that no output has. The body forms choose the
// variants of a sample, a code page shows in the texts, and X.500 names must go.
var aboutTheSource = regexp.MustCompile(`\.(body_forms|codepage|ex)$`)

// TestEveryKeyIsChecked makes each key of each want wrong in turn, and wants a fault.
func TestEveryKeyIsChecked(t *testing.T) {
	scale.FullOnly(t)
	samples := slices.DeleteFunc(loadSamples(t), func(s sample) bool { return s.wantPath == "" })
	rig := serve(t, samples, swapsim.Form{})
	for name, deliver := range sinks {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check := deliver(t, rig, samples)
			for _, s := range samples {
				for key, wrong := range wrongWants(t, s.wantPath) {
					s.want = wrong
					if !aboutTheSource.MatchString(key) && !fails(t, func(t testing.TB) { check(t, s) }) {
						t.Errorf("%s: nothing checks %s", s.name, key)
					}
				}
			}
		})
	}
}

func wrongWants(t *testing.T, path string) map[string]mapitest.Want {
	data, err := os.ReadFile(path)
	assert.NoError(t, err)
	var right any
	assert.NoError(t, json.Unmarshal(data, &right))
	wants := map[string]mapitest.Want{}
	for key, wrong := range withOneKeyWrong(right) {
		data, err := json.Marshal(wrong)
		assert.NoError(t, err)
		var want mapitest.Want
		assert.NoError(t, json.Unmarshal(data, &want))
		wants[key] = want
	}
	return wants
}

// withOneKeyWrong gives, for each key within a JSON value, a copy in which that key alone is wrong.
func withOneKeyWrong(value any) map[string]any {
	copies := map[string]any{}
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			for key, wrong := range withOneKeyWrong(member) {
				changed := maps.Clone(value)
				changed[name], copies["."+name+key] = wrong, changed
			}
		}
	case []any:
		if len(value) == 0 {
			copies[""] = []any{map[string]any{"name": "wrong"}}
		}
		for i, member := range value {
			for key, wrong := range withOneKeyWrong(member) {
				copies[key] = slices.Replace(slices.Clone(value), i, i+1, wrong)
			}
		}
	case string:
		copies[""] = wrongText(value)
	case float64:
		copies[""] = value + 1
	case bool:
		copies[""] = !value
	}
	return copies
}

// wrongText keeps the form of a time, a zone or a rule, so that only its value can be at fault.
func wrongText(text string) string {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if moment, err := time.Parse(layout, text); err == nil {
			return moment.AddDate(0, 0, -1).Format(layout)
		}
	}
	switch {
	case strings.HasSuffix(text, " Standard Time"):
		return "UTC"
	case text == "UTC":
		return "Tokyo Standard Time"
	case strings.HasPrefix(text, "FREQ="):
		return "FREQ=DAILY;INTERVAL=3"
	}
	return "wrong" + text
}

// failureProbe notes a failure, and keeps it from the test.
type failureProbe struct {
	testing.TB
	failed bool
}

func (p *failureProbe) Error(...any)          { p.failed = true }
func (p *failureProbe) Errorf(string, ...any) { p.failed = true }
func (p *failureProbe) Fatal(...any)          { p.failed = true; runtime.Goexit() }
func (p *failureProbe) Fatalf(string, ...any) { p.Fatal() }

func fails(t *testing.T, check func(testing.TB)) bool {
	probe := &failureProbe{TB: t}
	done := make(chan struct{})
	go func() {
		defer close(done)
		check(probe)
	}()
	<-done
	return probe.failed
}
