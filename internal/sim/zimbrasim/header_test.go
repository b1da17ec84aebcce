package zimbrasim

import "testing"

func TestRecordedLongHeaderIsCut(t *testing.T) {
	recording{
		dir: "zimbra/ldap", first: 158, last: 159,
		prepare: func(r *replay, pair int) {
			if pair == 158 {
				r.skipTo(40, 304)
			}
		},
	}.replay(t)
}
