package check

import (
	"cmp"
	"errors"
	"fmt"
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

// writeFiles writes what the check leaves in the state folder.
func (c *checker) writeFiles(started time.Time) error {
	run, err := runs.New(c.Config.State, started, "check")
	if err != nil {
		return err
	}
	limits := map[string]int64{}
	for _, a := range c.open {
		for _, row := range c.Config.InAccount(a.row.Target) {
			if a.UploadLimit >= 0 {
				limits[row.Store()] = a.UploadLimit
			}
		}
	}
	return cmp.Or(c.writeCommands(run), report.KeepUploadLimits(c.Config.State, limits), atomicfile.WriteJSON(run.Path(resultFile), &c.result))
}

// writeCommands removes the file once nothing is left to do.
func (c *checker) writeCommands(run runs.Run) error {
	path := filepath.Join(c.Config.State, commandsFile)
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	earlier := parseCommands(string(text))
	passwords := filepath.Join(c.Config.State, passwordsFile)
	if err := givePasswords(passwords, slices.Concat(earlier, c.commands)); err != nil {
		return err
	}
	commands := c.merge(earlier)
	if len(commands) == 0 {
		return os.RemoveAll(path)
	}
	c.result.Commands = path
	if slices.ContainsFunc(commands, command.createsAccount) {
		c.result.Passwords = passwords
	}
	err = atomicfile.Write(run.Path(commandsFile), func(w io.Writer) error {
		for _, cmd := range commands {
			fmt.Fprint(w, cmd.line()) // an error sticks, and Write returns it
		}
		return nil
	})
	if err != nil {
		return err
	}
	return run.Publish(commandsFile)
}

// merge gives this check's commands, and the earlier ones about which it has learnt nothing.
func (c *checker) merge(earlier []command) []command {
	earlier = slices.DeleteFunc(earlier, func(cmd command) bool { return cmd.createsAccount() && c.existing[cmd.subject()] })
	seen := slices.Concat(c.open, c.missing)
	if len(seen) == 0 {
		return earlier
	}
	unseen := map[string]bool{}
	for _, row := range c.Config.Mailboxes {
		unseen[row.Target], unseen[domainOf(row.Target)] = true, true
	}
	for _, a := range seen {
		unseen[a.row.Target], unseen[domainOf(a.row.Target)] = false, false
	}
	isOutdated := func(cmd command) bool {
		if !slices.Contains(cmd, uploadSetting) {
			return !unseen[cmd.subject()]
		}
		limit, _ := strconv.ParseInt(cmd[len(cmd)-1], 10, 64)
		return len(seen) == len(firstOfEachAccount(c.Config.Mailboxes)) || slices.ContainsFunc(c.commands, cmd.hasSameSubject) ||
			slices.ContainsFunc(c.open, func(a probedAccount) bool { return a.UploadLimit >= limit })
	}
	// A domain has to come before its accounts, whichever check wrote them.
	all := append(slices.DeleteFunc(earlier, isOutdated), c.commands...)
	domains, others := report.Split(all, func(cmd command) bool { return cmd.verb() == createDomainVerb })
	return append(domains, others...)
}
