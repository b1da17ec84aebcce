package checkpoint

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// bbolt's lock does not tell who has it, so the holder says so beside the file.
const holderFile = "holder.json"

// HeldError means that another process has the checkpoint open.
type HeldError struct {
	Command string    `json:"command"`
	PID     int       `json:"pid"`
	Host    string    `json:"host"`
	Since   time.Time `json:"since"`
}

func (e *HeldError) Error() string {
	if e.PID == 0 {
		return "the checkpoint is in use by another run; wait for it to end"
	}
	return fmt.Sprintf("the checkpoint is in use by `e4l2zimbra %s` (process %d on %s, since %s); wait for it or stop it",
		e.Command, e.PID, e.Host, e.Since.Format(time.DateTime))
}

func writeHolder(dir, command string) error {
	host, _ := os.Hostname()
	text, err := json.Marshal(HeldError{Command: command, PID: os.Getpid(), Host: host, Since: time.Now()})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, holderFile), text, 0o600)
}

func readHolder(dir string) *HeldError {
	// A holder that has only just started has not written its name yet.
	holder := &HeldError{}
	text, _ := os.ReadFile(filepath.Join(dir, holderFile))
	_ = json.Unmarshal(text, holder)
	return holder
}
