package check

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient"
	"e4l2zimbra/swapclient/dialect"
)

// Result is what a check has found.
type Result struct {
	Ready     bool      `json:"ready"`
	Mailboxes int       `json:"mailboxes"`
	Source    Server    `json:"source"`
	Target    Server    `json:"target"`
	Accounts  []Account `json:"accounts"`
	Probes    []Probe   `json:"probes"`
	// Problems come in the order of the probes. Those of severity Failed need mending.
	Problems    []Problem               `json:"problems"`
	Assumptions []swapclient.Assumption `json:"assumptions"`
	Dialect     []dialect.Part          `json:"dialect,omitempty"`
	// Operations tells how each operation was placed in the WSDL.
	Operations []string `json:"operations,omitempty"`
	// Commands is the file for `zmprov -f`, if there is one.
	Commands string `json:"commands,omitempty"`
	// Passwords is the file with those of the accounts that Commands creates.
	Passwords string `json:"passwords,omitempty"`
}

// Server is what is known of one.
type Server struct {
	Address string `json:"address"`
	Version string `json:"version,omitempty"`
}

// Status is how a probe went.
type Status string

// The statuses.
const (
	Pass         Status = "pass"
	Fail         Status = "fail"
	Blocked      Status = "blocked" // by the failure of what it depends on
	NothingToTry Status = "nothing to try"
)

// Probe is all the tries of one operation.
type Probe struct {
	Server    string `json:"server"` // "source" or "target"
	Name      string `json:"name"`
	DependsOn string `json:"depends_on,omitempty"`
	Status    Status `json:"status"`
	Passed    int    `json:"passed"`
	Tried     int    `json:"tried"`
	// Mark is the percentage passed, but never above the mark of DependsOn. It is
	// nil where there was nothing to try.
	Mark *int `json:"mark"`
}

// Problem is one rule with every case of it.
type Problem struct {
	report.Group[Case]
	Probe string `json:"probe,omitempty"` // the one that it failed
}

// Case is one occurrence of a problem.
type Case struct {
	Mailbox string `json:"mailbox,omitempty"`
	Object  string `json:"object,omitempty"`
	Detail  string `json:"detail,omitempty"`
}

func (c Case) place() string { return strings.TrimSpace(c.Mailbox + " " + c.Object) }

func (c Case) String() string { return report.Case{Mailbox: c.place(), Detail: c.Detail}.String() }

// The probes' names.
const (
	wsdlProbe     = "WSDL"
	loginProbe    = "login"
	usersProbe    = "user list"
	treeProbe     = "folder list"
	listingProbe  = "folder contents"
	objectProbe   = "object"
	childrenProbe = "children"
	largeProbe    = "large property"

	adminProbe      = "admin login"
	delegationProbe = "delegation"
	hostedProbe     = "account login"
	foldersProbe    = "folders"
	settingsProbe   = "settings"
	limitsProbe     = "limits"
)

const (
	sourceServer = "source"
	targetServer = "target"
)

func sourceSteps() []Probe {
	return []Probe{
		{Server: sourceServer, Name: wsdlProbe},
		{Server: sourceServer, Name: loginProbe, DependsOn: wsdlProbe},
		{Server: sourceServer, Name: usersProbe, DependsOn: loginProbe},
		{Server: sourceServer, Name: treeProbe, DependsOn: loginProbe},
		{Server: sourceServer, Name: listingProbe, DependsOn: treeProbe},
		{Server: sourceServer, Name: objectProbe, DependsOn: listingProbe},
		{Server: sourceServer, Name: childrenProbe, DependsOn: objectProbe},
		{Server: sourceServer, Name: largeProbe, DependsOn: objectProbe},
	}
}

func targetSteps(cfg *config.Config) []Probe {
	access := Probe{Server: targetServer, Name: accessProbe(cfg)}
	var steps []Probe
	if cfg.Target.Username != "" {
		steps, access.DependsOn = []Probe{{Server: targetServer, Name: adminProbe}}, adminProbe
	}
	return append(steps, access,
		Probe{Server: targetServer, Name: foldersProbe, DependsOn: access.Name},
		Probe{Server: targetServer, Name: settingsProbe, DependsOn: foldersProbe},
		Probe{Server: targetServer, Name: limitsProbe, DependsOn: foldersProbe})
}

