package check

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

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
