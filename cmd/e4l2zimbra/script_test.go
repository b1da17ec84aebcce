package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/testrig"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"e4l2zimbra": main})
}

// TestScripts plays each scenario in testdata. The simulators run in this
// process, where a script can reach into them. So does a command under exits;
// one that needs signals is started with exec.
func TestScripts(t *testing.T) {
	dir, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: dir, WorkdirRoot: testrig.TempDir(t), RequireExplicitExec: true, RequireUniqueNames: true,
		Condition: func(name string) (bool, error) { return name == "full" && scale.Full(), nil },
		Setup: func(env *testscript.Env) error {
			env.Values[worldKey{}] = &world{}
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": command(exits), "types": command(types), "json": command(matchJSON), "await-url": command(awaitURL),
			"running": command(running), "exited": command(exited),
			"nowhere": command(nowhere), "private": command(private), "kept": command(kept),
			"servers": command(startServers), "zmprov": command(zmprov),
			"source": subcommands(sourceCommands), "zimbra": subcommands(zimbraCommands), "file": subcommands(fileCommands),
		},
	})
}

type action func(w *world, args []string)

// command makes a script's command, which has no negated form.
func command(run action) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command takes no !")
		}
		w := ts.Value(worldKey{}).(*world)
		w.TestScript = ts
		run(w, args)
	}
}

func subcommands(actions map[string]action) func(*testscript.TestScript, bool, []string) {
	return command(func(w *world, args []string) {
		if actions[args[0]] == nil {
			w.Fatalf("unknown subcommand %q", args[0])
		}
		actions[args[0]](w, args[1:])
	})
}

const patience = time.Minute

// process guards the working folder and the environment, which exits lends to one script at a time.
var process sync.Mutex

// variables are those that scripts set for the command.
var variables = []string{
	"TMPDIR", "E4L2ZIMBRA_MAILBOXES", "E4L2ZIMBRA_LIMITS_MAX_FAILURES",
	"E4L2ZIMBRA_SOURCE_WSDL", "E4L2ZIMBRA_SOURCE_PASSWORD", "E4L2ZIMBRA_SOURCE_CA_FILE", "E4L2ZIMBRA_SOURCE_ALLOW_PLAIN_HTTP",
	"E4L2ZIMBRA_TARGET_URL", "E4L2ZIMBRA_TARGET_PASSWORD", "E4L2ZIMBRA_TARGET_CA_FILE", "E4L2ZIMBRA_TARGET_ALLOW_PLAIN_HTTP",
	"E4L2ZIMBRA_TARGET_PREAUTH_KEY",
}

// exits STATUS ARGS... runs e4l2zimbra, which has to end with that status.
func exits(w *world, args []string) {
	process.Lock()
	defer process.Unlock()
	home, err := os.Getwd()
	w.Check(errors.Join(err, os.Chdir(w.MkAbs("."))))
	defer func() { w.Check(os.Chdir(home)) }()
	for _, name := range variables {
		defer os.Setenv(name, os.Getenv(name))
		w.Check(os.Setenv(name, w.Getenv(name)))
	}
	stdin := strings.NewReader(w.typed)
	w.typed = ""
	status := run(context.Background(), args[1:], stdin, w.Stdout(), &lockedWriter{out: w.Stderr()})
	w.expect("the exit status", status, args[0])
}

// lockedWriter is safe for concurrent use, as standard error is.
type lockedWriter struct {
	mu  sync.Mutex
	out io.Writer
}

func (l *lockedWriter) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.out.Write(p)
}

// types LINE is the next command's input.
func types(w *world, args []string) { w.typed = args[0] + "\n" }

// running notes the background command for exited, and sets $PID.
func running(w *world, _ []string) {
	w.background = w.BackgroundCmds()[0]
	w.Setenv("PID", strconv.Itoa(w.background.Process.Pid))
}

// exited STATUS checks how that command has ended.
func exited(w *world, args []string) {
	w.expect("the exit status", w.background.ProcessState.ExitCode(), args[0])
}

func (w *world) expect(what string, got any, want string) {
	if fmt.Sprint(got) != want {
		w.Fatalf("%s is %v, want %s", what, got, want)
	}
}

// kept RUN NAME FILE checks that the one run of that kind has kept a file that equals FILE.
func kept(w *world, args []string) {
	found, err := filepath.Glob(w.MkAbs("state/runs/*Z-" + args[0] + "/" + args[1]))
	w.Check(err)
	if len(found) != 1 || w.ReadFile(found[0]) != w.ReadFile(args[2]) {
		w.Fatalf("%q is not one copy of %s", found, args[2])
	}
}

// json [FILE] [PATH=VALUE...] checks that the file or the output is one object,
// with values such as mailboxes.0.failed=1.
func matchJSON(w *world, args []string) {
	file := "stdout"
	if len(args) > 0 && !strings.Contains(args[0], "=") {
		file, args = args[0], args[1:]
	}
	var object map[string]any
	if err := json.Unmarshal([]byte(w.ReadFile(file)), &object); err != nil || len(object) == 0 {
		w.Fatalf("%s is not one JSON object (%v)", file, err)
	}
	for _, arg := range args {
		path, want, _ := strings.Cut(arg, "=")
		w.expect(path, valueAt(object, path), want)
	}
}

func valueAt(value any, path string) any {
	for step := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		if i, err := strconv.Atoi(step); err == nil && i < len(list) {
			value = list[i]
		} else {
			value = object[step]
		}
	}
	return value
}

// await-url FILE NAME reads a simulator's JSON from a named pipe, and puts its URL into a variable.
func awaitURL(w *world, args []string) {
	pipe, err := os.Open(w.MkAbs(args[0]))
	w.Check(err)
	w.Defer(func() { pipe.Close() })
	var served struct{ URL string }
	w.Check(json.NewDecoder(pipe).Decode(&served))
	w.Setenv(args[1], served.URL)
}

// nowhere TEXT[|TEXT...] DIR [EXCEPTION...] checks the last output, and each file in DIR but the named ones.
func nowhere(w *world, args []string) {
	files := append(w.walk(args[1], func(entry fs.DirEntry) bool {
		return entry.Type().IsRegular() && !slices.Contains(args[2:], entry.Name())
	}), "stdout", "stderr")
	for _, file := range files {
		content := w.ReadFile(file)
		for text := range strings.SplitSeq(args[0], "|") {
			if strings.Contains(content, text) {
				w.Fatalf("%s holds %q", file, text)
			}
		}
	}
}

// private DIR checks that only the owner has rights on DIR and all that is in it.
func private(w *world, args []string) {
	for _, path := range w.walk(args[0], func(fs.DirEntry) bool { return true }) {
		info, err := os.Stat(path)
		w.Check(err)
		if info.Mode().Perm()&0o077 != 0 {
			w.Fatalf("%s has the mode %v", path, info.Mode())
		}
	}
}

func (w *world) walk(dir string, keep func(fs.DirEntry) bool) (paths []string) {
	w.Check(filepath.WalkDir(w.MkAbs(dir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && keep(entry) {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}
