package imaphint

import "testing"

func TestOnlyGroupwareWithoutMailIsSuspect(t *testing.T) {
	for _, c := range []struct {
		mail, other int
		want        bool
	}{{0, 0, false}, {0, 1, true}, {1, 500, false}, {3, 0, false}} {
		if found, got := Suspect(c.mail, c.other); got != c.want || got != (found.Rule == Rule) {
			t.Errorf("Suspect(%d, %d) = %v, %v", c.mail, c.other, found, got)
		}
	}
}
