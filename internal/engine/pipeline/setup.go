package pipeline

import (
	"log/slog"
	"sync/atomic"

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

// ShowWaits gives the run's patience, which logs each wait. It shows the reason
// in the progress once there is a recorder, and says it until then.
func (s Setup) ShowWaits(recorder *atomic.Pointer[report.Recorder]) triage.Patience {
	patience := s.Patience
	if patience.Outage == 0 {
		patience = triage.DefaultPatience()
	}
	patience.Waiting = func(reason string) func() {
		slog.Info("waiting", "reason", reason)
		if shown := recorder.Load(); shown != nil {
			return shown.Waiting(reason)
		}
		return triage.Mention(s.Say, triage.LongWait, "waiting: "+reason)
	}
	return patience
}
