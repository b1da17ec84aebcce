package inventory

import "testing"

func TestOnlyGroupwareWithoutMailIsSuspect(t *testing.T) {
	for _, c := range []struct {
		mail, other int
		want        bool
	}{{0, 0, false}, {0, 1, true}, {1, 500, false}, {3, 0, false}} {
		if got := SuspectIMAP(c.mail, c.other); got != c.want {
			t.Errorf("SuspectIMAP(%d, %d) = %v", c.mail, c.other, got)
		}
	}
}
