package open

import (
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/source"
	"e4l2zimbra/pst"
)

// Identify passes a row's file to use, for a command that only asks which file it is.
// It passes nil for a server's store, and for a file that cannot be opened.
func Identify(row config.Mailbox, use func(source.Replaceable) error) error {
	if row.File == "" {
		return use(nil)
	}
	file, err := pst.Open(row.File, 0)
	if err != nil {
		return use(nil)
	}
	defer file.Close()
	return use(file)
}