func accessProbe(cfg *config.Config) string {
	if cfg.Target.Username != "" && cfg.Target.PreauthKey == "" {
		return delegationProbe
	}
	return hostedProbe
}

// entry is one try of a probe, or with no probe a remark.
type entry struct {
	probe           string
	mailbox, object string
	causes          []error // none where it passed
	blocked         bool    // it could not be tried
}

// logbook is kept for each mailbox, so that no lock is needed and the order is always the same.
type logbook []entry

func (l *logbook) try(probe, mailbox, object string, causes ...error) {
	causes = slices.DeleteFunc(causes, func(err error) bool { return err == nil })
	*l = append(*l, entry{probe: probe, mailbox: mailbox, object: object, causes: causes})
}

func (l *logbook) block(probe string) { *l = append(*l, entry{probe: probe, blocked: true}) }

func (l *logbook) note(mailbox string, found finding.Finding) { l.try("", mailbox, "", found) }

func (l *logbook) tried(probe string) bool {
	return slices.ContainsFunc(*l, func(e entry) bool { return e.probe == probe })
}

func (l *logbook) configError() error {
	for _, e := range *l {
		if i := slices.IndexFunc(e.causes, isConfigError); i >= 0 {
			return e.causes[i]
		}
	}
	return nil
}

func isConfigError(err error) bool {
	return triage.Is[*mapi.ConfigError](err) || triage.Is[*config.Error](err)
}

// conclude turns the logbook into the result.
func (c *checker) conclude(steps []Probe) {
	r := &c.result
	r.Mailboxes, r.Probes, r.Problems = len(c.mailboxes), grade(steps, c.log), []Problem{}
	for _, probe := range r.Probes {
		r.Problems = append(r.Problems, c.log.problems(probe.Name)...)
	}
	r.Problems = append(r.Problems, c.log.problems("")...)
	r.Ready = !slices.ContainsFunc(r.Problems, Problem.needsMending)
}

func (p Problem) needsMending() bool { return p.Severity == finding.Failed }

// grade needs each step to come after the one that it depends on.
func grade(steps []Probe, log logbook) []Probe {
	ceilings, stops := map[string]int{"": 100}, map[string]bool{}
	for i := range steps {
		probe := &steps[i]
		mark, blocked := ceilings[probe.DependsOn], stops[probe.DependsOn]
		for _, e := range log {
			switch {
			case e.probe != probe.Name:
			case e.blocked:
				blocked = true
			default:
				if probe.Tried++; len(e.causes) == 0 {
					probe.Passed++
				}
			}
		}
		switch {
		case probe.Passed < probe.Tried:
			probe.Status, mark = Fail, min(mark, 100*probe.Passed/probe.Tried)
		case probe.Tried > 0:
			probe.Status = Pass
		case blocked:
			probe.Status, mark = Blocked, 0
		default:
			probe.Status = NothingToTry
		}
		if probe.Status != NothingToTry {
			probe.Mark = &mark
		}
		ceilings[probe.Name], stops[probe.Name] = mark, probe.Passed == 0 && probe.Status != NothingToTry
	}
	return steps
}

func (l *logbook) problems(probe string) (problems []Problem) {
	var groups report.Groups[Case]
	for _, e := range *l {
		if e.probe != probe {
			continue
		}
		for _, cause := range e.causes {
			found := explain(probe, cause)
			groups.Of(found.Rule).Add(Case{e.mailbox, e.object, found.Detail}, 1, math.MaxInt)
		}
	}
	for _, group := range groups {
		problems = append(problems, Problem{group, probe})
	}
	return problems
}

func explain(probe string, err error) finding.Finding {
	if isConfigError(err) {
		return wrongSetting.With("%v", err)
	}
	found := triage.Sort(err).Finding
	found.Remedy = cmp.Or(remediesHere[[2]string{probe, found.Code}], found.Remedy)
	return found
}
