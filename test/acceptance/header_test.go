package acceptance_test

import (
	"fmt"
	"slices"
	"testing"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
)

func TestNoRecipientOfALongListIsLost(t *testing.T) {
	scale.FullOnly(t)
	const count = 2300
	item := bag.New().Set(0x001A001F, "IPM.Note").Set(tagBody, "text")
	var want []string
	for i := range count {
		want = append(want, fmt.Sprintf("P %d p%[1]d@example.net", i))
		item.Recipients = append(item.Recipients, bag.New().Set(0x0C150003, 1).
			Set(0x3001001F, fmt.Sprint("P ", i)).Set(0x3002001F, "SMTP").Set(0x3003001F, fmt.Sprintf("p%d@example.net", i)))
	}
	store := swapsim.NewMailbox(owner, swapsim.English)
	store.Add(swapsim.Inbox, item)
	onEachZimbra(t, func(t *testing.T, s *site) {
		s.migrateOne(company.Zone, store)
		user := s.user(owner)
		var got []string
		for _, person := range user.open(assert.One(t, user.search(`types="message"`, "is:anywhere")).get("id")).all("e") {
			if person.get("t") == "t" {
				got = append(got, person.get("p")+" "+person.get("a"))
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("the client shows %d recipients, want these %d unaltered", len(got), count)
		}
	})
}
