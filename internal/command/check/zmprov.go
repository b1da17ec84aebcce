package check

import (
	"regexp"
	"slices"
	"strings"

	"e4l2zimbra/internal/config"
)

const (
	createAccountVerb = "createAccount"
	createDomainVerb  = "createDomain"
)

// command is a line of a file for `zmprov -f`. Such a file can have no comments.
type command []string

func (c command) verb() string { return c[0] }

// subject is the account, domain, server or global setting that the command changes.
func (c command) subject() string { return c[1] }

func (c command) createsAccount() bool { return c.verb() == createAccountVerb }

func (c command) hasSameSubject(other command) bool {
	return c.verb() == other.verb() && c.subject() == other.subject()
}

func (c *checker) addCommand(words ...string) { c.commands = append(c.commands, words) }

// passwordAt is the place of createAccount's password, which givePasswords fills in.
const passwordAt = 2

// createAccount takes the account's rows. The name of an archive is not its owner's.
func createAccount(rows []config.Mailbox) command {
	create := command{createAccountVerb, rows[0].Target, ""}
	for _, row := range rows {
		if row.Name != "" && !row.IsArchive() {
			create = append(create, "displayName", row.Name)
		}
	}
	return create
}

var (
	plainWord = regexp.MustCompile(`^[\w@.+-]+$`)
	// No shell reads the file, but Zimbra's StringUtil.parseLine, whose escapes these are.
	escapes   = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)
	unescapes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\n`, "\n", `\r`, "\r", `\t`, "\t")
	anyWord   = regexp.MustCompile(`"((?:[^"\\]|\\.)*)"|(\S+)`)
)

func (c command) line() string {
	words := slices.Clone(c)
	for i, word := range c {
		if !plainWord.MatchString(word) {
			words[i] = `"` + escapes.Replace(word) + `"`
		}
	}
	return strings.Join(words, " ") + "\n"
}

// parseCommands reads back what line has written.
func parseCommands(text string) (commands []command) {
	for line := range strings.Lines(text) {
		var c command
		for _, word := range anyWord.FindAllStringSubmatch(line, -1) {
			c = append(c, unescapes.Replace(word[1])+word[2])
		}
		if len(c) > 1 && (!c.createsAccount() || len(c) > passwordAt) {
			commands = append(commands, c)
		}
	}
	return commands
}
