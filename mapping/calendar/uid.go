package calendar

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
)

const uidDomain = "@e4l2zimbra"

// maxUID leaves room in Zimbra's 255 characters for the suffixes of parts.
const maxUID = 220

// The layout of a global object id ([MS-OXOCAL] 2.2.1.27).
const (
	idDateOffset = 16 // of an occurrence: year, month, day
	idDataOffset = 40
	foreignMark  = "vCal-Uid\x01\x00\x00\x00"
)

// sharedUID gives the UID under which a meeting's mail knows it ([MS-OXCICAL]
// 2.1.3.1.1.20.26). Zimbra would let a lone occurrence replace the series and
// the other occurrences that have its UID, so that gets its day added.
func sharedUID(props mapi.Props, isSeries bool) string {
	full := props.Bytes(pid.GlobalObjectID)
	id := props.Bytes(pid.CleanGlobalObjectID)
	if len(id) <= idDataOffset {
		id = full
	}
	if len(id) <= idDataOffset {
		return ""
	}
	uid := legalUID(seriesUID(id))
	if day := occurrenceDay(full, props); day != "" && !isSeries {
		uid += "-on-" + day
	}
	return uid
}

func seriesUID(id []byte) string {
	if foreign, ok := bytes.CutPrefix(id[idDataOffset:], []byte(foreignMark)); ok {
		if uid := strings.TrimRight(string(foreign), "\x00"); uid != "" {
			return uid
		}
	}
	clean := slices.Clone(id)
	clear(clean[idDateOffset:][:4])
	return fmt.Sprintf("%X", clean)
}

func occurrenceDay(id []byte, props mapi.Props) string {
	if len(id) > idDataOffset {
		if date := id[idDateOffset:]; binary.BigEndian.Uint32(date) != 0 {
			return fmt.Sprintf("%04d%02d%02d", binary.BigEndian.Uint16(date), date[2], date[3])
		}
	}
	if original := props.Time(pid.ExceptionReplaceTimeUTC); !original.IsZero() {
		return original.Format(dateLayout)
	}
	return ""
}

// legalUID replaces with its digest a UID that Zimbra's database would refuse,
// or take for another because it ignores accents and final blanks.
func legalUID(uid string) string {
	odd := strings.ContainsFunc(uid, func(r rune) bool { return r < ' ' || r > '~' })
	if odd || len(uid) > maxUID || uid != strings.TrimSpace(uid) {
		return fmt.Sprintf("%x%s", sha256.Sum256([]byte(uid)), uidDomain)
	}
	return uid
}
