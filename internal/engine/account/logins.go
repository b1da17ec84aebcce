package account

import (
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"

	"e4l2zimbra/internal/atomicfile"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/zimbraclient"
)

// failedLoginsFile carries the count from command to command, as Zimbra's own outlasts them.
const failedLoginsFile = "failed-logins.json"

func failedLogins(cfg *config.Config, retry bool) zimbraclient.FailedLogins {
	path := filepath.Join(cfg.State, failedLoginsFile)
	byURL := map[string][]string{}
	if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &byURL) != nil || byURL == nil {
		byURL = map[string][]string{}
	}
	keep := func(marks []string) {
		byURL[cfg.Target.URL] = marks
		err := os.MkdirAll(cfg.State, 0o700)
		if err == nil {
			err = atomicfile.WriteJSON(path, byURL)
		}
		if err != nil {
			slog.Warn("the count of failed logins was not kept", "error", err)
		}
	}
	return zimbraclient.FailedLogins{Earlier: byURL[cfg.Target.URL], Keep: keep, Retry: retry}
}
