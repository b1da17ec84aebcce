package check

import (
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/probe"
)

// Result is what a check has found.
type Result struct {
	probe.Result
	Target   probe.Server `json:"target"`
	Accounts []Account    `json:"accounts"`
	// Commands is the file for `zmprov -f`, if there is one.
	Commands string `json:"commands,omitempty"`
	// Passwords is the file with those of the accounts that Commands creates.
	Passwords string `json:"passwords,omitempty"`
}

// The names of the probes of Zimbra.
const (
	adminProbe      = "admin login"
	delegationProbe = "delegation"
	hostedProbe     = "account login"
	foldersProbe    = "folders"
	settingsProbe   = "settings"
	limitsProbe     = "limits"
)

const targetServer = "target"

func targetSteps(cfg *config.Config) []probe.Step {
	access := probe.Step{Server: targetServer, Name: accessProbe(cfg), Remedies: accessRemedies[accessProbe(cfg)]}
	var steps []probe.Step
	if cfg.Target.Username != "" {
		steps, access.DependsOn = []probe.Step{{Server: targetServer, Name: adminProbe}}, adminProbe
	}
	return append(steps, access,
		probe.Step{Server: targetServer, Name: foldersProbe, DependsOn: access.Name},
		probe.Step{Server: targetServer, Name: settingsProbe, DependsOn: foldersProbe},
		probe.Step{Server: targetServer, Name: limitsProbe, DependsOn: foldersProbe})
}

func accessProbe(cfg *config.Config) string {
	if cfg.Target.Username != "" && cfg.Target.PreauthKey == "" {
		return delegationProbe
	}
	return hostedProbe
}
