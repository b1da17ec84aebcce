package swapsim

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/testutil/shareddata"
)

func TestChangesShowWhileServing(t *testing.T) {
	store := NewMailbox("anna", English)
	store.Generate(Inbox, Generator{Count: 4, Item: func(i int) *bag.Bag { return mail(strconv.Itoa(i)) }})
	s := serve(Form{MoveChangesID: true}, store)
	ids := store.ItemIDs(Inbox)
	below := store.AddFolder(Inbox, "Below", "IPF.Note")

	store.Delete(ids[0])
	store.Edit(ids[1], func(b *bag.Bag) { b.Set(tagSubject, "edited") })
	first := store.Item(ids[1]).Get(tagModified).(time.Time)
	store.Edit(ids[1], func(*bag.Bag) {})
	moved := store.Move(ids[2], below)
	store.SetRead(ids[3], true)

	rows := values(t, ask(s, GetObject, Inbox, ""))
	if !slices.Equal(rows["PR_SUBJECT"], []string{"edited", "3"}) || !slices.Equal(rows["PR_MESSAGE_FLAGS"], []string{"0", "1"}) {
		t.Errorf("the Inbox has %v", rows)
	}
	if !store.Item(ids[1]).Get(tagModified).(time.Time).After(first) {
		t.Error("an edit within the same second did not advance the modification time")
	}
	if moved == ids[2] || store.Item(ids[2]) != nil || !slices.Equal(rowIDs(t, s, store.FolderID("Inbox", "Below")), []string{moved}) {
		t.Errorf("%s moved as %s", ids[2], moved)
	}
	store.DeleteFolder(Inbox)
	if store.Len() != 0 || !strings.Contains(ask(s, GetObject, moved, ""), "no such object") {
		t.Error("a deleted folder left items behind")
	}
}

func TestFoldersSayWhatTheyAre(t *testing.T) {
	store := NewMailbox("anna", German)
	store.SetACL(Inbox, map[string]uint32{"bernd": 0x401})
	store.Add(Inbox, mail("view").Set(tagFlags, flagAssociated))
	s := serve(Form{ACL: ACLPairs, HideAssociated: true}, store)
	inbox := values(t, ask(s, GetObject, Inbox, ""))
	if inbox["PR_0x36D00102"][0] != Calendar || inbox["PR_ASSOC_CONTENT_COUNT"][0] != "1" || len(inbox["ObjectId"]) != 1 {
		t.Errorf("the Inbox has %v", inbox)
	}
	if got := values(t, ask(s, GetObject, storeID, ""))["PR_IPM_SENTMAIL_ENTRYID"]; !slices.Equal(got, []string{Sent}) {
		t.Errorf("sent items are %v", got)
	}
	if got := values(t, ask(s, GetFolderList, "", ""))["ACL"][0]; got != "bernd,1025" {
		t.Errorf("the ACL is %s", got)
	}
}

func TestCyclesAreServed(t *testing.T) {
	store := NewMailbox("anna", English)
	store.MoveFolder(Inbox, store.AddFolder(Inbox, "Below", ""))
	message := mail("loop")
	message.Attachments = []*bag.Bag{{Embedded: message}}
	id := store.Add(Sent, message)
	store.SetRead(id, true)
	s := serve(Form{}, store)
	if got := rowIDs(t, s, rowIDs(t, s, id)[0]); !slices.Equal(got, []string{id}) {
		t.Errorf("the attachment embeds %v", got)
	}
	if got := values(t, ask(s, GetFolderList, Inbox, ""))["DISPLAY_NAME"]; !slices.Equal(got, []string{"Inbox", "Below"}) {
		t.Errorf("below the Inbox are %v", got)
	}
}

func TestFromBags(t *testing.T) {
	dir, long := t.TempDir(), strings.Repeat("n", 70)
	if _, err := FromBags(dir); err == nil {
		t.Error("an empty folder gave a store")
	}
	for _, name := range []string{"mail/" + long + "1.json", "mail/" + long + "2.json", "mail/x.want.json", "journal/j.json", "Old/2005/o.json"} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(`{"props": {}}`), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	stores, err := FromBags(dir)
	if err != nil {
		t.Fatal(err)
	}
	anna := stores[0]
	got := slices.Concat(anna.ItemIDs(Inbox), anna.ItemIDs(Journal), anna.ItemIDs(anna.FolderID("Old", "2005")))
	if !slices.Equal(got, []string{long[:64], long[:62] + "-2", "j", "o"}) {
		t.Errorf("ids %v", got)
	}
}

func TestOutlooksItemsLoad(t *testing.T) {
	stores, err := FromBags(shareddata.Dir(t, "outlook"))
	if err != nil {
		t.Fatal(err)
	}
	if all, appointments := stores[0].Len(), len(stores[0].ItemIDs(Calendar)); all != 96 || appointments != 21 {
		t.Errorf("%d items, %d appointments", all, appointments)
	}
}
