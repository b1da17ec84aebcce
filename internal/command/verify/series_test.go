package verify

import (
	"testing"
	"time"

	"e4l2zimbra/internal/engine/account/diff"
	"e4l2zimbra/zimbraclient"
)

func weekly() zimbraclient.Component {
	return zimbraclient.Component{
		Summary: `17" screens`, Location: "Hall\t2", Description: "Item\tPrice\r\nOne", Rule: "FREQ=WEEKLY;BYDAY=MO",
		Start: zimbraclient.DateTime{Text: "20200106T100000", Zone: "Z"}, End: zimbraclient.DateTime{Text: "20200106T110000", Zone: "Z"},
		Zones: []zimbraclient.Zone{{ID: "Z", Standard: time.Hour}}, Excluded: []zimbraclient.DateTime{{Text: "20200113T100000"}},
		Attendees: []zimbraclient.Attendee{{Person: zimbraclient.Person{Address: "bob@example.org", Name: `Rob "Bob"`}, Role: "REQ"}},
		Alarms:    []zimbraclient.Alarm{{Lead: time.Minute}},
	}
}

func TestEachPartOfASeriesIsCompared(t *testing.T) {
	type stored = zimbraclient.Component
	for i, test := range []struct {
		change func(*stored)
		want   string
	}{
		{func(c *stored) { c.Rule = "BYDAY=MO;FREQ=WEEKLY" }, ""},
		{func(c *stored) { c.Description = "Item\tPrice\nOne\n" }, ""},
		{func(c *stored) { c.Attendees[0].PartStat = "AC" }, ""},
		{func(c *stored) { c.Zones[0].Standard *= 2 }, "start"},
		{func(c *stored) { c.End.Text = "20200106T113000" }, "end"},
		{func(c *stored) { c.Rule = "FREQ=WEEKLY;BYDAY=TU" }, "rule"},
		{func(c *stored) { c.Excluded = nil }, "excluded dates"},
		{func(c *stored) { c.Summary += `"` }, "summary"},
		{func(c *stored) { c.Location = "Hall 2" }, "location"},
		{func(c *stored) { c.Description = "Item Price\r\nOne" }, "description"},
		{func(c *stored) { c.PercentComplete = 5 }, "status"},
		{func(c *stored) { c.Class = "PUB" }, "privacy"},
		{func(c *stored) { c.FreeBusy = "F" }, "free or busy"},
		{func(c *stored) { c.Priority = 1 }, "priority"},
		{func(c *stored) { c.Organizer.Address = "cy@example.org" }, "organizer"},
		{func(c *stored) { c.Attendees[0].Name = "Rob ^'Bob^'" }, "attendees"},
		{func(c *stored) { c.Attendees[0].Address = "y@example.org;ROLE=" }, "attendees"},
		{func(c *stored) { c.Attendees[0].Role = "OPT" }, "attendees"},
		{func(c *stored) { c.Alarms[0].Lead = time.Hour }, "reminder"},
		{func(c *stored) { c.Alarms = nil }, "reminder"},
	} {
		changed := weekly()
		test.change(&changed)
		if got := diff.First(seriesFacts([]component{{Component: weekly()}}), seriesFacts([]component{{Component: changed}})); got != test.want {
			t.Errorf("change %d: %q differs, want %q", i, got, test.want)
		}
	}
	changed := component{Component: zimbraclient.Component{RecurrenceID: zimbraclient.DateTime{Text: "20200120"}}}
	if diff.First(seriesFacts([]component{{}, changed}), seriesFacts([]component{{}})) == "" {
		t.Error("a lost exception passes")
	}
}

func TestARuleMayEndOnlyWhereZimbraEndsIt(t *testing.T) {
	for _, test := range []struct {
		sent, stored string
		same         bool
	}{
		{"", ";UNTIL=20291217T090000Z", true},
		{"", ";UNTIL=20281217T090000Z", false},
		{";UNTIL=20400101T225959Z", ";UNTIL=20291217T090000Z", true},
		{";UNTIL=20210101T225959Z", ";UNTIL=20291217T090000Z", false},
		{";UNTIL=20210101", ";UNTIL=20210102", false},
	} {
		sent := weekly()
		sent.Rule = "FREQ=WEEKLY" + test.sent
		if same := withEndAsSent("FREQ=WEEKLY"+test.stored, sent) == sent.Rule; same != test.same {
			t.Errorf("%q stored as %q: the same is %v", test.sent, test.stored, same)
		}
	}
}
