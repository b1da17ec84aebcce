package check

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"e4l2zimbra/internal/atomicfile"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/report/runs"
)

const (
	commandsFile = "mend.zmprov"
	resultFile   = "check.json"
)

// keep writes what the check leaves in the state folder.
func (t *targetCheck) keep(started time.Time, commands []command) error {
	run, err := runs.New(t.Config.State, started, "check")
	if err != nil {
		return err
	}
	limits := map[string]int64{}
	for _, v := range t.open {
		if v.state.UploadLimit >= 0 {
			limits[v.row.Source] = v.state.UploadLimit
		}
	}
	return cmp.Or(t.writeCommands(run, commands), report.KeepUploadLimits(t.Config.State, limits), atomicfile.WriteJSON(run.Path(resultFile), &t.result))
}

// writeCommands removes the file once nothing is left to do.
func (t *targetCheck) writeCommands(run runs.Run, commands []command) error {
	path := filepath.Join(t.Config.State, commandsFile)
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	earlier := parseCommands(string(text))
	passwords := filepath.Join(t.Config.State, passwordsFile)
	if err := givePasswords(passwords, slices.Concat(earlier, commands)); err != nil {
		return err
	}
	commands = t.merge(earlier, commands)
	if len(commands) == 0 {
		return os.RemoveAll(path)
	}
	t.result.Commands = path
	if slices.ContainsFunc(commands, func(c command) bool { return c[0] == createAccountWord }) {
		t.result.Passwords = passwords
	}
	err = atomicfile.Write(run.Path(commandsFile), func(w io.Writer) error {
		for _, c := range commands {
			if _, err := io.WriteString(w, c.line()); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return run.Publish(commandsFile)
}

// merge keeps the earlier commands about which this check has learnt nothing.
func (t *targetCheck) merge(earlier, commands []command) []command {
	earlier = slices.DeleteFunc(earlier, func(c command) bool { return c[0] == createAccountWord && t.existing[c[1]] })
	unseen := map[string]bool{}
	for _, row := range t.Config.Mailboxes {
		unseen[row.Target], unseen[domainOf(row.Target)] = true, true
	}
	seen := slices.Concat(t.open, t.missing)
	if len(seen) == 0 {
		return earlier
	}
	for _, v := range seen {
		unseen[v.row.Target], unseen[domainOf(v.row.Target)] = false, false
	}
	sawAll := len(seen) == len(t.Config.Mailboxes)
	kept := slices.DeleteFunc(earlier, func(c command) bool {
		if !slices.Contains(c, uploadSetting) {
			return !unseen[c[1]]
		}
		value, _ := strconv.ParseInt(c[len(c)-1], 10, 64)
		return sawAll || slices.ContainsFunc(commands, c.hasSameSubject) ||
			slices.ContainsFunc(t.open, func(v visit) bool { return v.state.UploadLimit >= value })
	})
	merged := slices.Concat(kept, commands)
	// A domain has to come before its accounts, whichever check wrote them.
	isDomain := func(c command) bool { return c[0] == createDomainWord }
	domains := slices.DeleteFunc(slices.Clone(merged), func(c command) bool { return !isDomain(c) })
	return append(domains, slices.DeleteFunc(merged, isDomain)...)
}

func (c command) hasSameSubject(other command) bool { return slices.Equal(c[:2], other[:2]) }
