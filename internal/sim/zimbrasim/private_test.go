package zimbrasim

import (
	"testing"

	"e4l2zimbra/internal/testutil/assert"
)

func TestRecordedGranteeSeesOnlyTheTimesAndTagsOfAPrivateAppointment(t *testing.T) {
	const grantee = "pv2@example.com"
	recording{
		dir: "zimbra/ldap", first: 161, last: 161,
		prepare: func(r *replay, _ int) {
			owner := r.as(ann)
			r.standIns["730ff6f1-313d-4046-8f61-881ec4c75136"] = r.Mailbox(ann).AccountID()
			assert.NoError(t, r.Mailbox(ann).ShareFolder("/Calendar", grantee, "r"))
			(&replay{site: owner}).skipTo(1, 260)
			owner.soap("%s", setAppointment(`tn="SECRETB"`, `<m><inv><content>`+icalendar(
				"UID:u3z4iuspgehmroq3m4pvbtci@e4l2zimbra", "SUMMARY:Secret", "LOCATION:Secret", "DESCRIPTION:Secret", "CLASS:PRIVATE", "DTSTAMP:20200102T100000Z",
				"DTSTART;TZID=Europe/Berlin:20270203T090000", "DTEND;TZID=Europe/Berlin:20270203T100000")+`</content></inv></m>`))
		},
		notCompared: map[int][]string{everyPair: {"change", "appt@rev", "meta"}},
	}.replay(t)
}
