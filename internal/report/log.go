package report

import (
	"log/slog"
	"os"
	"path/filepath"
)

// StartLog sends slog's output to the log in the state folder, until stop is
// called with the command's error.
func StartLog(dir, commandLine, version string) (stop func(error), err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(dir, logFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	slog.SetDefault(slog.New(slog.NewTextHandler(file, nil)))
	slog.Info("start", "command", commandLine, "version", version, "pid", os.Getpid())
	return func(err error) {
		slog.Info("end", "error", err)
		_ = file.Close()
	}, nil
}
