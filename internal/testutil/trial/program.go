//go:build unix

package trial

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Program is the folder that holds the built program and its launcher.
type Program string

// Build compiles the program into dir. The working directory must be within the module.
func Build(ctx context.Context, dir string, tags ...string) (Program, error) {
	build := exec.CommandContext(ctx, "go", "build", "-tags", strings.Join(tags, ","), "-o", dir,
		"e4l2zimbra/cmd/e4l2zimbra", "e4l2zimbra/internal/testutil/trial/launch")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	return Program(dir), nil
}

// Command prepares a run of the program on a site.
func (p Program) Command(ctx context.Context, site *Site, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, filepath.Join(string(p), "e4l2zimbra"), slices.Concat(args, []string{"--config", site.Config()})...)
	// The caller's own settings would override the file, and may name a real server.
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "E4L2ZIMBRA_") })
	return command
}
