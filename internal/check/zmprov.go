package check

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"e4l2zimbra/internal/atomicfile"
	"e4l2zimbra/internal/config"
)

const commandsFile = "mend.zmprov"

// command is a line of a file for `zmprov -f`. Such a file can have no comments.
type command []string

func createAccount(row config.Mailbox) command {
	// The ending satisfies a policy that asks for each class of character.
	create := command{"createAccount", row.Target, rand.Text() + "-aZ7"}
	if row.Name != "" {
		create = append(create, "displayName", row.Name)
	}
	return create
}

var (
	plainWord = regexp.MustCompile(`^[\w@.+-]+$`)
	// No shell reads the file, but Zimbra's StringUtil.parseLine, whose escapes these are.
	escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)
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

// writeCommands gives the file's path. With no commands it removes an earlier check's file.
func writeCommands(dir string, commands []command) (string, error) {
	path := filepath.Join(dir, commandsFile)
	if len(commands) == 0 {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		return "", nil
	}
	var text strings.Builder
	for _, command := range commands {
		text.WriteString(command.line())
	}
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		err = atomicfile.Write(path, func(w io.Writer) error {
			_, err := io.WriteString(w, text.String())
			return err
		})
	}
	if err != nil {
		return "", err
	}
	return path, nil
}
