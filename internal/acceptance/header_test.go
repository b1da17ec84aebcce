package acceptance_test

import (
	"fmt"
	"net/mail"
	"strings"
	"testing"

	"e4l2zimbra/internal/mapitest"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testrig"
)

func TestNoRecipientOfALongListIsLost(t *testing.T) {
	const count = 2300
	item := bag.New().Set(0x001A001F, "IPM.Note").Set(tagBody, "text")
	for i := range count {
		item.Recipients = append(item.Recipients, bag.New().Set(0x0C150003, 1).
			Set(0x3001001F, fmt.Sprint("P ", i)).Set(0x3002001F, "SMTP").Set(0x3003001F, fmt.Sprintf("p%d@example.net", i)))
	}
	store := swapsim.NewMailbox(owner, swapsim.English)
	store.Add(swapsim.Inbox, item)
	rig := testrig.Of(t, store)
	rig.Migrate()

	stored, err := mapitest.ParseMail(only(t, rig.Mailbox(owner).Snapshot().Messages).Bytes())
	must(t, err)
	// Zimbra joins the fields of one name like this.
	if people, err := mail.ParseAddressList(strings.Join(stored.Header["To"], ",")); len(people) != count {
		t.Errorf("%d recipients (%v), want %d", len(people), err, count)
	}
}
