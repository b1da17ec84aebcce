// Package stamp defines the mark that every migrated item carries in Zimbra,
// and the digests in it. Both are part of the released format.
package stamp

import (
	"crypto/sha256"
	"encoding/base32"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapping/calendar"
)

// Where the stamp is kept.
const (
	Header           = "X-E4L-Key"
	ContactAttr      = "vcardUID"
	CalendarProperty = calendar.StampProperty
	// Section is the custom metadata section, on the root folder and on items
	// whose editing erases the stamp, which then holds it under MetadataKey.
	Section     = "e4l2zimbra"
	MetadataKey = "stamp"
	// GrantsSection is on each folder that the migration has shared.
	GrantsSection = Section + "-grants"
)

const (
	prefix        = "e4l1"
	accountLength = 8
)

// Stamp says which source item a copy stands for, and who delivered it.
type Stamp struct {
	Key finding.Key
	// Account and Attempt tell our own extra copies from those that users make.
	Account string
	Attempt string
	// Archive tells the rows of one account apart. It follows Account in one field.
	Archive string
	// Identity and Digest let a rebuilt checkpoint see moves and changes.
	Identity string
	Digest   string
}

// String gives letters, digits and dots only.
func (s Stamp) String() string {
	return strings.Join([]string{prefix, s.Key.String(), s.Account + s.Archive, s.Attempt, s.Identity, s.Digest}, ".")
}

// Parse reads what String wrote. Anything else is not a stamp.
func Parse(text string) (Stamp, bool) {
	fields := strings.Split(strings.TrimSpace(text), ".")
	if len(fields) != 6 || fields[0] != prefix {
		return Stamp{}, false
	}
	key, err := finding.ParseKey(fields[1])
	end := min(len(fields[2]), accountLength)
	return Stamp{Key: key, Account: fields[2][:end], Archive: fields[2][end:], Attempt: fields[3], Identity: fields[4], Digest: fields[5]}, err == nil
}

// OfAccount gives the Account field for a mailbox's address.
func OfAccount(address string) string {
	sum := sha256.Sum256([]byte(strings.ToLower(address)))
	return text(sum[:5])
}

// OfArchive gives the Archive field for a row's `into`. It is empty for a row that has none.
func OfArchive(into []string) string {
	if len(into) == 0 {
		return ""
	}
	sum := sha256.Sum256([]byte(strings.ToLower(strings.Join(into, "/"))))
	return text(sum[:10])
}

func text(raw []byte) string { return strings.ToLower(base32.StdEncoding.EncodeToString(raw)) }
