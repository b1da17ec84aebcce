package export

import (
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"e4l2zimbra/internal/config"
)

// longestName leaves room for a suffix within the usual 255 bytes.
const longestName = 180

var windowsDevice = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)`)

// fileName makes one path element of any text, legal on Linux, macOS and
// Windows alike. What they refuse is written as %XX, so the name can be read back.
func fileName(text string) string {
	if text == "" {
		return "%"
	}
	var name strings.Builder
	for i, char := range text {
		atEdge := (i == 0 || i == len(text)-1) && (char == '.' || char == ' ')
		if atEdge || unicode.IsControl(char) || strings.ContainsRune(`%/\:*?"<>|`, char) || i == 0 && windowsDevice.MatchString(text) {
			for _, octet := range []byte(string(char)) {
				fmt.Fprintf(&name, "%%%02X", octet)
			}
		} else {
			name.WriteRune(char)
		}
	}
	return shortened(name.String())
}

// storeName names a source's directory. A file's leaves out its path, unless another file has the same name.
func storeName(row config.Mailbox, all []config.Mailbox) string {
	name := filepath.Base(row.File)
	isNamesake := func(other config.Mailbox) bool {
		return other.Row != row.Row && fold(filepath.Base(other.File)) == fold(name)
	}
	if row.File == "" || slices.ContainsFunc(all, isNamesake) {
		name = row.Source
	}
	return fileName(name)
}

// fold gives a name as macOS and Windows compare it.
func fold(name string) string { return norm.NFC.String(strings.ToLower(name)) }

var itemEnding = regexp.MustCompile(`(?i)\.(eml|vcf|ics|json|files|part)$`)

// folderName is a fileName that no item's file can have.
func folderName(text string) string { return itemEnding.ReplaceAllString(fileName(text), "%2E$1") }

func shortened(name string) string {
	if len(name) <= longestName {
		return name
	}
	sum, extension := sha256.Sum256([]byte(name)), path.Ext(name)
	if len(extension) > 10 {
		extension = ""
	}
	return fmt.Sprintf("%s~%x%s", strings.ToValidUTF8(name[:longestName-30], ""), sum[:8], extension)
}
