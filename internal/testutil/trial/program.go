package trial

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Program is the folder that holds the built program and its launcher.
type Program string

// Build compiles the program into dir. The working directory must be within the module.
func Build(ctx context.Context, dir string, tags ...string) (Program, error) {
	for _, source := range []string{"e4l2zimbra/cmd/e4l2zimbra", "e4l2zimbra/internal/testutil/trial/launch"} {
		name := path.Base(source)
		// Unlike "go build", "go run" caches what it has linked. With -exec, it copies that instead of running it.
		build := exec.CommandContext(ctx, "go", "run", "-tags", strings.Join(tags, ","), "-exec", "cp", source, filepath.Join(dir, name))
		if output, err := build.CombinedOutput(); err != nil {
			return "", fmt.Errorf("building %s: %w\n%s", name, err, output)
		}
	}
	return Program(dir), nil
}

// Command prepares a run of the program on a site.
func (p Program) Command(ctx context.Context, site *Site, args ...string) *exec.Cmd {
	return p.With(ctx, slices.Concat(args, []string{"--config", site.Config()})...)
}

// With prepares a run of the program with just these arguments.
func (p Program) With(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, filepath.Join(string(p), "e4l2zimbra"), args...)
	// The caller's own settings would override the file, and may name a real server.
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "E4L2ZIMBRA_") })
	return command
}
