package wire

import (
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi/pid"
)

// objectKind decides which property a column stands for.
type objectKind int

const (
	messageObject objectKind = iota
	folderObject
	partObject // a recipient or an attachment
)

// column is a key that the server adds to an object of its own accord.
type column struct {
	copyOf [partObject + 1]pid.ID // by objectKind; all zero for bookkeeping
	cutAt  int                    // characters
}

func copyOf(message, folder, part pid.ID, cutAt int) *column {
	return &column{[...]pid.ID{message, folder, part}, cutAt}
}

var columns = func() map[string]*column {
	var none pid.ID
	class := copyOf(pid.MessageClass, pid.ContainerClass, none, 0)
	bookkeeping := &column{}
	return map[string]*column{
		"class": class, "objectclass": class, "itemclass": class,
		"title":     copyOf(pid.Subject, pid.DisplayName, pid.DisplayName, 128),
		"comment":   copyOf(pid.Comment, pid.Comment, pid.Comment, 64),
		"flags":     copyOf(pid.MessageFlags, none, none, 0),
		"status":    copyOf(pid.MessageStatus, none, none, 0),
		"created":   copyOf(pid.CreationTime, pid.CreationTime, none, 0),
		"modified":  copyOf(pid.LastModificationTime, pid.LastModificationTime, none, 0),
		"delivered": copyOf(pid.MessageDeliveryTime, none, none, 0),

		"objectid": bookkeeping, "name": bookkeeping, "parent": bookkeeping, "parentid": bookkeeping,
		"serial": bookkeeping, "type": bookkeeping, "itemno": bookkeeping, "seq_no": bookkeeping,
		"propnames": bookkeeping,
	}
}()

// columnOf finds a column in any letter case, without allocating.
func columnOf(key string) *column {
	var lower [len("objectclass")]byte
	if len(key) > len(lower) || strings.HasPrefix(key, "PR_") {
		return nil
	}
	for i := range len(key) {
		lower[i] = key[i]
		if 'A' <= key[i] && key[i] <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return columns[string(lower[:len(key)])]
}

// IsColumn reports whether a key is the server's own: bookkeeping, or a copy of a property.
func IsColumn(key string) bool { return columnOf(key) != nil }

// IsTextColumn reports whether a key is the server's copy of a string property.
func IsTextColumn(key string) bool {
	own := columnOf(key)
	return own != nil && own.copyOf[messageObject].Type() == pid.String
}

func (c *column) fate() finding.Fate {
	if c.copyOf[messageObject] == (pid.ID{}) {
		return finding.Bookkeeping
	}
	return finding.Duplicate
}
