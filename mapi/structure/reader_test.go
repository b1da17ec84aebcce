package structure

import (
	"errors"
	"testing"
)

func TestFieldsAreReadInOrderAndAreZeroPastTheEnd(t *testing.T) {
	const whole = "\x01" + "\x02\x01" + "\x02\x00\x00\x00ab" + "\xE4\x00"
	r := Reader{Rest: []byte(whole)}
	if r.Uint8() != 1 || r.Uint16() != 0x102 || string(r.Counted()) != "ab" || r.UTF16(1) != "ä" || r.Err != nil {
		t.Errorf("a field is wrong, with %+v left", r)
	}
	for size := range len(whole) {
		r := Reader{Rest: []byte(whole[:size])}
		r.Bytes(3)
		r.Counted()
		if last := r.Uint16(); last != 0 || !errors.Is(r.Err, ErrTruncated) {
			t.Errorf("%d bytes give %d, %v", size, last, r.Err)
		}
	}
}
