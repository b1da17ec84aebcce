//go:build unix

// Command launch runs its arguments, then writes the elapsed and the CPU time
// in nanoseconds, and the peak RSS in bytes, to file descriptor 3.
//
// Linux counts a parent's peak RSS into that of a process that it starts, so
// the process that holds the simulators cannot be the parent. This one is small.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

func main() {
	command := exec.Command(os.Args[1], os.Args[2:]...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	start := time.Now()
	err := command.Run()
	wall, state := time.Since(start), command.ProcessState
	if state == nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	rssUnit := int64(1024)
	if runtime.GOOS == "darwin" {
		rssUnit = 1
	}
	peak := rssUnit * int64(state.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // 32 bits on some systems
	fmt.Fprintln(os.NewFile(3, "figures"), wall.Nanoseconds(), (state.UserTime() + state.SystemTime()).Nanoseconds(), peak)
	os.Exit(state.ExitCode())
}
