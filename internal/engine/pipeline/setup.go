package pipeline

import (
	"time"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
)

// Setup is what every run is given.
type Setup struct {
	Config *config.Config
	// Only names the mailboxes of this run; none means all.
	Only    []string
	Version string
	// EarlierUsers are the source's users that the checkpoint knows.
	EarlierUsers []string
	// Patience may be left zero for the default.
	Patience triage.Patience
	// Watch, if set, shows the run's progress until stop is called.
	Watch func(progress func() report.Progress) (stop func())
	// Say, if set, is told of a long wait that comes before there is any progress to show.
	Say func(line string)
}

// Report gives the options for a report in the state folder.
func (s Setup) Report(mode report.Mode) report.Options {
	return report.Options{Mode: mode, Dir: s.Config.State, Version: s.Version, Zone: s.Config.Source.Zone}
}

// MentionWait says the reason for a wait, unless done is called soon.
func (s Setup) MentionWait(reason string) (done func()) {
	if s.Say == nil {
		return func() {}
	}
	timer := time.AfterFunc(3*time.Second, func() { s.Say("waiting: " + reason) })
	return func() { timer.Stop() }
}
