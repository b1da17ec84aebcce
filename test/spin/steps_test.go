// Package spin_test keeps delivery.pml and the engine from drifting apart.
package spin_test

import (
	"os"
	"os/exec"
	"regexp"
	"testing"

	"e4l2zimbra/internal/engine/itemstate"
	"e4l2zimbra/internal/testutil/scale"

	"github.com/google/go-cmp/cmp"
)

type stepSet map[itemstate.Step]bool

var (
	stepInModel  = regexp.MustCompile(`(?m)^\s*STEP\((\w+),\s*(\w+),\s*(\w+)\)`)
	stepInOutput = regexp.MustCompile(`(?m)^(\w+) (\w+) (\w+)$`)
)

func findSteps(pattern *regexp.Regexp, text []byte) stepSet {
	steps := stepSet{}
	for _, match := range pattern.FindAllStringSubmatch(string(text), -1) {
		steps[itemstate.Step{From: itemstate.State(match[1]), Event: itemstate.Event(match[2]), To: itemstate.State(match[3])}] = true
	}
	return steps
}

func modelSteps(t *testing.T) stepSet {
	t.Helper()
	text, err := os.ReadFile("delivery.pml")
	if err != nil {
		t.Fatal(err)
	}
	return findSteps(stepInModel, text)
}

func TestModelHasTheEnginesSteps(t *testing.T) {
	engine := stepSet{}
	for _, step := range itemstate.Steps {
		engine[step] = true
	}
	if diff := cmp.Diff(engine, modelSteps(t)); diff != "" {
		t.Errorf("-itemstate.Steps +delivery.pml:\n%s", diff)
	}
}

func TestModelReachesEveryStep(t *testing.T) {
	scale.FullOnly(t)
	for _, tool := range []string{"bash", "spin", "gcc"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip(err)
		}
	}
	command := exec.CommandContext(t.Context(), "bash", "check", "steps")
	command.Stderr = t.Output()
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(modelSteps(t), findSteps(stepInOutput, output)); diff != "" {
		t.Errorf("-written +reached:\n%s", diff)
	}
}
