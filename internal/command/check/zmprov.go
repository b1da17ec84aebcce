package check

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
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

// passwordsFile has an address and a password on each line. It only ever grows,
// since nothing shows which of the commands have been run.
const passwordsFile = "new-passwords.txt"

// givePasswords fills in each createAccount, with the password that the account
// was given before if it has one. The file is on disk before any command names it.
func givePasswords(path string, commands []command) error {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	given := map[string]string{}
	for line := range strings.Lines(string(text)) {
		address, password, _ := strings.Cut(strings.TrimSpace(line), " ")
		given[address] = password
	}
	var added strings.Builder
	for _, c := range commands {
		if !c.createsAccount() {
			continue
		}
		address := c.subject()
		// The ending satisfies a policy that asks for each class of character.
		c[passwordAt] = cmp.Or(c[passwordAt], given[address], rand.Text()+"-aZ7")
		if given[address] != c[passwordAt] {
			given[address] = c[passwordAt]
			fmt.Fprintln(&added, address, c[passwordAt])
		}
	}
	if added.Len() == 0 {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(added.String())
	return errors.Join(err, file.Sync(), file.Close())
}
