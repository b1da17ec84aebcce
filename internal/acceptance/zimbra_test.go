package acceptance_test

import (
	"maps"
	"net/mail"
	"slices"
	"testing"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/mapitest"
	"e4l2zimbra/internal/migrate"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/stamp"
	"e4l2zimbra/internal/testrig"
)

func migrateAll(t *testing.T, rig *testrig.Rig, samples []sample) sampleCheck {
	checkCounts(t, rig.Run(migrate.Options{}), samples)
	mailbox := rig.Zimbra.Mailbox(testrig.Address(owner)).Snapshot()
	checkQuiet(t, mailbox)
	messages := byKey(t, mailbox.Messages, func(m zimbrasim.Message) string { return m.Header(stamp.Header) })
	contacts := byKey(t, mailbox.Contacts, func(c zimbrasim.Contact) string { return c.Attrs[stamp.ContactAttr] })
	entries := byKey(t, mailbox.CalendarItems, func(c zimbrasim.CalendarItem) string { return c.XProps[stamp.CalendarProperty] })
	if held := len(messages) + len(contacts) + len(entries); held != len(samples) {
		t.Errorf("Zimbra holds %d items, want %d", held, len(samples))
	}
	return func(t testing.TB, s sample) {
		switch key := finding.NewKey(owner, s.id); s.want.Kind {
		case "contact", "distlist":
			checkContact(t, only(t, contacts[key]), s.want)
		case "appointment", "task":
			checkEntry(t, rig, entries[key], s.want)
		default:
			checkMessage(t, only(t, messages[key]), s)
		}
	}
}

func byKey[T any](t testing.TB, items []T, stampOf func(T) string) map[finding.Key][]T {
	grouped := map[finding.Key][]T{}
	for _, item := range items {
		mark, ok := stamp.Parse(stampOf(item))
		if !ok {
			t.Errorf("an item has the stamp %q", stampOf(item))
		}
		grouped[mark.Key] = append(grouped[mark.Key], item)
	}
	return grouped
}

func only[T any](t testing.TB, copies []T) T {
	t.Helper()
	if len(copies) != 1 {
		t.Fatalf("%d copies, want 1", len(copies))
	}
	return copies[0]
}

// checkPlace checks what items of all kinds have: a folder and tags.
func checkPlace(t testing.TB, item zimbrasim.Item, want mapitest.Want) {
	t.Helper()
	if folder := "/" + homes[want.Kind].name; item.Folder != folder {
		t.Errorf("it is in %s, want %s", item.Folder, folder)
	}
	if want.Categories != nil && !slices.Equal(slices.Sorted(slices.Values(item.Tags)), slices.Sorted(slices.Values(want.Categories))) {
		t.Errorf("the tags are %q, want %q", item.Tags, want.Categories)
	}
}

func checkContact(t testing.TB, stored zimbrasim.Contact, want mapitest.Want) {
	checkPlace(t, stored.Item, want)
	contact := &mapitest.Contact{Attrs: stored.Attrs}
	for _, attr := range slices.Sorted(maps.Keys(stored.Files)) {
		if attr == "image" {
			contact.Photo = stored.Files[attr].Bytes()
		} else {
			contact.Files = append(contact.Files, fileOf(stored.Files[attr]))
		}
	}
	for _, member := range stored.Members {
		address, err := mail.ParseAddress(member.Value)
		must(t, err)
		contact.Members = append(contact.Members, mapitest.Person{Name: address.Name, Email: address.Address})
	}
	mapitest.CheckContact(t, contact, want)
}

func fileOf(file zimbrasim.File) mapitest.MailFile {
	return mapitest.MailFile{Name: file.Name, MediaType: file.MediaType, Data: file.Bytes()}
}
