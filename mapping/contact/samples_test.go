package contact

import (
	"net/mail"
	"testing"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/model"
)

func TestSamples(t *testing.T) {
	mapitest.Each(t, func(t *testing.T, item *mapi.Item, want mapitest.Want) {
		mapItem := Map
		if want.Kind == "distlist" {
			mapItem = DistList
		}
		card, err := mapItem(item, &model.Context{}, new(finding.List))
		if err != nil {
			t.Fatal(err)
		}
		mapitest.CheckContact(t, checkable(t, card), want)
		mapitest.CheckVCard(t, []byte(vCardOf(t, card)), want)
	}, "contact", "distlist")
}

func checkable(t *testing.T, card *Card) *mapitest.Contact {
	t.Helper()
	contact := card.Zimbra(noLinks)
	got := &mapitest.Contact{Attrs: attrsOf(t, contact)}
	for _, file := range contact.Files {
		got.Photo = bytesOf(t, file.Content)
	}
	for _, file := range card.Files {
		got.Files = append(got.Files, mapitest.MailFile{Name: file.Name, MediaType: file.MediaType, Data: bytesOf(t, file.Content)})
	}
	for _, member := range contact.Members {
		address, err := mail.ParseAddress(member.Address)
		if err != nil {
			t.Fatal(err)
		}
		got.Members = append(got.Members, mapitest.Person{Name: address.Name, Email: address.Address})
	}
	return got
}
