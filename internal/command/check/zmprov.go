package check

import (
	"regexp"
	"strings"

	"e4l2zimbra/internal/config"
)

const (
	createAccountWord = "createAccount"
	createDomainWord  = "createDomain"
)

// command is a line of a file for `zmprov -f`. Such a file can have no comments.
// Its second word is what it changes.
type command []string

// passwordAt is the place of createAccount's password.
const passwordAt = 2

func createAccount(row config.Mailbox) command {
	create := command{createAccountWord, row.Target, ""}
	if row.Name != "" {
		create = append(create, "displayName", row.Name)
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
	words := make([]string, len(c))
	for i, word := range c {
		if words[i] = word; !plainWord.MatchString(word) {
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
		if len(c) > 1 && (c[0] != createAccountWord || len(c) > passwordAt) {
			commands = append(commands, c)
		}
	}
	return commands
}
