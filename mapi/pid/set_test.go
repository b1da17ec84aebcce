package pid

import (
	"fmt"
	"strings"
	"testing"
	"uuid"
)

// Exchange4Linux knows a set only by this label, made of the CRC-16/XMODEM of its GUID.
func TestTheLabelsOfDeclaredSetsNeverChange(t *testing.T) {
	for guid, set := range declaredSets {
		var sum uint16
		for _, char := range []byte("{" + strings.ToUpper(guid.String()) + "}") {
			sum ^= uint16(char) << 8
			for range 8 {
				sum = sum<<1 ^ 0x1021*(sum>>15)
			}
		}
		if label := fmt.Sprintf("MAPI_%08X", sum); SetOf(guid) != set || SetLabelled(label) != set {
			t.Errorf("%s is labelled %s, want %s", guid, set, label)
		}
	}
}

func TestAnyOtherSetIsKnownByItsGUID(t *testing.T) {
	const guid = "A719E259-2A9A-4FB8-BAB3-3A9F02970E4B"
	id := ID{Set: SetOf(uuid.MustParse(guid)), Number: 7}
	if id.String() != "{"+guid+"} 7" || id.Set != SetOf(uuid.MustParse(guid)) || id.Set == SetOf(uuid.Nil()) {
		t.Errorf("got %s", id)
	}
}
