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

// Account is where a source goes.
type Account struct {
	Source string `json:"source"`
	Target string `json:"target"`
	Into   string `json:"into,omitempty"`
	// AliasOf is the account's own address, where Target is only an alias.
	AliasOf string `json:"alias_of,omitempty"`
	// Server is the address that serves the account.
	Server string `json:"server,omitempty"`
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

const zimbraServer = "target"

func zimbraSteps(cfg *config.Config) []probe.Step {
	access := probe.Step{Server: zimbraServer, Name: accessProbe(cfg), Remedies: accessRemedies[accessProbe(cfg)]}
	var steps []probe.Step
	if cfg.Target.Username != "" {
		steps = append(steps, probe.Step{Server: zimbraServer, Name: adminProbe})
		access.DependsOn = adminProbe
	}
	return append(steps, access,
		probe.Step{Server: zimbraServer, Name: foldersProbe, DependsOn: access.Name},
		probe.Step{Server: zimbraServer, Name: settingsProbe, DependsOn: foldersProbe},
		probe.Step{Server: zimbraServer, Name: limitsProbe, DependsOn: foldersProbe})
}

func accessProbe(cfg *config.Config) string {
	if cfg.Target.Username != "" && cfg.Target.PreauthKey == "" {
		return delegationProbe
	}
	return hostedProbe
}
