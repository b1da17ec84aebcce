package probe

import (
	"cmp"
	"math"
	"slices"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapi"
)

// Log has the tries of probes. Each mailbox has its own, so that no lock is
// needed and the order is always the same.
type Log []entry

// entry is one try of a probe, or with no probe a remark.
type entry struct {
	probe           string
	mailbox, object string
	causes          []error // none where it passed
	blocked         bool    // it could not be tried
}

// Try records a try, which has passed if every cause is nil.
func (l *Log) Try(probe, mailbox, object string, causes ...error) {
	causes = slices.DeleteFunc(causes, func(err error) bool { return err == nil })
	*l = append(*l, entry{probe: probe, mailbox: mailbox, object: object, causes: causes})
}

// Block records that a probe could not be tried.
func (l *Log) Block(probe string) { *l = append(*l, entry{probe: probe, blocked: true}) }

// Note records a problem that fails no probe.
func (l *Log) Note(mailbox string, found finding.Finding) { l.Try("", mailbox, "", found) }

func (l Log) tried(probe string) bool {
	return slices.ContainsFunc(l, func(e entry) bool { return e.probe == probe })
}

// ConfigError gives the first cause that shows the configuration to be wrong.
func (l Log) ConfigError() error {
	for _, e := range l {
		if i := slices.IndexFunc(e.causes, isConfigError); i >= 0 {
			return e.causes[i]
		}
	}
	return nil
}

func isConfigError(err error) bool {
	return triage.Is[*mapi.ConfigError](err) || triage.Is[*config.Error](err)
}

// grade needs each step to come after the one that it depends on.
func (l Log) grade(steps []Step) []Step {
	marks, stopped := map[string]int{"": 100}, map[string]bool{}
	for i := range steps {
		step := &steps[i]
		mark, blocked := marks[step.DependsOn], stopped[step.DependsOn]
		for _, e := range l {
			switch {
			case e.probe != step.Name:
			case e.blocked:
				blocked = true
			case len(e.causes) == 0:
				step.Tried++
				step.Passed++
			default:
				step.Tried++
			}
		}
		switch {
		case step.Passed < step.Tried:
			step.Status, mark = Fail, min(mark, 100*step.Passed/step.Tried)
		case step.Tried > 0:
			step.Status = Pass
		case blocked:
			step.Status, mark = Blocked, 0
		default:
			step.Status = NothingToTry
		}
		if step.Status != NothingToTry {
			step.Mark = &mark
			stopped[step.Name] = step.Passed == 0
		}
		marks[step.Name] = mark
	}
	return steps
}

// Problems groups the failures of one step. The zero Step has the notes.
func (l Log) Problems(step Step) (problems []Problem) {
	var groups report.Groups[Case]
	for _, e := range l {
		if e.probe != step.Name {
			continue
		}
		for _, cause := range e.causes {
			found := triage.Sort(cause).Finding
			if isConfigError(cause) {
				found = wrongSetting.With("%v", cause)
			}
			found.Remedy = cmp.Or(step.Remedies[found.Code], found.Remedy)
			groups.Of(found.Rule).Add(Case{e.mailbox, e.object, found.Detail}, 1, math.MaxInt)
		}
	}
	for _, group := range groups {
		problems = append(problems, Problem{group, step.Name})
	}
	return problems
}
