package acceptance_test

import (
	"net/mail"
	"slices"
	"testing"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/internal/testutil/testrig"
)

func migrateAll(t *testing.T, rig *testrig.Rig, samples []sample) sampleCheck {
	checkCounts(t, rig.Run(migrate.Options{}), samples)
	return checkerOf(t, logIn(t, rig.TargetURL, testrig.Address(owner), zimbrasim.DefaultPassword).readAccount(), samples)
}

func checkerOf(t *testing.T, found *account, samples []sample) sampleCheck {
	checkQuiet(t, found)
	copies := found.byKey(t)
	filesOf := func(s sample) []message { return copies[finding.NewKey(owner, s.id+" (files)")].messages }
	withFiles := slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return filesOf(s) == nil })
	if len(copies) != len(samples)+len(withFiles) {
		t.Errorf("Zimbra holds %d items, want %d and the files of %d contacts", len(copies), len(samples), len(withFiles))
	}
	return func(t testing.TB, s sample) {
		held := copies[finding.NewKey(owner, s.id)]
		switch s.want.Kind {
		case "contact", "distlist":
			checkContact(t, assert.One(t, held.contacts), filesOf(s), s.want)
		case "appointment", "task":
			checkEntry(t, held.entries, s.want)
		default:
			checkMessage(t, assert.One(t, held.messages), s)
		}
	}
}

// byKey divides an account by the source's items.
func (a *account) byKey(t testing.TB) map[finding.Key]account {
	divided := map[finding.Key]account{}
	add := func(it item, put func(*account)) {
		mark, ok := stamp.Parse(it.stamp)
		if !ok {
			t.Errorf("an item in %s has the stamp %q", it.folder, it.stamp)
		}
		held := divided[mark.Key]
		put(&held)
		divided[mark.Key] = held
	}
	for _, m := range a.messages {
		add(m.item, func(held *account) { held.messages = append(held.messages, m) })
	}
	for _, c := range a.contacts {
		add(c.item, func(held *account) { held.contacts = append(held.contacts, c) })
	}
	for _, e := range a.entries {
		add(e.item, func(held *account) { held.entries = append(held.entries, e) })
	}
	return divided
}

// checkPlace checks what items of all kinds have: a folder and tags.
func checkPlace(t testing.TB, it item, want mapitest.Want) {
	t.Helper()
	if folder := "/" + homes[want.Kind].name; it.folder != folder {
		t.Errorf("it is in %s, want %s", it.folder, folder)
	}
	if want.Categories != nil && !slices.Equal(slices.Sorted(slices.Values(it.tags)), slices.Sorted(slices.Values(want.Categories))) {
		t.Errorf("the tags are %q, want %q", it.tags, want.Categories)
	}
}

func checkContact(t testing.TB, stored contact, files []message, want mapitest.Want) {
	checkPlace(t, stored.item, want)
	if files != nil {
		holder, err := mapitest.ParseMail(assert.One(t, files).raw)
		assert.NoError(t, err)
		stored.Files = holder.Files
	}
	for _, member := range stored.members {
		address, err := mail.ParseAddress(member)
		assert.NoError(t, err)
		stored.Members = append(stored.Members, mapitest.Person{Name: address.Name, Email: address.Address})
	}
	mapitest.CheckContact(t, &stored.Contact, want)
}
