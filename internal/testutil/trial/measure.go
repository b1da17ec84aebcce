//go:build unix

package trial

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// Usage is what one process took, and what it printed.
type Usage struct {
	Wall, CPU      time.Duration
	PeakRSS        int64 // bytes
	Ended          time.Time
	Stdout, Stderr []byte
}

// Measure runs any command through the launcher. It has to exit with status 0.
// The end of ctx kills it with SIGKILL.
func (p Program) Measure(ctx context.Context, command *exec.Cmd) (usage Usage, err error) {
	figures, figuresEnd, err := os.Pipe()
	if err != nil {
		return usage, err
	}
	defer figures.Close()
	var stdout, stderr bytes.Buffer
	launcher := exec.CommandContext(ctx, filepath.Join(string(p), "launch"), append([]string{command.Path}, command.Args[1:]...)...)
	launcher.Env = command.Env
	launcher.Stdout = &stdout
	launcher.Stderr = &stderr
	launcher.ExtraFiles = []*os.File{figuresEnd}
	launcher.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	launcher.Cancel = func() error { return syscall.Kill(-launcher.Process.Pid, syscall.SIGKILL) }
	err = launcher.Run()
	_ = figuresEnd.Close()
	usage = Usage{Ended: time.Now(), Stdout: stdout.Bytes(), Stderr: stderr.Bytes()}
	if err != nil {
		const mostShown = 1500
		output := stdout.String() + stderr.String()
		return usage, fmt.Errorf("%s: %w\n%s", strings.Join(command.Args, " "), err, output[:min(len(output), mostShown)])
	}
	_, err = fmt.Fscan(figures, &usage.Wall, &usage.CPU, &usage.PeakRSS)
	return usage, err
}
